/// Bech32 (BIP-173) and Bech32m (BIP-350): a prefix, and five-bit groups under a checksum.
package struct Bech32: Equatable, Sendable, CustomStringConvertible {
    /// The two variants differ only in the constant that a valid checksum leaves as the remainder.
    package enum Variant: UInt64, Sendable {
        case bech32 = 1
        case bech32m = 0x2BC8_30A3
    }

    /// The human-readable part, in lower case.
    package let prefix: String
    /// The data, as values below 32.
    package let groups: [UInt8]
    package let variant: Variant

    package static let alphabet: [UInt8] = Array("qpzry9x8gf2tvdw0s3jn54khce6mua7l".utf8)
    private static let code: BCHCode = BCHCode(
        length: 6, generator: [0x3B6A_57B2, 0x2650_8E6D, 0x1EA1_19FA, 0x3D42_33DD, 0x2A14_62B3])

    package init(prefix: String, groups: [UInt8], variant: Variant) {
        self.prefix = prefix
        self.groups = groups
        self.variant = variant
    }

    /// Reads text that is all in one letter case; nil if it is malformed or its checksum is wrong.
    package init?(_ text: String) {
        guard text.utf8.count <= 90, text.utf8.allSatisfy({ $0 > 32 && $0 < 127 }) else { return nil }
        let lower = Array(text.lowercased().utf8)
        guard text.utf8.elementsEqual(lower) || text == text.uppercased(),
            let separator = lower.lastIndex(of: UInt8(ascii: "1")), separator > 0
        else { return nil }
        let data = lower[(separator + 1)...]
        let groups = data.compactMap { Self.alphabet.firstIndex(of: $0).map(UInt8.init) }
        let prefix = String(decoding: lower[..<separator], as: UTF8.self)
        guard groups.count == data.count, groups.count >= Self.code.length,
            let variant = Variant(rawValue: Self.code.remainder(of: Self.expanded(prefix) + groups))
        else { return nil }
        self.init(prefix: prefix, groups: groups.dropLast(Self.code.length), variant: variant)
    }

    package var description: String {
        let checksum = Self.code.checksum(of: Self.expanded(prefix) + groups, constant: variant.rawValue)
        return prefix + "1" + Self.spell(groups + checksum)
    }

    package static func spell(_ groups: [UInt8]) -> String {
        String(decoding: groups.map { alphabet[Int($0 & 31)] }, as: UTF8.self)
    }

    /// Bytes as five-bit groups, the last one padded with zeros.
    package static func groups(of bytes: ArraySlice<UInt8>) -> [UInt8] {
        let (groups, rest, restBits) = regroup(bytes, from: 8, to: 5)
        return restBits == 0 ? groups : groups + [rest << (5 - restBits)]
    }

    /// The bytes that five-bit groups spell; nil unless the padding is at most four zero bits.
    package static func bytes(of groups: ArraySlice<UInt8>) -> [UInt8]? {
        let (bytes, rest, restBits) = regroup(groups, from: 5, to: 8)
        return rest == 0 && restBits < 5 ? bytes : nil
    }

    private static func regroup(_ values: ArraySlice<UInt8>, from: Int, to: Int) -> ([UInt8], UInt8, Int) {
        var output: [UInt8] = []
        var (pending, bits) = (0, 0)
        for value in values {
            pending = pending << from | Int(value)
            bits += from
            while bits >= to {
                bits -= to
                output.append(UInt8(truncatingIfNeeded: pending >> bits))
                pending &= 1 << bits - 1
            }
        }
        return (output, UInt8(pending), bits)
    }

    private static func expanded(_ prefix: String) -> [UInt8] {
        prefix.utf8.map { $0 >> 5 } + [0] + prefix.utf8.map { $0 & 31 }
    }
}

/// A checksum over five-bit groups, of the kind that Bech32 and output descriptors use.
package struct BCHCode: Sendable {
    /// The number of groups in a checksum.
    package let length: Int
    private let generator: [UInt64]

    package init(length: Int, generator: [UInt64]) {
        self.length = length
        self.generator = generator
    }

    /// The groups that, put after `groups`, leave `constant` as the remainder.
    package func checksum(of groups: [UInt8], constant: UInt64) -> [UInt8] {
        let value = remainder(of: groups + [UInt8](repeating: 0, count: length)) ^ constant
        return (0..<length).reversed().map { UInt8(value >> (5 * $0) & 31) }
    }

    func remainder(of groups: [UInt8]) -> UInt64 {
        let shift = 5 * (length - 1)
        return groups.reduce(1) { remainder, group in
            var next = (remainder & (1 << shift - 1)) << 5 ^ UInt64(group)
            for bit in 0..<5 where remainder >> (shift + bit) & 1 == 1 { next ^= generator[bit] }
            return next
        }
    }
}
