import CofferCrypto
import CofferEncoding

/// An ECDSA signature from which the signer's address can be recovered.
public struct EthereumSignature: Hashable, Sendable, CustomStringConvertible {
    /// The x coordinate of the signature's point.
    public let r: UInt256
    /// The signature's scalar. Coffer always makes it low, as EIP-2 requires.
    public let s: UInt256
    /// Whether the point's y is odd: `yParity` is 1, or `v` is 28.
    public let hasOddY: Bool

    /// Makes a signature from its parts, without checking that they are in range.
    public init(r: UInt256, s: UInt256, hasOddY: Bool) {
        self.r = r
        self.s = s
        self.hasOddY = hasOddY
    }

    /// Reads the 65 bytes r‖s‖v, where v is 27 or 28, or else 0 or 1 as some hardware wallets give it; or the 64
    /// bytes of EIP-2098, which keep the parity in the top bit of s.
    public init(bytes: [UInt8]) throws {
        var bytes = bytes
        if bytes.count == 64 {
            bytes.append(bytes[32] >> 7)
            bytes[32] &= 0x7F
        }
        guard bytes.count == 65, let r = UInt256(bigEndian: bytes[..<32]), let s = UInt256(bigEndian: bytes[32..<64])
        else {
            throw CofferError(.badInput, "a signature has 64 or 65 bytes, not \(bytes.count)", hint: Self.hint)
        }
        guard let hasOddY = Self.hasOddY(v: UInt256(UInt64(bytes[64]))) else {
            throw CofferError(.badInput, "the signature ends in \(bytes[64]), not in 27 or 28", hint: Self.hint)
        }
        self.init(r: r, s: s, hasOddY: hasOddY)
    }

    /// Reads either form in hex, after an optional `0x`.
    public init(parsing text: String) throws {
        guard let bytes = Hex.decode(text.trimmed) else {
            throw CofferError(.badInput, "the signature is not hex", hint: Self.hint)
        }
        try self.init(bytes: bytes)
    }

    /// Throws for the recovery ids 2 and 3, which Ethereum cannot encode. About one signature in 2¹²⁷ has them.
    package init(_ signature: Signature) throws {
        try self.init(bytes: signature.bytes + [27 + signature.recoveryID])
    }

    /// The 65 bytes r‖s‖v, with v 27 or 28.
    public var bytes: [UInt8] { r.bigEndianBytes + s.bigEndianBytes + [27 + yParity] }

    /// The 65 bytes in hex, after `0x`.
    public var description: String { bytes.prefixedHex }

    /// Recovers the account that signed `digest`, or returns nil if the signature is invalid. Like `ecrecover`, it
    /// accepts a high s.
    package func signer(of digest: Digest32) -> EthereumAddress? {
        recoverable?.signer(of: digest).map(EthereumAddress.init)
    }

    /// Like `signer(of:)`, but it requires a low s, as transactions and authorizations do.
    func canonicalSigner(of digest: Digest32) -> EthereumAddress? {
        recoverable?.hasLowS == true ? signer(of: digest) : nil
    }

    /// What the commands print for a message's signature under --json.
    package func json(signing digest: Digest32) -> JSON {
        .members([
            "signature": .string(description), "hash": .prefixedHex(digest.bytes),
            "from": signer(of: digest).map(JSON.address),
        ])
    }

    var yParity: UInt8 { hasOddY ? 1 : 0 }

    static func hasOddY(v: UInt256) -> Bool? {
        switch v.uint64 {
        case 0, 27: false
        case 1, 28: true
        default: nil
        }
    }

    private var recoverable: Signature? { Signature(bytes: r.bigEndianBytes + s.bigEndianBytes, recoveryID: yParity) }

    private static let hint: String = "give r, s and v as 0x and 130 hex digits, or 128 in the form of EIP-2098"
}
