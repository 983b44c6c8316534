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
    /// The users and the quorum that the wallet had then. They are not in force, since any of those users may have been
    /// removed after the backup.
    package let formerUsers: [User]
    package let formerQuorum: Int
}

extension Vault {
    /// Rehearses a restore: checks the whole backup, and opens every key with the recovery key. It writes nothing.
    ///
    /// The path is that of a file or of a kept folder, or `-` for standard input.
    @discardableResult
    package static func verifyBackup(_ path: String, recoveryKey: RecoveryKey, progress: ProgressHandler? = nil) throws
        -> BackupSummary
    {
        var restoration = try Restoration(path, recoveryKey: recoveryKey, progress: progress)
        return try restoration.run(rewrap: { _, _ in nil }, store: { _ in })
    }

    /// Makes a wallet from a backup, with a new enclave key under `passphrase`. It has the same id, keys and recovery
    /// key, and no clients or users. If any of the backup fails its check, nothing is restored.
    ///
    /// `options` must name the enclave and the keychain, unless the wallet had the default kind: else that is `usage`.
    ///
    /// The backup cannot know which addresses were given out after it. Each branch of its keys and descriptors passes
    /// over `skippingAddresses` of them. With nil, a branch's next address is `refused` until the operator has asked
    /// for its highest used one by index.
    package static func restore(
        _ path: String, recoveryKey: RecoveryKey, folder: String, passphrase: Passphrase,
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
        var restoration = try Restoration(path, recoveryKey: recoveryKey, progress: progress)
        try options.requireChoices(toRestore: restoration.manifest)
        let authentication = restoration.authentication
        var summary = BackupSummary(walletID: authentication.walletID.hex)
        let vault = try creation.run(authentication, action: .walletRestore) { vault, machineKey in
            let recoveryID = recoveryKey.id
            let enclaveKeys = [machineKey] + restoration.manifest.enclaveKeys.filter { $0.id == recoveryID }
            let newKey = vault.access.current
            func store(_ changes: [ItemChange]) throws {
                guard try vault.records.keychain.write(changes, expecting: [Expectation(Manifest.name, holds: nil)])
                else {
                    throw CofferError(
                        .exists, "another restore has filled that keychain meanwhile", hint: "use an empty keychain")
                }
            }
            summary = try restoration.run(
                rewrap: { record, secret in
                    var record = record
                    try record.wrap(for: enclaveKeys, walletID: authentication.walletID) { secret }
                    try record.check(opensTo: secret, with: newKey, walletID: authentication.walletID)
                    return try authentication.item(record)
                }, store: store)
            try store(AddressLists(in: vault.records).removals(ofAllBut: restoration.manifest))
            guard try vault.records.keychain.count(service: ItemKind.key.service) == summary.keyCount else {
                throw CofferError(.failed, "another restore is using that keychain", hint: "run only one at a time")
            }
            var manifest = restoration.manifest
            manifest.retireEnclaveKeys { $0.id != recoveryID }
            (manifest.enclaveKeys, manifest.keychainKind) = (enclaveKeys, nil)
            (manifest.users, manifest.quorum) = ([], 0)
            manifest.generation = restoration.newestGeneration + 1
            manifest.restores.append(RestorePoint(generation: manifest.generation, skippedAddresses: skippingAddresses))
            manifest.backup = Manifest.BackupMark(generation: manifest.generation, keyCount: summary.keyCount)
            return manifest
        }
        return RestoreReport(
            vault: vault, backup: summary, formerUsers: restoration.manifest.users,
            formerQuorum: restoration.manifest.quorum)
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
