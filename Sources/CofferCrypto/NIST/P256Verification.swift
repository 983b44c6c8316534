internal import COpenSSL
import CofferEncoding

extension NISTPublicKey {
    /// Whether `signature` is this key's ECDSA signature of the SHA-256 of `message`.
    public func isValid(_ signature: P256Signature, of message: [UInt8]) throws -> Bool {
        try isValid(signature, of: SHA256.hash(message))
    }

    /// Whether `signature` is this key's ECDSA signature of a SHA-256 digest. A key that is not on P-256 is `badInput`.
    public func isValid(_ signature: P256Signature, of digest: Digest32) throws -> Bool {
        guard curve == .p256 else {
            throw CofferError(.badInput, "the public key is on \(curve.rawValue)", hint: "signatures need a P-256 key")
        }
        let (key, pair) = (EC_KEY_new(), ECDSA_SIG_new())
        defer {
            EC_KEY_free(key)
            ECDSA_SIG_free(pair)
        }
        let (r, s) = (BN_bin2bn(signature.raw, 32, nil), BN_bin2bn(Array(signature.raw[32...]), 32, nil))
        // The pair owns r and s only once it has taken them.
        guard pair != nil, ECDSA_SIG_set0(pair, r, s) == 1 else {
            BN_free(r)
            BN_free(s)
            throw CofferError.openSSL("read a signature")
        }
        guard key != nil, EC_KEY_set_group(key, try curve.group()) == 1, EC_KEY_set_public_key(key, point.pointer) == 1
        else { throw CofferError.openSSL("load a public key") }
        defer { ERR_clear_error() }
        return ECDSA_do_verify(digest.bytes, 32, pair, key) == 1
    }
}
