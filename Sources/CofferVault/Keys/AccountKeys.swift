import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// The xpubs of hd keys. One at a hardened path is recorded, so that later addresses need no key unwrapped.
package struct AccountKeys: Sendable {
    let records: RecordStore
    let catalog: KeyCatalog
    let access: EnclaveAccess

    /// Only this many accounts are recorded at once, and only at the depths that wallets use.
    private static let mostAccountsRecorded: Int = 16
    private static let deepestAccountRecorded: Int = 8

    /// The xpubs of an hd key at paths that the operator names, or that the policy has allowed. Their accounts are
    /// recorded.
    package func extendedKeys(of record: KeyRecord, at paths: [DerivationPath]) throws -> [DerivationPath:
        ExtendedPublicKey]
    {
        let (keys, unrecorded) = try lookUpExtendedKeys(of: record, at: paths)
        try recordAccounts(Array(unrecorded.values))
        return keys
    }

    /// The xpubs at paths that anyone may have named, and by their hardened paths the accounts that had to be derived,
    /// all in one session. Nothing is written, or a host could fill the keychain with requests that go nowhere.
    package func lookUpExtendedKeys(of record: KeyRecord, at paths: [DerivationPath]) throws -> (
        keys: [DerivationPath: ExtendedPublicKey], unrecorded: [DerivationPath: AccountRecord]
    ) {
        let key = record.key
        guard key.kind == .hd else {
            throw CofferError(
                .badInput, "the key \(key.reference) is a single key, and has no children",
                hint: "leave out the index or path, or use an hd key")
        }
        let prefixes = Array(Set(paths.map(\.hardenedPrefix)))
        let recordable = prefixes.filter { $0.steps.count <= Self.deepestAccountRecorded }
        var accounts: [DerivationPath: ExtendedPublicKey] = [:]
        for (path, stored) in try zip(
            recordable, records.read(AccountRecord.self, recordable.map { AccountRecord.account(of: key, at: $0) }))
        {
            accounts[path] = stored.value?.extendedKey
        }

        let missing = prefixes.filter { accounts[$0] == nil }
        var unrecorded: [DerivationPath: AccountRecord] = [:]
        if !missing.isEmpty {
            let derived = try withSecret(of: record) { secret in
                try Parallel.map(missing) { try secret.extendedPublicKey(at: $0) }
            }
            accounts.merge(zip(missing, derived)) { $1 }
            for (path, account) in zip(missing, derived) where path.steps.count <= Self.deepestAccountRecorded {
                unrecorded[path] = AccountRecord(of: key, at: path, account)
            }
        }
        let keys: [DerivationPath: ExtendedPublicKey] = try paths.reduce(into: [:]) { keys, path in
            let prefix = path.hardenedPrefix
            keys[path] = try accounts[prefix]?.descendant(path.steps[prefix.steps.count...])
        }
        return (keys, unrecorded)
    }

    package func lookUpExtendedKey(of record: KeyRecord, at path: DerivationPath) throws -> (
        key: ExtendedPublicKey, unrecorded: [AccountRecord]
    ) {
        let (keys, unrecorded) = try lookUpExtendedKeys(of: record, at: [path])
        guard let key = keys[path] else { throw CofferError.noChild(path.steps.last ?? 0) }
        return (key, Array(unrecorded.values))
    }

    package func extendedKey(of record: KeyRecord, at path: DerivationPath) throws -> ExtendedPublicKey {
        let (key, unrecorded) = try lookUpExtendedKey(of: record, at: path)
        try recordAccounts(unrecorded)
        return key
    }

    /// The xpubs of a key that are on record, with their paths.
    package func recordedAccounts(of key: Key) throws -> [(DerivationPath, ExtendedPublicKey)] {
        let root = AccountRecord.account(of: key, at: .root)
        var accounts: [(DerivationPath, ExtendedPublicKey)] = []
        try records.keychain.forEachPage(of: AccountRecord.kind.service, startingWith: root) { items in
            for item in items {
                let record: AccountRecord = try records.authentication.record(
                    account: item.name.account, data: item.data)
                let path = try DerivationPath(parsing: "m" + record.account.dropFirst(root.count))
                accounts.append((path, record.extendedKey))
            }
        }
        return accounts
    }

    package func recordAccounts(_ accounts: [AccountRecord]) throws {
        guard (1...Self.mostAccountsRecorded).contains(accounts.count) else { return }
        try records.edit { _, edit in edit.changes = try accounts.map(records.put) }
    }

    /// Lends the key for work other than signing. The key must be active, and is checked against its public key.
    func withSecret<Value>(of record: KeyRecord, _ body: (KeySecret) throws -> Value) throws -> Value {
        let secret = try records.withSnapshot { snapshot in
            try snapshot.manifest.requireActive(record.key)
            return try catalog.record(of: record.key.reference, in: snapshot)
                .prove(with: access.enclaveKey(for: snapshot), walletID: records.authentication.walletID)
        }
        return try body(secret)
    }
}
