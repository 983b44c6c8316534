import CofferCrypto
import CofferEncoding

/// Apple's ECIES with X9.63's KDF on SHA-256 and AES-GCM, under the names of `SecKeyAlgorithm`.
///
/// A ciphertext is the sender's ephemeral public key, the AES-GCM ciphertext and a 16-byte tag. It says nothing of who
/// made it. On these curves the `Standard` and `Cofactor` algorithms are the same.
@nonexhaustive
public enum ECIESAlgorithm: String, Sendable, CaseIterable {
    /// The one that Apple recommends, and that Coffer's envelopes use.
    case cofactorVariableIV = "eciesEncryptionCofactorVariableIVX963SHA256AESGCM"
    /// The same bytes as `cofactorVariableIV`.
    case standardVariableIV = "eciesEncryptionStandardVariableIVX963SHA256AESGCM"
    /// The older algorithm, whose IV is zero.
    case cofactorLegacy = "eciesEncryptionCofactorX963SHA256AESGCM"
    /// The same bytes as `cofactorLegacy`.
    case standardLegacy = "eciesEncryptionStandardX963SHA256AESGCM"

    package typealias Agreement = (NISTPublicKey) throws -> SecretBytes

    /// How much longer a ciphertext is than its plaintext.
    package static func overhead(on curve: NISTCurve) -> Int { curve.pointCount + AESGCM.tagCount }

    package func encrypt(_ plaintext: UnsafeRawBufferPointer, to recipient: NISTPublicKey) throws -> [UInt8] {
        let ephemeral = try NISTPrivateKey(curve: recipient.curve)
        return try withCipher(secret: ephemeral.agree(with: recipient), ephemeral: ephemeral.publicKey) { cipher in
            try cipher.seal(plaintext, after: ephemeral.publicKey.x963)
        }
    }

    package func encrypt(_ secret: SecretBytes, to recipient: NISTPublicKey) throws -> [UInt8] {
        try secret.withBytes { try encrypt($0, to: recipient) }
    }

    /// Decrypts into secret memory. `agree` is called only after the ephemeral key is checked to be on the curve, so an
    /// enclave never sees an invalid point.
    package func decryptSecret(_ ciphertext: [UInt8], on curve: NISTCurve, agree: Agreement) throws -> SecretBytes {
        try SecretBytes(count: Self.plaintextCount(of: ciphertext, on: curve)) {
            try decrypt(ciphertext, on: curve, agree: agree, into: $0)
        }
    }

    /// Decrypts into ordinary memory, for users' own data.
    package func decrypt(_ ciphertext: [UInt8], on curve: NISTCurve, agree: Agreement) throws -> [UInt8] {
        var plaintext = [UInt8](repeating: 0, count: try Self.plaintextCount(of: ciphertext, on: curve))
        try plaintext.withUnsafeMutableBytes { try decrypt(ciphertext, on: curve, agree: agree, into: $0) }
        return plaintext
    }

    private func decrypt(
        _ ciphertext: [UInt8], on curve: NISTCurve, agree: Agreement, into plaintext: UnsafeMutableRawBufferPointer
    ) throws {
        let ephemeral = try locating("the start of the ciphertext") {
            try NISTPublicKey(x963: Array(ciphertext[..<curve.pointCount]))
        }
        let isAuthentic = try withCipher(secret: agree(ephemeral), ephemeral: ephemeral) { cipher in
            try ciphertext[curve.pointCount...].withUnsafeBytes { try cipher.open($0, into: plaintext) }
        }
        guard isAuthentic else {
            throw CofferError(
                .badInput, "the ciphertext was changed, or is for another key or algorithm",
                hint: "check the key, and whether the sender used the legacy algorithm")
        }
    }

    private static func plaintextCount(of ciphertext: [UInt8], on curve: NISTCurve) throws -> Int {
        try SizeLimit.message.check(ciphertext.count - overhead(on: curve))
        guard ciphertext.count >= overhead(on: curve) else {
            throw CofferError(
                .badInput,
                "the ciphertext has \(ciphertext.count.counted("byte")); on \(curve.rawValue) the least is \(overhead(on: curve))",
                hint: "give all of it, as bytes and not as Base64 or hex")
        }
        return ciphertext.count - overhead(on: curve)
    }

    private func withCipher<Value>(secret: SecretBytes, ephemeral: NISTPublicKey, _ body: (AESGCM) throws -> Value)
        throws -> Value
    {
        let keyCount = ephemeral.curve == .p256 ? 16 : 32
        let blocks = ephemeral.curve == .p256 ? 1 : 2
        let derived = try SecretBytes(count: 32 * blocks) { derived in
            for block in 0..<blocks {
                var hasher = SHA256()
                secret.withBytes { hasher.update($0) }
                hasher.update(UInt32(block + 1).bigEndianBytes + ephemeral.x963)
                hasher.finalize(into: UnsafeMutableRawBufferPointer(rebasing: derived[(32 * block)...]))
            }
            if self == .cofactorLegacy || self == .standardLegacy {
                wipe(UnsafeMutableRawBufferPointer(rebasing: derived[keyCount...]))
            }
        }
        return try derived.withBytes { derived in
            try body(
                AESGCM(
                    key: .init(rebasing: derived[..<keyCount]),
                    nonce: .init(rebasing: derived[keyCount..<keyCount + 16])))
        }
    }
}

extension NISTPublicKey {
    /// Encrypts at most 64 MiB, as `SecKeyCreateEncryptedData` does.
    public func encrypt(_ plaintext: [UInt8], using algorithm: ECIESAlgorithm = .cofactorVariableIV) throws -> [UInt8] {
        try SizeLimit.message.check(plaintext.count)
        return try plaintext.withUnsafeBytes { try algorithm.encrypt($0, to: self) }
    }
}

extension NISTPrivateKey {
    /// Decrypts as `SecKeyCreateDecryptedData` does. A ciphertext that is malformed, changed or not for this key is `badInput`.
    public func decrypt(_ ciphertext: [UInt8], using algorithm: ECIESAlgorithm = .cofactorVariableIV) throws -> [UInt8]
    {
        try algorithm.decrypt(ciphertext, on: publicKey.curve, agree: agree)
    }
}
