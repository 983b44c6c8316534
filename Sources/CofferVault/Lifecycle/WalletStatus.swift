import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferStorage

/// A wallet at a glance.
package struct WalletStatus: Sendable {
    /// The wallet's id.
    package let walletID: String
    /// The enclave that holds this machine's key.
    package let enclave: EnclaveSpec
    /// Where the items are.
    package let keychain: KeychainSpec
    /// How many names have a key.
    package let keyCount: Int
    /// How many keys, counting each version, no backup holds yet.
    package let keysSinceBackup: Int
    /// Where this machine keeps a backup current, and what stops it from doing so now.
    package let keptBackup: (folder: String, problem: CofferError?)?
    /// Whether the wallet has a recovery key.
    package let hasRecoveryKey: Bool
    /// Whether a rotation on this machine was stopped, or is under way.
    package let isRotating: Bool
    /// What a guess at the software enclave's passphrase costs.
    package let kdfCost: KDFCost
    /// Where this machine keeps its own files; nil for a wallet in memory.
    let folder: String?
    let quorum: Int
    let freeze: Freeze?

    package var json: JSON {
        [
            "walletId": .string(walletID), "enclave": .string(enclave.description),
            "keychain": .string(keychain.description),
            "keys": .integer(keyCount), "keysSinceBackup": .integer(keysSinceBackup), "recovery": .bool(hasRecoveryKey),
            "keptBackup": keptBackup.map {
                ["folder": .string($0.folder), "problem": $0.problem.map { .string($0.message) } ?? .null]
            } ?? .null,
            "rotating": .bool(isRotating), "kdfCost": .string(kdfCost.rawValue),
            "folder": folder.map(JSON.string) ?? .null, "quorum": .integer(quorum), "frozen": freeze?.json ?? .null,
        ]
    }
}

extension Vault {
    /// Counts the keys without reading them; `verify` is what checks them.
    package func status() throws -> WalletStatus {
        let manifest = try records.snapshot().manifest
        let machine = try records.directory.machine()
        let items = try records.keychain.count(service: ItemKind.key.service)
        let olderVersions = manifest.histories.values.reduce(0) { $0 + max(0, $1.versions.count - 1) }
        var (lacking, problem): (Int, CofferError?) = (max(0, items - manifest.backup.keyCount), nil)
        do {
            lacking = try min(lacking, keeper.backup()?.lackingKeyCount() ?? lacking)
        } catch {
            problem = CofferError(error)
        }
        return WalletStatus(
            walletID: id, enclave: machine.current?.spec ?? .software, keychain: machine.keychain,
            keyCount: max(0, items - olderVersions),
            keysSinceBackup: lacking, keptBackup: machine.backupFolder.map { ($0, problem) },
            hasRecoveryKey: !manifest.recoveryKeyIDs.isEmpty,
            isRotating: machine.pending != nil || machine.previous != nil, kdfCost: machine.cost,
            folder: records.directory.folder, quorum: manifest.quorum, freeze: manifest.freeze)
    }
}
