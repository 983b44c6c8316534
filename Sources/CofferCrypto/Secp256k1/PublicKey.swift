internal import CSecp256k1
import CofferEncoding

/// libsecp256k1's context for work with no secret. Nothing changes it, so threads share it.
nonisolated(unsafe) let publicContext: OpaquePointer = secp256k1_context_create(UInt32(SECP256K1_CONTEXT_NONE))

/// A secp256k1 public key: always a point on the curve.
public struct PublicKey: Hashable, Sendable, CustomStringConvertible {
    let point: secp256k1_pubkey

    init(_ point: secp256k1_pubkey) {
        self.point = point
    }

    /// Reads the SEC 1 form: 33 bytes compressed, or 65 uncompressed.
    package init(bytes: [UInt8]) throws {
        var point = secp256k1_pubkey()
        // libsecp256k1 would also take the hybrid form (06, 07), which no chain allows.
        guard let form = bytes.first, form <= 4,
            secp256k1_ec_pubkey_parse(publicContext, &point, bytes, bytes.count) == 1
        else {
            throw CofferError(
                .badInput, "the public key is not a point on secp256k1",
                hint: "give 33 bytes that begin with 02 or 03, or 65 that begin with 04")
        }
        self.point = point
    }

    /// Reads BIP-340's 32 bytes, as the point with that x and an even y.
    package init(xOnly: [UInt8]) throws {
        try self.init(bytes: [0x02] + xOnly)
    }

    /// The 33-byte SEC 1 form.
    public var compressed: [UInt8] { serialized(count: 33, flags: SECP256K1_EC_COMPRESSED) }
    /// The 65-byte SEC 1 form.
    public var uncompressed: [UInt8] { serialized(count: 65, flags: SECP256K1_EC_UNCOMPRESSED) }
    /// BIP-340's 32-byte form.
    package var xOnly: [UInt8] { Array(compressed.dropFirst()) }
    package var hasOddY: Bool { compressed[0] == 0x03 }

    /// BIP-32's four-byte name for the key.
    package var fingerprint: Fingerprint { Fingerprint(bytes: hash160(compressed)[..<4]) }

    /// The compressed form in hex.
    public var description: String { compressed.hex }

    /// This point plus `tweak` times the generator; nil if the tweak or the sum is out of range.
    package func adding(_ tweak: Digest32) -> PublicKey? {
        var sum = point
        return secp256k1_ec_pubkey_tweak_add(publicContext, &sum, tweak.bytes) == 1 ? PublicKey(sum) : nil
    }

    /// BIP-341's output key: the point with this x and an even y, plus `tweak` times the generator.
    package func addingToXOnly(_ tweak: Digest32) -> PublicKey? {
        var sum = secp256k1_pubkey()
        guard var key = xOnlyPoint, secp256k1_xonly_pubkey_tweak_add(publicContext, &sum, &key, tweak.bytes) == 1 else {
            return nil
        }
        return PublicKey(sum)
    }

    var xOnlyPoint: secp256k1_xonly_pubkey? {
        var point = point
        var key = secp256k1_xonly_pubkey()
        return secp256k1_xonly_pubkey_from_pubkey(publicContext, &key, nil, &point) == 1 ? key : nil
    }

    /// Whether two keys are the same point.
    public static func == (left: PublicKey, right: PublicKey) -> Bool {
        var (left, right) = (left.point, right.point)
        return secp256k1_ec_pubkey_cmp(publicContext, &left, &right) == 0
    }

    /// Hashes the point.
    public func hash(into hasher: inout Hasher) {
        compressed.withUnsafeBytes { hasher.combine(bytes: $0) }
    }

    private func serialized(count: Int, flags: Int32) -> [UInt8] {
        var point = point
        var bytes = [UInt8](repeating: 0, count: count)
        var count = count
        secp256k1_ec_pubkey_serialize(publicContext, &bytes, &count, &point, UInt32(flags))
        return bytes
    }
}
