internal import CSodium

/// An Ed25519 public key. It is never a point of small order, for which anyone could sign.
struct Ed25519PublicKey: Hashable, Sendable {
    let bytes: [UInt8]

    init?(bytes: [UInt8]) {
        guard bytes.count == 32, crypto_core_ed25519_is_valid_point(bytes) == 1 else { return nil }
        self.bytes = bytes
    }

    func isValid(_ signature: [UInt8], of message: [UInt8]) -> Bool {
        signature.count == 64 && crypto_sign_verify_detached(signature, message, UInt64(message.count), bytes) == 0
    }
}

func sha512(_ message: [UInt8]) -> [UInt8] {
    var hash = [UInt8](repeating: 0, count: 64)
    crypto_hash_sha512(&hash, message, UInt64(message.count))
    return hash
}
