import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// What a restore ended with.
package struct RestoreReport: Sendable {
    /// The new wallet, open.
    package let vault: Vault
    /// What the backup held.
    package let backup: BackupSummary
}

extension Vault {
    /// Rehearses a restore: checks the whole backup, and opens every key with the recovery key. It writes nothing.
    ///
    /// A path of `-` is standard input.
    @discardableResult
    package static func verifyBackup(_ path: String, recoveryFile: String, progress: ProgressHandler? = nil) throws
        -> BackupSummary
    {
        var restoration = try Restoration(path, recoveryFile: recoveryFile, progress: progress)
        return try restoration.run { _, _ in
            nil
        } store: { _ in
        }
    }

    /// Makes a wallet from a backup, with a new enclave key under `passphrase`. It has the same id, keys and recovery
    /// key, and no clients. If any of the backup fails its check, nothing is restored.
    ///
    /// `options` must name the enclave and the keychain, unless the wallet had the default kind: else that is `usage`.
    ///
    /// The backup cannot know which addresses were given out after it. Each branch of its keys and descriptors passes
    /// over `skippingAddresses` of them. With nil, a branch's next address is `refused` until the operator has asked
    /// for its highest used one by index.
    package static func restore(
        _ path: String, recoveryFile: String, folder: String, passphrase: Passphrase,
        options: WalletOptions = WalletOptions(), skippingAddresses: Int? = nil,
        progress: ProgressHandler? = nil
    ) throws -> RestoreReport {
        guard (0...RestorePoint.mostSkippedAddresses).contains(skippingAddresses ?? 0) else {
            throw CofferError(
                .usage, "cannot skip that many addresses", hint: "skip 0 to \(RestorePoint.mostSkippedAddresses)")
        }
        let creation = WalletCreation(
            directory: WalletDirectory(folder: folder), options: options, passphrase: passphrase)
        try creation.vacancy()
        var restoration = try Restoration(path, recoveryFile: recoveryFile, progress: progress)
        try options.requireChoices(toRestore: restoration.reader.manifest)
        let authentication = restoration.reader.authentication
        var summary = BackupSummary(walletID: authentication.walletID.hex)
        let vault = try creation.run(authentication, action: .walletRestore) { vault, machineKey in
            var manifest = restoration.reader.manifest
            let recoveryID = restoration.recoveryKey.id
            manifest.retireEnclaveKeys { $0.id != recoveryID }
            manifest.enclaveKeys.insert(machineKey, at: 0)
            manifest.generation += 1
            manifest.keychainKind = nil
            manifest.restores.append(RestorePoint(generation: manifest.generation, skippedAddresses: skippingAddresses))

            let (enclaveKeys, newKey) = (manifest.enclaveKeys, vault.access.current)
            let generation = manifest.generation
            summary = try restoration.run { record, secret in
                var record = record
                record.generation = min(record.generation, generation - 1)
                try record.wrap(for: enclaveKeys, walletID: authentication.walletID) { secret }
                try record.check(opensTo: secret, with: newKey, walletID: authentication.walletID)
                return try authentication.item(record)
            } store: { items in
                guard
                    try vault.records.keychain.write(
                        items.map(ItemChange.put), expecting: [Expectation(Manifest.name, holds: nil)])
                else {
                    throw CofferError(
                        .exists, "another restore has filled that keychain meanwhile", hint: "use an empty keychain")
                }
            }
            guard try vault.records.keychain.count(service: ItemKind.key.service) == summary.keyCount else {
                throw CofferError(.failed, "another restore is using that keychain", hint: "run only one at a time")
            }
            manifest.backup = Manifest.BackupMark(generation: generation, keyCount: summary.keyCount)
            return manifest
        }
        return RestoreReport(vault: vault, backup: summary)
    }
}

extension WalletOptions {
    /// By default a token's short PIN would come to guard a file, and a shared wallet would get a twin that knows
    /// nothing of what the other machines do. So a restore changes the kind of either only if it is told to.
    fileprivate func requireChoices(toRestore manifest: Manifest) throws {
        var missing: [(reason: String, option: Phrase)] = []
        let hardware = manifest.enclaveKeys.first {
            $0.isActive && !$0.isRecovery && $0.key.kind != EnclaveSpec.Kind.software.rawValue
        }
        if namedEnclave == nil, let hardware {
            missing.append(("the wallet had a \(hardware.key.kind) enclave", "\(.enclaveOption) (or `software`)"))
        }
        if namedKeychain == nil, manifest.keychainKind != .sqlite {
            let reason = manifest.keychainKind.map { "the wallet had a \($0.rawValue) keychain" }
            missing.append(
                (reason ?? "the backup does not say which keychain the wallet had", "\(.keychainOption) (or `sqlite`)"))
        }
        guard !missing.isEmpty else { return }
        let options: Phrase = missing.dropFirst().reduce(missing[0].option) { "\($0) and \($1.option)" }
        throw CofferError(
            .usage, missing.map(\.reason).listed(), advice: "say where the restored wallet goes, with \(options)")
    }
}

/// One pass over a backup, which opens each of its keys.
private struct Restoration {
    let recoveryKey: UnlockedKey
    var reader: BackupReader
    private let size: Int?
    private let progress: ProgressHandler?

    init(_ path: String, recoveryFile: String, progress: ProgressHandler?) throws {
        let file = try path == "-" ? .standardInput : File(path: path)
        recoveryKey = UnlockedKey(recoveryKey: try RecoveryFile.read(recoveryFile))
        reader = try BackupReader(file: file, recoveryKey: recoveryKey)
        size = file.size
        self.progress = progress
    }

    /// `rewrap` gives the item that takes a key's place, and `store` gets each page of items.
    mutating func run(rewrap: @Sendable (KeyRecord, KeySecret) throws -> Item?, store: ([Item]) throws -> Void) throws
        -> BackupSummary
    {
        let (manifest, authentication, recoveryKey) = (reader.manifest, reader.authentication, recoveryKey)
        var summary = BackupSummary(walletID: manifest.walletID, itemCount: 1)
        try reader.forEachPage { [size, progress] page, bytesRead in
            let lost = try page.filter { $0.kind == .p256 }
                .map {
                    try authentication.record(NamedKeyRecord.self, account: $0.item.name.account, data: $0.item.data)
                }
                .filter { $0.enclave != .software }
            summary.lostNamedKeys += lost.compactMap(\.key?.name)
            let kept = page.filter { entry in !lost.contains { $0.name == entry.item.name } }
            let results = try Parallel.map(kept) { kind, item -> (item: Item?, isKey: Bool) in
                guard kind == .key else { return (item, false) }
                let record = try authentication.record(KeyRecord.self, account: item.name.account, data: item.data)
                // A key that a stopped command left half made or half deleted was never, or is no longer, the wallet's.
                guard try manifest.applied(to: record) != nil else { return (nil, false) }
                return (try rewrap(record, record.prove(with: recoveryKey, walletID: authentication.walletID)), true)
            }
            try store(results.compactMap(\.item))
            summary.keyCount += results.count { $0.isKey }
            summary.itemCount += page.count
            if let size { progress?(min(bytesRead, size), size) }
        }
        return summary
    }
}
