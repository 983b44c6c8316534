internal import CSecp256k1
import CofferCrypto
import CofferEncoding

/// A secp256k1 private key in secret memory: always from 1 to the curve's order less one.
package struct PrivateKey: Sendable {
    package let scalar: SecretBytes

    package init(_ scalar: SecretBytes) throws {
        let context = try SigningContext.shared()
        guard scalar.count == 32, scalar.withPointer({ secp256k1_ec_seckey_verify(context, $0) }) == 1 else {
            throw CofferError(
                .badInput, "the number is no secp256k1 key: it is zero, or not below the curve's order",
                hint: "check that it is the private key, and that it was copied whole")
        }
        self.scalar = scalar
    }

    /// A fresh key. Fewer than one draw in 2¹²⁷ is out of range.
    package static func random() throws -> PrivateKey {
        try PrivateKey(.random(count: 32))
    }

    package func publicKey() throws -> PublicKey {
        let context = try SigningContext.shared()
        var point = secp256k1_pubkey()
        var bytes = [UInt8](repeating: 0, count: 65)
        var count = bytes.count
        try require(scalar.withPointer { secp256k1_ec_pubkey_create(context, &point, $0) })
        try require(secp256k1_ec_pubkey_serialize(context, &bytes, &count, &point, UInt32(SECP256K1_EC_UNCOMPRESSED)))
        return try PublicKey(bytes: bytes)
    }

    /// Signs deterministically. The caller must verify the signature before releasing it, since a faulty one can reveal
    /// the key.
    package func sign(_ digest: Digest32, scheme: DigestRequest.Scheme) throws -> Signature {
        let context = try SigningContext.shared()
        var bytes = [UInt8](repeating: 0, count: 64)
        var recoveryID: Int32 = 0
        try scalar.withPointer { key in
            switch scheme {
            case .recoverableECDSA:
                var signature = secp256k1_ecdsa_recoverable_signature()
                try require(secp256k1_ecdsa_sign_recoverable(context, &signature, digest.bytes, key, nil, nil))
                try require(
                    secp256k1_ecdsa_recoverable_signature_serialize_compact(context, &bytes, &recoveryID, &signature))
            case .lowRECDSA:
                // As in Bitcoin Core, the first try passes no extra data to the nonce function, and later tries pass a
                // little-endian counter padded to 32 bytes.
                var signature = secp256k1_ecdsa_signature()
                var counter: UInt64 = 0
                repeat {
                    try withUnsafeBytes(of: (counter.littleEndian, UInt64(0), UInt64(0), UInt64(0))) { padded in
                        let extra = counter == 0 ? nil : padded.baseAddress
                        try require(secp256k1_ecdsa_sign(context, &signature, digest.bytes, key, nil, extra))
                    }
                    try require(secp256k1_ecdsa_signature_serialize_compact(context, &bytes, &signature))
                    counter += 1
                } while bytes[0] >= 0x80
            case .schnorr(let tweak):
                var pair = secp256k1_keypair()
                // Tweaking the scalar rather than the key pair saves a point multiplication. The copy and the pair are
                // both on the stack, which `withPointer` wipes.
                var copy: (UInt64, UInt64, UInt64, UInt64) = (0, 0, 0, 0)
                try withUnsafeMutablePointer(to: &copy) { words in
                    let signing = UnsafeMutableRawPointer(words).assumingMemoryBound(to: UInt8.self)
                    UnsafeMutableRawPointer(words).copyMemory(from: key, byteCount: 32)
                    if let tweak {
                        if tweak.negatesKey { try require(secp256k1_ec_seckey_negate(context, signing)) }
                        try require(secp256k1_ec_seckey_tweak_add(context, signing, tweak.value.bytes))
                    }
                    try require(secp256k1_keypair_create(context, &pair, signing))
                }
                try require(secp256k1_schnorrsig_sign32(context, &bytes, digest.bytes, &pair, Self.zeroRandomness))
            }
        }
        guard let signature = Signature(bytes: bytes, recoveryID: UInt8(recoveryID)) else { throw libraryFailure }
        return signature
    }

    /// This key plus a 32-byte tweak; nil if the tweak or the sum is out of range.
    func adding(_ tweak: SecretBytes) throws -> PrivateKey? {
        let context = try SigningContext.shared()
        let sum = try SecretBytes(capacity: 32) { sum in
            scalar.withBytes { sum.copyMemory(from: $0) }
            guard let start = sum.bytePointer else { return 0 }
            return tweak.withPointer { secp256k1_ec_seckey_tweak_add(context, start, $0) } == 1 ? 32 : 0
        }
        return sum.isEmpty ? nil : try PrivateKey(sum)
    }

    private static let zeroRandomness: [UInt8] = Array(repeating: 0, count: 32)
}

/// libsecp256k1's context for work on secrets, blinded against side channels. It never changes afterwards.
private struct SigningContext: @unchecked Sendable {
    let pointer: OpaquePointer

    private static let once: Result<SigningContext, any Error> = Result {
        guard let context = secp256k1_context_create(UInt32(SECP256K1_CONTEXT_NONE)) else { throw libraryFailure }
        try require(secp256k1_context_randomize(context, try randomBytes(32)))
        return SigningContext(pointer: context)
    }

    static func shared() throws -> OpaquePointer { try once.get().pointer }
}

private let libraryFailure: CofferError = CofferError(
    .failed, "libsecp256k1 failed on a valid key", hint: "test this machine's memory, and report it if it recurs")

private func require(_ status: Int32) throws {
    guard status == 1 else { throw libraryFailure }
}
