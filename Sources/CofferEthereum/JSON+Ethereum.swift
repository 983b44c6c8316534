import CofferCrypto
import CofferEncoding

// Conversions between Ethereum's values and JSON or hex text.

extension JSONField {
    package func address() throws -> EthereumAddress { try parsed(by: EthereumAddress.init(parsing:)) }

    package func quantity64() throws -> UInt64 {
        guard let value = try quantity().uint64 else {
            throw reject("does not fit in 64 bits", hint: "give a number up to \(UInt64.max)")
        }
        return value
    }

    func amount() throws -> EthereumAmount { .wei(try quantity()) }

    func word() throws -> Digest32 { try Digest32(bytes: hex(count: 32)) }
}

extension JSONFields {
    /// Reads a field that has two names. Throws if both are present with different values.
    func aliased<Value: Equatable>(_ name: String, _ alias: String, reading read: (JSONField) throws -> Value) throws
        -> Value?
    {
        let value = try self[name].map(read)
        guard let other = self[alias] else { return value }
        let otherValue = try read(other)
        guard value == nil || value == otherValue else {
            throw other.reject("differs from \"\(name)\", which means the same", hint: "give only one of them")
        }
        return otherValue
    }
}

extension JSON {
    package static func quantity(_ value: UInt256) -> JSON { .string(value.hexQuantity) }
    package static func quantity(_ value: UInt64) -> JSON { quantity(UInt256(value)) }
    package static func address(_ address: EthereumAddress) -> JSON { .string(address.description) }
    package static func prefixedHex(_ bytes: [UInt8]) -> JSON { .string(bytes.prefixedHex) }
}

extension Hex {
    /// Decodes hex as it is kept in files: with an optional `0x`, and perhaps indented or broken into lines.
    static func decode(spaced text: some Sequence<UInt8>) -> [UInt8]? {
        var bytes: [UInt8] = []
        bytes.reserveCapacity(text.underestimatedCount / 2)
        var high: UInt8?
        var mayHavePrefix = true
        for character in text where !character.isASCIISpace {
            guard let first = high else {
                high = character
                continue
            }
            defer { (high, mayHavePrefix) = (nil, false) }
            if mayHavePrefix, first == UInt8(ascii: "0"), character | 0x20 == UInt8(ascii: "x") { continue }
            guard let upper = value(of: first), let lower = value(of: character) else { return nil }
            bytes.append(upper << 4 | lower)
        }
        return high == nil ? bytes : nil
    }
}
