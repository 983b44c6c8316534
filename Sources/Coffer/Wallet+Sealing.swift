extension Wallet: Sealing {
    /// Seals at most 64 MiB. It opens on every machine of this wallet, through every rotation and restore.
    public func seal(_ bytes: [UInt8]) throws -> [UInt8] { try vault.sealer.seal(bytes) }

    /// Opens what this wallet sealed.
    public func unseal(_ sealed: [UInt8]) throws -> [UInt8] { try vault.sealer.unseal(sealed) }
}

// Users' own keys in the wallet's keychain.
extension Wallet {
    /// Stores a NIST private key. A label that is taken is `exists`.
    public func storeKey(_ key: some X963Key, label: String) throws { try vault.storedKeys.storeKey(key, label: label) }

    /// Stores any other key. A label that is taken is `exists`.
    public func storeKey(_ key: some GenericPasswordKey, label: String) throws {
        try vault.storedKeys.storeKey(key, label: label)
    }

    /// Nil only if nothing is stored under the label. Another type is `badInput`, and a locked keychain `locked`.
    public func storedKey<Value: X963Key>(_ type: Value.Type, label: String) throws -> Value? {
        try vault.storedKeys.storedKey(type, label: label)
    }

    /// Nil only if nothing is stored under the label. Another type is `badInput`, and a locked keychain `locked`.
    public func storedKey<Value: GenericPasswordKey>(_ type: Value.Type, label: String) throws -> Value? {
        try vault.storedKeys.storedKey(type, label: label)
    }

    /// Deletes what is stored under the label, and says whether there was anything.
    @discardableResult
    public func deleteStoredKey(label: String) throws -> Bool { try vault.storedKeys.deleteStoredKey(label: label) }
}
