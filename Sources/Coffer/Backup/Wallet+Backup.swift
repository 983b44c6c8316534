import CofferSystem

/// What a backup holds.
public struct BackupSummary: Sendable {
    /// The id of the wallet that it was made from.
    public let walletID: String
    /// How many keys, counting each version.
    public internal(set) var keyCount: Int = 0
    /// How many items of all kinds.
    public internal(set) var itemCount: Int = 0
    /// The named P-256 keys that stay in their hardware, and that no restore can bring back.
    public internal(set) var lostNamedKeys: [String] = []

    /// What a backup that was told to skip damage has left out, up to the first hundred things.
    public internal(set) var skipped: [CofferError] = []
    /// Why the wallet could not record that the backup was made. The file is whole all the same.
    public internal(set) var recordingFailure: CofferError?

    package var json: JSON {
        [
            "walletId": .string(walletID), "keys": .integer(keyCount), "items": .integer(itemCount),
            "lostP256Keys": .strings(lostNamedKeys), "skipped": .strings(skipped.map(\.message)),
        ]
    }
}

extension Wallet {
    /// Writes the wallet's items to a new file, as they are: no key is unwrapped, and only the recovery key opens it.
    ///
    /// It holds no clients and no journal, so that an old backup cannot bring back a revoked token. A damaged item
    /// stops it, unless it is `skippingDamage`, to rescue the rest.
    @discardableResult
    public func backUp(to path: String, skippingDamage: Bool = false, progress: ProgressHandler? = nil) throws
        -> BackupSummary
    {
        guard try !snapshot().manifest.recoveryKeyIDs.isEmpty else {
            throw CofferError(
                .refused, "the wallet has no recovery key, so nothing could open a backup",
                hint: "run `coffer enclave rotate --recovery-out FILE` first")
        }
        var attempts = 0
        while true {
            var run = try BackupRun(of: self, skippingDamage: skippingDamage)
            do {
                try AtomicFile.create(path) { try run.write(to: $0, progress: progress) }
            } catch let error as CofferError where error == BackupRun.changedMeanwhile && attempts < 4 {
                attempts += 1
                continue
            }
            // A rescue is no full backup, and must not need the journal.
            guard run.summary.skipped.isEmpty else { return run.summary }
            var summary = run.summary
            do {
                try recordBackup(run)
            } catch {
                summary.recordingFailure = CofferError(error)
            }
            return summary
        }
    }

    private func recordBackup(_ run: BackupRun) throws {
        try editManifest { manifest in
            if manifest.holdsSameKeys(as: run.manifest), run.mark.generation > manifest.backup.generation {
                manifest.backup = run.mark
            }
        }
        try journal([JournalDraft(.walletBackup, details: ["keys": .integer(run.summary.keyCount)])])
    }
}

/// One attempt at a backup, which stands only if no key was rotated or deleted meanwhile.
private struct BackupRun {
    let manifest: Manifest
    private(set) var summary: BackupSummary
    private(set) var mark: Manifest.BackupMark
    private let wallet: Wallet
    private let skipsDamage: Bool

    static let changedMeanwhile: CofferError = CofferError(
        .failed, "keys were rotated or deleted while the backup was being written", hint: "try again when that is done")

    init(of wallet: Wallet, skippingDamage: Bool) throws {
        // A new generation draws the line: every key from before it is already stored, and so will be met.
        manifest = try wallet.edit { snapshot, edit in
            var manifest = snapshot.manifest
            try wallet.put(next: &manifest, in: &edit)
            return manifest
        }
        (self.wallet, skipsDamage) = (wallet, skippingDamage)
        summary = BackupSummary(walletID: wallet.id, itemCount: 1)
        mark = Manifest.BackupMark(generation: manifest.generation)
    }

    mutating func write(to file: File, progress: ProgressHandler?) throws {
        var writer = BackupWriter(file: file, authentication: wallet.authentication)
        var saved = manifest
        saved.clients = []
        saved.keychainKind = try wallet.home.machine().keychain.kind
        try writer.write([wallet.authentication.item(saved)], of: .manifest)

        let kinds = ItemKind.allCases.filter { $0 != .manifest }
        let total = try kinds.reduce(1) { $0 + (try wallet.keychain.count(service: $1.service)) }
        for kind in kinds {
            try wallet.keychain.forEachPage(of: kind.service) { page in
                var holders: Set<Holder> = []
                let whole = try page.filter { item in try isSound { try $0.take(item, of: kind, holders: &holders) } }
                // Every key is in the index of addresses, so one whose item is gone is not left out in silence.
                for holder in holders {
                    try isSound { run in
                        try run.wallet.withSnapshot { _ = try run.wallet.record(heldBy: holder, in: $0) }
                    }
                }
                try writer.write(whole, of: kind)
                summary.itemCount += whole.count
                progress?(min(summary.itemCount, total), total)
            }
        }
        guard try wallet.snapshot().manifest.holdsSameKeys(as: manifest) else { throw Self.changedMeanwhile }
        try isSound { run in
            guard run.mark.keyCount < run.manifest.backup.keyCount else { return }
            throw CofferError.damaged("the keychain has lost a key that the last backup holds")
        }
        if !skipsDamage, let damage = summary.skipped.first {
            throw CofferError(
                .damaged, damage.message, hint: "run `coffer verify`; to rescue all that is whole, add --skip-damaged")
        }
        try writer.finish()
    }

    /// Checks an item, and counts it.
    private mutating func take(_ item: Item, of kind: ItemKind, holders: inout Set<Holder>) throws {
        func read<Value: Record>(_: Value.Type) throws -> Value {
            try wallet.authentication.record(account: item.name.account, data: item.data)
        }
        switch kind {
        case .key:
            guard let record = try manifest.applied(to: read(KeyRecord.self)) else { return }
            guard
                !manifest.enclaveKeys.contains(where: {
                    $0.isRecovery && $0.isActive && record.envelope(for: $0.id) == nil
                })
            else {
                throw CofferError.damaged(
                    "the key \(record.key.reference) has no envelope for the recovery key: its item is an old one")
            }
            summary.keyCount += 1
            if record.generation < mark.generation { mark.keyCount += 1 }
        case .address: holders.formUnion(try read(AddressRecord.self).owners.map(\.holder))
        case .p256:
            if let key = try read(NamedKeyRecord.self).key, key.enclave != .software {
                summary.lostNamedKeys.append(key.name)
            }
        default: try wallet.authentication.checkFormat(of: item)
        }
    }

    /// Damage is only noted here, since a rotation beside the backup can look like it until the end.
    @discardableResult
    private mutating func isSound(_ check: (inout BackupRun) throws -> Void) throws -> Bool {
        do {
            try check(&self)
            return true
        } catch let error as CofferError where error.code == .damaged {
            if summary.skipped.count < 100, !summary.skipped.contains(error) { summary.skipped.append(error) }
            return false
        }
    }
}

extension Manifest {
    fileprivate func holdsSameKeys(as other: Manifest) -> Bool {
        enclaveKeys.filter(\.isRecovery) == other.enclaveKeys.filter(\.isRecovery) && histories == other.histories
    }
}
