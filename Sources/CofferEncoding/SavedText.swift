/// Text as editors and Windows tools save it: UTF-8 with or without a byte order mark, or UTF-16 with one.
package enum SavedText {
    package enum Encoding: Sendable {
        case utf8, utf16LittleEndian, utf16BigEndian
    }

    /// The encoding that the byte order mark names, and the mark's length. Text without a mark is UTF-8.
    package static func encoding(of bytes: UnsafeRawBufferPointer) -> (encoding: Encoding, markCount: Int) {
        if bytes.starts(with: [0xEF, 0xBB, 0xBF]) { return (.utf8, 3) }
        if bytes.starts(with: [0xFF, 0xFE]) { return (.utf16LittleEndian, 2) }
        if bytes.starts(with: [0xFE, 0xFF]) { return (.utf16BigEndian, 2) }
        return (.utf8, 0)
    }

    /// The text as UTF-8, without its byte order mark.
    package static func utf8(_ saved: [UInt8]) throws -> [UInt8] {
        try saved.withUnsafeBytes { bytes in
            let (encoding, markCount) = encoding(of: bytes)
            if encoding == .utf8 { return markCount == 0 ? saved : Array(saved[markCount...]) }
            return try [UInt8](unsafeUninitializedCapacity: capacity(for: bytes.count)) { output, count in
                count = try transcode(.init(rebasing: bytes[markCount...]), from: encoding, into: .init(output))
            }
        }
    }

    /// The text as a string. Bytes that are not valid UTF-8 become U+FFFD.
    package static func string(_ saved: [UInt8]) throws -> String { String(decoding: try utf8(saved), as: UTF8.self) }

    /// The most bytes of UTF-8 that `count` saved bytes can become.
    package static func capacity(for count: Int) -> Int { count + count / 2 }

    /// Converts whole characters to UTF-8, and returns the length. It allocates nothing, so a secret stays in the
    /// caller's buffers.
    package static func transcode(
        _ bytes: UnsafeRawBufferPointer, from encoding: Encoding, into output: UnsafeMutableRawBufferPointer
    ) throws -> Int {
        if encoding == .utf8 {
            output.copyMemory(from: bytes)
            return bytes.count
        }
        let units = (0..<bytes.count / 2).lazy.map { index in
            let unit = bytes.loadUnaligned(fromByteOffset: 2 * index, as: UInt16.self)
            return encoding == .utf16BigEndian ? unit.bigEndian : unit.littleEndian
        }
        var count = 0
        let isBroken = Swift.transcode(units.makeIterator(), from: UTF16.self, to: UTF8.self, stoppingOnError: true) {
            output[count] = $0
            count += 1
        }
        guard !isBroken, bytes.count.isMultiple(of: 2) else {
            throw CofferError(.badInput, "the text begins as UTF-16 but is not valid UTF-16", hint: "save it as UTF-8")
        }
        return count
    }
}
