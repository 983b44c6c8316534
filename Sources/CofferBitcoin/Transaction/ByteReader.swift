import CofferEncoding

/// Reads Bitcoin's serialization. Every length is checked against the remaining bytes before anything is allocated.
struct ByteReader {
    private(set) var rest: ArraySlice<UInt8>

    init(_ bytes: ArraySlice<UInt8>) {
        rest = bytes
    }

    /// Runs `body` on `bytes`, all of which it must use.
    static func whole<Value>(_ bytes: ArraySlice<UInt8>, _ body: (inout ByteReader) throws -> Value) throws -> Value {
        var reader = ByteReader(bytes)
        let value = try body(&reader)
        guard reader.rest.isEmpty else { throw CofferError.malformed("there are more bytes than the format allows") }
        return value
    }

    mutating func take(_ count: Int) throws -> ArraySlice<UInt8> {
        guard count <= rest.count else { throw CofferError.truncated }
        let end = rest.startIndex + count
        defer { rest = rest[end...] }
        return rest[..<end]
    }

    /// A little-endian integer.
    mutating func integer<Value: FixedWidthInteger & UnsignedInteger>(_: Value.Type = Value.self) throws -> Value {
        try take(MemoryLayout<Value>.size).reversed().reduce(0) { $0 << 8 | Value($1) }
    }

    mutating func compactSize() throws -> UInt64 {
        let (value, least): (UInt64, UInt64)
        switch try integer(UInt8.self) {
        case 0xFD: (value, least) = (UInt64(try integer(UInt16.self)), 0xFD)
        case 0xFE: (value, least) = (UInt64(try integer(UInt32.self)), 1 << 16)
        case 0xFF: (value, least) = (try integer(), 1 << 32)
        case let small: return UInt64(small)
        }
        guard value >= least else { throw CofferError.malformed("a length is not in its shortest form") }
        return value
    }

    /// Reads a compact size, and then that many bytes.
    mutating func sized() throws -> ArraySlice<UInt8> { try take(count()) }

    /// Reads a count, and then that many elements. No capacity is reserved, because the count may be false.
    mutating func list<Element>(_ read: (inout ByteReader) throws -> Element) throws -> [Element] {
        var elements: [Element] = []
        for _ in 0..<(try count()) { elements.append(try read(&self)) }
        return elements
    }

    /// Reads elements until no bytes are left.
    mutating func remaining<Element>(_ read: (inout ByteReader) throws -> Element) throws -> [Element] {
        var elements: [Element] = []
        while !rest.isEmpty { elements.append(try read(&self)) }
        return elements
    }

    private mutating func count() throws -> Int {
        let count = try compactSize()
        guard count <= rest.count else { throw CofferError.truncated }
        return Int(count)
    }
}

extension Array where Element == UInt8 {
    mutating func append(littleEndian value: some FixedWidthInteger) {
        Swift.withUnsafeBytes(of: value.littleEndian) { append(contentsOf: $0) }
    }

    mutating func append(compactSize count: Int) {
        guard count >= 0xFD else { return append(UInt8(count)) }
        append(count <= 0xFFFF ? 0xFD : 0xFE)
        if count <= 0xFFFF { append(littleEndian: UInt16(count)) } else { append(littleEndian: UInt32(count)) }
    }

    mutating func append(sized bytes: some Collection<UInt8>) {
        append(compactSize: bytes.count)
        append(contentsOf: bytes)
    }

    /// The bytes that `write` appends.
    static func written(by write: (inout [UInt8]) -> Void) -> [UInt8] {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(128)
        write(&bytes)
        return bytes
    }
}

extension CofferError {
    static let truncated: CofferError = CofferError(
        .badInput, "the data ends too soon", hint: "check that all of it was copied")

    static func malformed(_ problem: String) -> CofferError {
        CofferError(.badInput, problem, hint: "export it again from the wallet that made it")
    }
}
