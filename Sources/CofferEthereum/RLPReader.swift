import CofferCrypto
import CofferEncoding

/// Reads canonical RLP only, so that whatever is decoded encodes to the same bytes again.
///
/// The caller asks for each field by name and kind. The reader never recurses on its own, so deeply nested input cannot
/// overflow the stack.
struct RLPReader {
    private var rest: ArraySlice<UInt8>

    init(_ bytes: ArraySlice<UInt8>) {
        rest = bytes
    }

    var isAtEnd: Bool { rest.isEmpty }
    var isAtList: Bool { rest.first.map { $0 >= 0xC0 } ?? false }

    mutating func bytes(_ name: StaticString) throws -> ArraySlice<UInt8> {
        guard !isAtList else { throw Self.reject(name, "is a list where bytes belong") }
        guard let first = rest.first, first < 0x80 else {
            let payload = try payload(name, base: 0x80)
            guard payload.count != 1 || payload[payload.startIndex] >= 0x80 else {
                throw Self.reject(name, "has a length that canonical RLP leaves out")
            }
            return payload
        }
        return take(1)
    }

    mutating func bytes(_ name: StaticString, count: Int) throws -> [UInt8] {
        let bytes = try bytes(name)
        guard bytes.count == count else {
            throw Self.reject(name, "holds \(bytes.count.counted("byte")), not \(count)")
        }
        return Array(bytes)
    }

    /// A reader of the elements of the next list.
    mutating func list(_ name: StaticString) throws -> RLPReader {
        guard isAtList || isAtEnd else { throw Self.reject(name, "is not a list") }
        return RLPReader(try payload(name, base: 0xC0))
    }

    /// Reads the next list, with one call of `read` for each element.
    mutating func list<Element>(_ name: StaticString, of read: (inout RLPReader) throws -> Element) throws -> [Element]
    {
        var reader = try list(name)
        var elements: [Element] = []
        while !reader.isAtEnd { elements.append(try read(&reader)) }
        return elements
    }

    /// Reads the big-endian bytes of an integer of any size.
    mutating func digits(_ name: StaticString) throws -> ArraySlice<UInt8> {
        let digits = try bytes(name)
        guard digits.first != 0 else { throw Self.reject(name, "has a leading zero, which is not canonical") }
        return digits
    }

    mutating func quantity(_ name: StaticString) throws -> UInt256 {
        guard let value = UInt256(bigEndian: try digits(name)) else {
            throw Self.reject(name, "does not fit in 256 bits")
        }
        return value
    }

    mutating func quantity64(_ name: StaticString) throws -> UInt64 {
        guard let value = try quantity(name).uint64 else { throw Self.reject(name, "does not fit in 64 bits") }
        return value
    }

    mutating func amount(_ name: StaticString) throws -> EthereumAmount { .wei(try quantity(name)) }

    mutating func word(_ name: StaticString) throws -> Digest32 { try Digest32(bytes: bytes(name, count: 32)) }

    mutating func address(_ name: StaticString) throws -> EthereumAddress {
        try EthereumAddress(bytes: bytes(name, count: EthereumAddress.count))
    }

    /// An address, or nil for the empty string.
    mutating func optionalAddress(_ name: StaticString) throws -> EthereumAddress? {
        guard rest.first == 0x80 else { return try address(name) }
        rest.removeFirst()
        return nil
    }

    /// The three fields yParity, r and s.
    mutating func signature() throws -> EthereumSignature {
        let parity = try quantity("yParity")
        guard parity <= 1 else { throw Self.reject("yParity", "is neither 0 nor 1") }
        return EthereumSignature(r: try quantity("r"), s: try quantity("s"), hasOddY: parity == 1)
    }

    /// Throws if any bytes are left unread.
    func finish(_ subject: StaticString) throws {
        guard isAtEnd else {
            throw CofferError(.badInput, "more bytes follow the last field of \(subject)", hint: Self.hint)
        }
    }

    static func reject(_ name: StaticString, _ problem: String) -> CofferError {
        CofferError(.badInput, "the RLP field \"\(name)\" \(problem)", hint: hint)
    }

    private static let hint: String = "give the whole transaction, just as its library serialized it"

    private mutating func payload(_ name: StaticString, base: UInt8) throws -> ArraySlice<UInt8> {
        guard let first = rest.popFirst() else { throw Self.reject(name, "is missing") }
        var count = UInt64(first - base)
        if count > 55 {
            guard count - 55 <= rest.count else { throw Self.reject(name, "is cut short") }
            let length = take(Int(count - 55))
            count = length.reduce(0) { $0 << 8 | UInt64($1) }
            guard length.first != 0, count > 55 else { throw Self.reject(name, "has a length that is not canonical") }
        }
        guard count <= rest.count else { throw Self.reject(name, "is cut short") }
        return take(Int(count))
    }

    private mutating func take(_ count: Int) -> ArraySlice<UInt8> {
        defer { rest = rest.dropFirst(count) }
        return rest.prefix(count)
    }
}
