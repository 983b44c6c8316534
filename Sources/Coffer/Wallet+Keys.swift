// To a client, only the keys that its rules name exist.
extension Wallet {
    /// The key that `reference` names: `NAME` for its newest version, or `NAME@VERSION`.
    public func key(_ reference: String, as principal: Principal = .operator) throws -> Key {
        try engine.perform(KeyRequest(reference), as: principal)
    }

    /// Every version of a name that the wallet has, newest first.
    public func versions(of name: String) throws -> [Key] {
        try vault.records.withSnapshot {
            try vault.catalog.versions(of: KeyReference(parsing: name).name, in: $0).map(\.key)
        }
    }

    /// The newest version of every key, by name.
    public func keys(as principal: Principal = .operator) throws -> [Key] {
        try engine.list(KeyListRequest.newestVersions, as: principal).sorted {
            $0.name.utf8.lexicographicallyPrecedes($1.name.utf8)
        }
    }

    /// Makes a key from the system's randomness. It is durable, and was unwrapped once, before this returns.
    @discardableResult
    public func makeKey(
        named name: String, kind: Key.Kind = .single, isExportable: Bool = false, idempotencyKey: String? = nil,
        as principal: Principal = .operator
    ) throws -> Key {
        try perform(
            NewKeyRequest(name: name, kind: kind, isExportable: isExportable), once: idempotencyKey, as: principal)
    }

    /// Gives a name a new version, with a fresh key of the same kind. Older versions still sign, so that they can be
    /// swept: funds do not move by themselves.
    @discardableResult
    public func rotateKey(named name: String) throws -> Key { try vault.keys(for: .operator).rotateKey(named: name) }

    /// Stops a key from signing, in every process, from its next request. A bare name stops every version.
    /// Returns the newest of those that were named, as `NAME@VERSION`.
    @discardableResult
    public func disableKey(_ reference: String) throws -> String {
        try engine.perform(KeyStateRequest.disable(reference), as: .operator)[0]
    }

    /// Lets one version of a key sign again: for a bare name, the newest. Returns `NAME@VERSION`.
    @discardableResult
    public func enableKey(_ reference: String) throws -> String {
        try engine.perform(KeyStateRequest.enable(reference), as: .operator)[0]
    }

    /// Deletes one version of a key, which must be disabled. Only a backup can bring it back. Returns `NAME@VERSION`.
    ///
    /// A key that the last backup does not hold is `refused`, unless it is to be lost for good, `withoutBackup`.
    @discardableResult
    public func deleteKey(_ reference: String, withoutBackup: Bool = false) throws -> String {
        try engine.perform(KeyStateRequest.delete(reference, withoutBackup: withoutBackup), as: .operator)[0]
    }

    /// The key as the JSON of a version 3 keystore, encrypted under `password`.
    ///
    /// It is `refused` unless the key is a single key that is active and was made exportable, and the password has
    /// 12 characters or more. The export, or its refusal, is in the journal before this returns.
    public func exportKey(_ reference: String, password: SecretBytes) throws -> String {
        try engine.perform(ExportKeyRequest(reference, password: password), as: .operator)
    }

    /// Imports a key, finding the format itself: hex, WIF, BIP-39 words, an extended private key, a keystore or PEM.
    ///
    /// `password` is the keystore's or PEM's password, or the BIP-39 passphrase. Nothing is stored unless the key has
    /// the `expected` address. A key that the wallet already has is `exists`, and the error gives its name.
    @discardableResult
    public func importKey(
        named name: String, from file: SecretBytes, password: SecretBytes? = nil, isExportable: Bool = false,
        expecting expected: ExpectedAddress? = nil
    ) throws -> Key {
        try checkedName(name, of: "key")
        return try vault.keys(for: .operator)
            .importKey(
                ImportedKey(file: file, password: password), named: name, isExportable: isExportable,
                expecting: expected
            ).key
    }

    /// Imports each keystore in a folder as `PREFIX-0xADDRESS`, on all cores, and reports on each in turn.
    ///
    /// A file that fails does not stop the others. A keystore that the wallet has under that name is not opened again.
    public func importKeys(
        fromKeystoresIn path: String, passwords: KeystorePasswords, prefix: String = "key", isExportable: Bool = false,
        progress: ProgressHandler? = nil, report: (ImportReport) throws -> Void
    ) throws {
        try vault.keys(for: .operator).importKeys(
            fromKeystoresIn: path, passwords: passwords, prefix: prefix, isExportable: isExportable, progress: progress,
            report: report)
    }

    /// Imports each row of a table with a `key` column, on all cores, and reports on each in turn.
    ///
    /// A row that fails does not stop the others. A `prefix` makes the names `PREFIX-NAME`. A row's `password` column
    /// comes before the common `password`, and its `address` column is checked as an `ExpectedAddress`.
    public func importKeys(
        fromTable path: String, password: SecretBytes? = nil, prefix: String? = nil, isExportable: Bool = false,
        progress: ProgressHandler? = nil, report: (ImportReport) throws -> Void
    ) throws {
        try vault.keys(for: .operator).importKeys(
            fromTable: path, password: password, prefix: prefix, isExportable: isExportable, progress: progress,
            report: report)
    }
}
