import CofferSystem

// P-256 keys in the enclave. Each use is journalled before its result is returned.
extension Wallet {
    /// Makes a P-256 key in this machine's enclave.
    ///
    /// A key in hardware cannot move: a rotation leaves it working, and a restore lists it as lost. One in the software
    /// enclave is in the backup.
    @discardableResult
    public func makeNamedKey(_ name: String, for purpose: NamedKey.Purpose) throws -> NamedKey {
        try vault.namedKeys.makeNamedKey(name, for: purpose)
    }

    /// The named key, without reaching the enclave.
    public func namedKey(_ name: String) throws -> NamedKey { try vault.namedKeys.namedKey(name) }

    /// Asks the key's device whether it still has the key. Apple's enclave cannot say without a prompt, and is not asked.
    public func availability(ofNamedKey name: String) throws -> NamedKey.Availability {
        try vault.namedKeys.availability(ofNamedKey: name)
    }

    /// Signs the SHA-256 of a message of at most 64 MiB.
    public func sign(_ message: [UInt8], withNamedKey name: String) throws -> P256Signature {
        try SizeLimit.message.check(message.count)
        return try sign(SHA256.hash(message), withNamedKey: name)
    }

    /// Signs a SHA-256 digest. The signature is verified before it is returned.
    public func sign(_ digest: Digest32, withNamedKey name: String) throws -> P256Signature {
        try engine.authorizeChange(
            JournalAction.p256Sign.granting([
                "key": .string(namedKey(name).name), "sha256": .string(digest.description),
            ]),
            as: .operator)
        return try vault.namedKeys.sign(digest, withNamedKey: name)
    }

    /// Decrypts what `SecKeyCreateEncryptedData` or `NISTPublicKey.encrypt` made for a named key.
    public func decrypt(
        _ ciphertext: [UInt8], withNamedKey name: String, using algorithm: ECIESAlgorithm = .cofactorVariableIV
    ) throws -> [UInt8] {
        try vault.namedKeys.decrypt(ciphertext, withNamedKey: name, using: algorithm)
    }

    /// Decrypts a key file into secret memory, to hand to `importKey`.
    public func decryptKeyFile(_ ciphertext: [UInt8], withNamedKey name: String) throws -> SecretBytes {
        try vault.namedKeys.decryptKeyFile(ciphertext, withNamedKey: name)
    }
}
extension Wallet {
    /// Makes a named key off the caller's thread, since an enclave may wait for a person.
    @discardableResult
    public func makeNamedKey(_ name: String, for purpose: NamedKey.Purpose) async throws -> NamedKey {
        try await offloaded { try self.makeNamedKey(name, for: purpose) }
    }

    /// Signs a message off the caller's thread.
    public func sign(_ message: [UInt8], withNamedKey name: String) async throws -> P256Signature {
        try await offloaded { try self.sign(message, withNamedKey: name) }
    }

    /// Signs a digest off the caller's thread.
    public func sign(_ digest: Digest32, withNamedKey name: String) async throws -> P256Signature {
        try await offloaded { try self.sign(digest, withNamedKey: name) }
    }

    /// Decrypts off the caller's thread.
    public func decrypt(
        _ ciphertext: [UInt8], withNamedKey name: String, using algorithm: ECIESAlgorithm = .cofactorVariableIV
    ) async throws -> [UInt8] {
        try await offloaded { try self.decrypt(ciphertext, withNamedKey: name, using: algorithm) }
    }
}
