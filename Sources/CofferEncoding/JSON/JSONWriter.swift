extension JSON: CustomStringConvertible {
    /// The value on one line with no spaces, in printable ASCII alone, so that it is safe in a log or on a terminal.
    ///
    /// Stored MACs cover these bytes: the spelling is part of the format, and must not change.
    package var bytes: [UInt8] {
        var output: [UInt8] = []
        output.reserveCapacity(512)
        write(to: &output)
        return output
    }

    package var description: String { String(decoding: bytes, as: UTF8.self) }

    /// The value indented by two spaces a level, for people.
    package var indented: String {
        var output: [UInt8] = []
        write(to: &output, level: 0)
        return String(decoding: output, as: UTF8.self)
    }

    /// Appends the value: compact, or indented from `level` if one is given.
    package func write(to output: inout [UInt8], level: Int? = nil) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 1024) { buffer in
            var writer = JSONWriter(buffer: buffer)
            swap(&writer.output, &output)
            writer.write(self, level: level)
            writer.flush()
            swap(&writer.output, &output)
        }
    }
}

/// Gathers text in a small buffer, since each append to an array costs as much as writing a dozen bytes.
private struct JSONWriter {
    let buffer: UnsafeMutableBufferPointer<UInt8>
    var count: Int = 0
    var output: [UInt8] = []

    mutating func write(_ value: JSON, level: Int?) {
        let inner = level.map { $0 + 1 }
        switch value {
        case .null: put(text: "null")
        case .bool(let value): put(text: value ? "true" : "false")
        case .number(let digits): put(text: digits)
        case .string(let text): write(text)
        case .array(let elements):
            put("[")
            for index in elements.indices {
                if index > 0 { put(",") }
                breakLine(level: inner)
                write(elements[index], level: inner)
            }
            if !elements.isEmpty { breakLine(level: level) }
            put("]")
        case .object(let members):
            put("{")
            for index in members.indices {
                if index > 0 { put(",") }
                breakLine(level: inner)
                write(members[index].name)
                put(":")
                if level != nil { put(" ") }
                write(members[index].value, level: inner)
            }
            if !members.isEmpty { breakLine(level: level) }
            put("}")
        }
    }

    @inline(never)
    mutating func flush() {
        output += UnsafeBufferPointer(rebasing: buffer[..<count])
        count = 0
    }

    @inline(__always)
    private mutating func breakLine(level: Int?) {
        if let level { put(text: "\n" + String(repeating: " ", count: 2 * level)) }
    }

    private mutating func write(_ text: String) {
        put("\"")
        var text = text
        let isPlain = text.withUTF8 { utf8 in
            var escapes: UInt8 = 0
            for byte in utf8 { escapes |= Self.standsForItself(byte) ? 0 : 1 }
            if escapes == 0 { put(utf8) }
            return escapes == 0
        }
        if !isPlain {
            for unit in text.utf16 { write(unit) }
        }
        put("\"")
    }

    private mutating func write(_ unit: UInt16) {
        switch unit {
        case 0x22: put(text: "\\\"")
        case 0x5C: put(text: "\\\\")
        case 0x0A: put(text: "\\n")
        case 0x20...0x7E: put(Unicode.Scalar(UInt8(unit)))
        default: put(text: withUnsafeBytes(of: unit.bigEndian) { Hex.encode($0, prefix: "\\u") })
        }
    }

    @inline(__always)
    private mutating func put(_ character: Unicode.Scalar) {
        if count == buffer.count { flush() }
        buffer[count] = UInt8(ascii: character)
        count += 1
    }

    private mutating func put(text: String) {
        var text = text
        text.withUTF8 { put($0) }
    }

    @inline(__always)
    private mutating func put(_ bytes: UnsafeBufferPointer<UInt8>) {
        guard bytes.count <= buffer.count - count else {
            flush()
            output += bytes
            return
        }
        count = buffer[count...].initialize(fromContentsOf: bytes)
    }

    private static func standsForItself(_ byte: UInt8) -> Bool {
        byte &- 0x20 < 0x5F && byte != UInt8(ascii: "\"") && byte != UInt8(ascii: "\\")
    }
}
