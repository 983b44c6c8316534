import CofferEncoding

/// An ECDSA signature on P-256. It always has a low s, which every verifier takes and some chains insist on.
public struct P256Signature: Hashable, Sendable {
    /// r and s, 32 bytes each.
    public let raw: [UInt8]

    private static let order: UInt256 =
        0xFFFF_FFFF_0000_0000_FFFF_FFFF_FFFF_FFFF_BCE6_FAAD_A717_9E84_F3B9_CAC2_FC63_2551

    /// Takes r and s as big-endian numbers, with or without leading zeros.
    package init(r: [UInt8], s: [UInt8]) throws {
        guard let r = UInt256(bigEndian: r.drop { $0 == 0 }), let s = UInt256(bigEndian: s.drop { $0 == 0 }),
            [r, s].allSatisfy({ $0 > 0 && $0 < Self.order }), let negated = Self.order.subtracting(s)
        else {
            throw CofferError(
                .badInput, "the signature's r or s is out of range for P-256", hint: "check where it came from")
        }
        raw = r.bigEndianBytes + min(s, negated).bigEndianBytes
    }

    /// Reads r and s, 32 bytes each. A high s is made low.
    package init(raw: [UInt8]) throws {
        guard raw.count == 64 else {
            throw CofferError(
                .badInput, "a raw signature has 64 bytes, not \(raw.count)", hint: "give r and s, 32 bytes each")
        }
        try self.init(r: Array(raw[..<32]), s: Array(raw[32...]))
    }

    /// Reads strict DER. A high s is made low.
    package init(der: [UInt8]) throws {
        // The DER is strict if encoding r and s again, as found by the length bytes, gives exactly the same bytes.
        let r = Array(der.dropFirst(4).prefix(Int(der.dropFirst(3).first ?? 0)))
        let s = Array(der.dropFirst(6 + r.count))
        guard der.count <= 72, der == Self.der(r: r[...], s: s[...]) else {
            throw CofferError(
                .badInput, "the signature is not an ECDSA signature in DER",
                hint: der.count == 64
                    ? "it may be raw r and s, which is another form" : "give its bytes, not Base64 or hex")
        }
        try self.init(r: r, s: s)
    }

    /// The DER form, as OpenSSL and Apple's Security framework take it.
    public var der: [UInt8] { Self.der(r: raw[..<32], s: raw[32...]) }

    private static func der(r: ArraySlice<UInt8>, s: ArraySlice<UInt8>) -> [UInt8] {
        let integers = [r, s].flatMap { number -> [UInt8] in
            let digits = number.drop { $0 == 0 }
            let unsigned = (digits.first ?? 0x80 >= 0x80 ? [0] : []) + Array(digits)
            return [0x02, UInt8(unsigned.count)] + unsigned
        }
        return [0x30, UInt8(integers.count)] + integers
    }
}
