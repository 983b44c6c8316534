internal import COpenSSL
import CofferEncoding

extension NISTPublicKey {
    /// Whether `signature` is this key's ECDSA signature of the SHA-256 of `message`.
    package func isValid(_ signature: P256Signature, of message: [UInt8]) throws -> Bool {
        try isValid(signature, of: SHA256.hash(message))
    }

    /// Whether `signature` is this key's ECDSA signature of a SHA-256 digest. A key that is not on P-256 is `badInput`.
    package func isValid(_ signature: P256Signature, of digest: Digest32) throws -> Bool {
        guard curve == .p256 else {
            throw CofferError(.badInput, "the public key is on \(curve.rawValue)", hint: "signatures need a P-256 key")
        }
        let (key, der) = (EC_KEY_new(), signature.der)
        defer { EC_KEY_free(key) }
        guard key != nil, EC_KEY_set_group(key, try curve.group()) == 1, EC_KEY_set_public_key(key, point.pointer) == 1
        else { throw CofferError.openSSL("load a public key") }
        defer { ERR_clear_error() }
        return ECDSA_verify(0, digest.bytes, 32, der, Int32(der.count), key) == 1
    }
}
