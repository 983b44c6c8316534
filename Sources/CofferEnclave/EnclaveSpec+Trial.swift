import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferSystem

extension EnclaveSpec {
    /// Makes, uses and destroys a throwaway key for each purpose, by the same calls as a wallet.
    ///
    /// `pin` is read only for a token. Throws if the enclave cannot be opened, and reports any later failure as a
    /// finding.
    package func trial(pin: Passphrase) throws -> (findings: [Finding], enclave: any Enclave) {
        let throwaway = try SecretBytes(copying: randomBytes(16).hex.utf8)
        let enclave = try open(passphrase: kind == .pkcs11 ? pin : Passphrase(throwaway), cost: .low)
        // This is the first call that reaches a TPM. If the TPM is unreachable, throw here: otherwise the trial would
        // warn of a leftover key that was never made.
        _ = try enclave.holdsKey(label: "trial")
        return (try EnclaveKeyPurpose.allCases.flatMap { try trial(of: $0, in: enclave) }, enclave)
    }

    private func trial(of purpose: EnclaveKeyPurpose, in enclave: any Enclave) throws -> [Finding] {
        // The label is as long as a real one, and tells whoever finds the key after a kill that it may be destroyed.
        let label = "trial-" + (try randomBytes(13).hex)
        let key = "a throwaway key for \(purpose == .signing ? "ECDSA" : "ECDH")"
        var problems = Finding.catching {
            let handle = try locating("making \(key)") { try enclave.makeKey(label: label, for: purpose) }
            try locating("using \(key)") { try Self.use(enclave.openKey(handle), for: purpose) }
            return []
        }
        do {
            try enclave.destroyKey(label: label)
            guard try !keepsKeys || !enclave.holdsKey(label: label) else {
                throw CofferError(.failed, "the device still has it", hint: "")
            }
        } catch {
            let message = "destroying \(key): \(CofferError(error).message)"
            problems.append(Finding(.problem, message, hint: stepsToDestroyKey(label: label)))
        }
        return problems.isEmpty ? [Finding(.fine, "\(key) was made, used and destroyed")] : problems
    }

    /// Uses the key once, and checks its ECDH against OpenSSL's. A signature needs no check here, since `CheckedKey`
    /// verifies every one.
    private static func use(_ key: any EnclaveKey, for purpose: EnclaveKeyPurpose) throws {
        switch purpose {
        case .signing:
            _ = try key.sign(SHA256.hash(randomBytes(32)))
        case .agreement:
            let peer = try NISTPrivateKey(curve: .p256)
            guard try key.agree(with: peer.publicKey).equals(peer.agree(with: key.publicKey)) else {
                throw CofferError(.failed, "its result is not that of plain ECDH", hint: "use another device")
            }
        }
    }
}
