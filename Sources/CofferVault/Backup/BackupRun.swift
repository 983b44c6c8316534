import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// One attempt at a backup, which stands only if no key was rotated or deleted meanwhile.
struct BackupRun {
    let manifest: Manifest
    private(set) var summary: BackupSummary
    private(set) var mark: Manifest.BackupMark
    private let vault: Vault
    private let skipsDamage: Bool

    static let changedMeanwhile: CofferError = CofferError(
        .failed, "keys or address lists were changed while the backup was being written",
        hint: "try again when that is done")

    init(of vault: Vault, skippingDamage: Bool) throws {
        // A new generation draws the line: every key from before it is already stored, and so will be met.
        manifest = try vault.records.edit { snapshot, edit in
            var manifest = snapshot.manifest
            try vault.records.put(next: &manifest, in: &edit)
            return manifest
        }
        (self.vault, skipsDamage) = (vault, skippingDamage)
        summary = BackupSummary(walletID: vault.id, itemCount: 1)
        mark = Manifest.BackupMark(generation: manifest.generation)
    }

    mutating func write(to file: File, carrying carried: UnjournalledChange?, progress: ProgressHandler?) throws {
        var writer = BackupWriter(file: file, authentication: vault.records.authentication)
        var saved = manifest
        (saved.clients, saved.unjournalled, saved.carried) = ([], [], carried)
        (saved.users, saved.quorum) = ([], 0)
        saved.keychainKind = try vault.records.directory.machine().keychain.kind
        try writer.write([vault.records.authentication.item(saved)], of: .manifest)

        let kinds = ItemKind.allCases.filter { $0 != .manifest }
        let total = try kinds.reduce(1) { $0 + (try vault.records.keychain.count(service: $1.service)) }
        for kind in kinds {
            try vault.records.keychain.forEachPage(of: kind.service) { page in
                var holders: Set<Holder> = []
                let whole = try page.filter { item in try isSound { try $0.take(item, of: kind, holders: &holders) } }
                // Every key is in the index of addresses, so one whose item is gone is not left out in silence.
                for holder in holders {
                    try isSound { run in
                        try run.vault.records.withSnapshot { _ = try run.vault.catalog.record(heldBy: holder, in: $0) }
                    }
                }
                try writer.write(whole, of: kind)
                summary.itemCount += whole.count
                progress?(min(summary.itemCount, total), total)
            }
            if kind == .list { try checkLists() }
        }
        guard try vault.records.snapshot().manifest.holdsSameKeys(as: manifest) else { throw Self.changedMeanwhile }
        try isSound { run in
            guard run.mark.keyCount < run.manifest.backup.keyCount else { return }
            throw CofferError.damaged("the keychain has lost a key that the last backup holds")
        }
        if !skipsDamage, let damage = summary.skipped.first {
            throw CofferError(
                .damaged, damage.message, advice: "\(.verify); to rescue all that is whole, \(.skipDamage)")
        }
        try writer.finish()
    }

    /// A change of a list removes items that the saved manifest names. Lists are written first, to leave little time for that.
    private mutating func checkLists() throws {
        guard try vault.records.snapshot().manifest.lists == manifest.lists else { throw Self.changedMeanwhile }
        for name in manifest.lists.keys.sorted() {
            try isSound { run in
                try run.vault.records.withSnapshot {
                    try AddressLists(in: run.vault.records).verify(name, in: $0.manifest)
                }
            }
        }
    }

    /// Checks an item, and counts it.
    private mutating func take(_ item: Item, of kind: ItemKind, holders: inout Set<Holder>) throws {
        func read<Value: Record>(_: Value.Type) throws -> Value {
            try vault.records.authentication.record(account: item.name.account, data: item.data)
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
        default: try vault.records.authentication.checkFormat(of: item)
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
    func holdsSameKeys(as other: Manifest) -> Bool {
        enclaveKeys.filter(\.isRecovery) == other.enclaveKeys.filter(\.isRecovery) && histories == other.histories
    }
}
