import CofferEnclave
import CofferRecords
import CofferSecrets
import CofferSystem

// Each enclave key seals the authentication key for itself, which is how opening a wallet gets that key.
extension AuthenticationKey {
    private static let saltCount: Int = 32

    /// A salt, and this key sealed under a secret that only that enclave can compute.
    func sealed(for enclaveKey: any EnclaveKey) throws -> [UInt8] {
        let salt = try randomBytes(Self.saltCount)
        return try Self.sealingKey(of: enclaveKey, salt: salt).seal(key.bytes, header: salt)
    }

    /// Nil if the bytes were changed, or were sealed for another enclave key.
    static func unseal(_ sealed: [UInt8], with enclaveKey: any EnclaveKey) throws -> SecretBytes? {
        try sealingKey(of: enclaveKey, salt: Array(sealed.prefix(saltCount))).openSecret(sealed, headerCount: saltCount)
    }

    private static func sealingKey(of enclaveKey: any EnclaveKey, salt: [UInt8]) throws -> SymmetricKey {
        try SymmetricKey(
            derivedFrom: enclaveKey.agree(with: enclaveKey.publicKey), salt: salt, info: "coffer authentication key")
    }
}

extension EnclaveKeyEntry {
    init(_ enclaveKey: any EnclaveKey, kind: String, isActive: Bool, authentication: AuthenticationKey) throws {
        self.init(
            key: EnclaveKeyInfo(kind: kind, publicKey: enclaveKey.publicKey, isActive: isActive),
            host: kind == EnclaveKeyInfo.recoveryKind ? nil : hostName())
        sealedKey = try authentication.sealed(for: enclaveKey)
    }

    /// Nil unless `key` unseals the authentication key of the wallet with this id.
    func authenticationKey(unsealedBy key: UnlockedKey, walletID: String) throws -> AuthenticationKey? {
        try AuthenticationKey(
            secret: sealedKey.flatMap { try AuthenticationKey.unseal($0, with: key.key) }, walletID: walletID)
    }
}
