import CofferCrypto
import CofferEncoding
import CofferSecrets

/// Wraps an enclave's key in the checks that all back ends share. It checks the key's purpose and the peer's curve
/// before it calls the enclave, and verifies each signature afterwards.
struct CheckedKey: EnclaveKey {
    private let key: any EnclaveKey
    private let purpose: EnclaveKeyPurpose

    init(_ key: any EnclaveKey, for purpose: EnclaveKeyPurpose) {
        self.key = key
        self.purpose = purpose
    }

    var publicKey: NISTPublicKey { key.publicKey }

    func agree(with peer: NISTPublicKey) throws -> SecretBytes {
        try require(.agreement)
        guard peer.curve == .p256 else {
            throw CofferError(
                .badInput, "the other key is on \(peer.curve.rawValue), not P-256", hint: "enclave keys are all P-256")
        }
        return try key.agree(with: peer)
    }

    func sign(_ digest: Digest32) throws -> P256Signature {
        try require(.signing)
        let signature = try key.sign(digest)
        guard try publicKey.isValid(signature, of: digest) else {
            throw CofferError(
                .failed, "the enclave made a signature that its key's public half rejects", hint: "check the device")
        }
        return signature
    }

    private func require(_ wanted: EnclaveKeyPurpose) throws {
        guard purpose == wanted else {
            throw CofferError(
                .refused, "the enclave key was made for \(purpose.rawValue), not \(wanted.rawValue)",
                hint: "use a key that was made for \(wanted.rawValue)")
        }
    }
}
