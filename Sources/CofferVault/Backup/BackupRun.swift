import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem

/// One full backup: the wallet as its manifest had it at the start, however busy it is meanwhile.
struct BackupRun {
    let manifest: Manifest
    private(set) var summary: BackupSummary
    private(set) var lists: CopiedLists = CopiedLists()
    private let records: RecordStore
    private let catalog: KeyCatalog
    /// The keys that were written, each with the generation in which it was stored.
    private var held: [String: Int] = [:]

    /// The one change that a run cannot outlast, since it takes away the envelopes that the backup is to hold.
    static let recoveryKeyReplaced: CofferError = CofferError(
        .failed, "the recovery key was replaced while the backup was being written", hint: "try again when that is done"
    )

    init(records: RecordStore, catalog: KeyCatalog) throws {
        // A new generation draws the line: every key from before it is already stored, and so will be met.
        manifest = try records.edit { snapshot, edit in
            var manifest = snapshot.manifest
            try manifest.requireRecoveryKeyForBackup()
            try records.put(next: &manifest, in: &edit)
            return manifest
        }
        (self.records, self.catalog) = (records, catalog)
        summary = BackupSummary(walletID: manifest.walletID, itemCount: 1)
    }

    mutating func write(
        to file: File, part: Int? = nil, carrying carried: UnjournalledChange?, skippingDamage: Bool,
        progress: ProgressHandler?
    ) throws {
        var writer = try BackupWriter(
            .full, part: part, to: file, for: manifest, authentication: records.authentication)
        try writer.write([records.backupEntry(of: manifest, carrying: carried)])

        var amended = manifest
        for name in manifest.lists.keys.sorted() {
            let copied = Result {
                amended.lists[name] = try lists.copy(name, from: records) {
                    try writer.write([BackupEntry($0, of: .list)])
                    summary.itemCount += 1
                }
            }
            try noteDamage(of: copied)
        }

        let kinds = ItemKind.allCases.filter { $0 != .manifest && $0 != .list }
        let total = try kinds.reduce(summary.itemCount) { $0 + (try records.keychain.count(service: $1.service)) }
        for kind in kinds {
            try records.keychain.forEachPage(of: kind.service) { page in
                let entries = try take(page, of: kind).map { BackupEntry($0, of: kind) }
                try writer.write(entries)
                summary.itemCount += entries.count
                progress?(min(summary.itemCount, total), total)
            }
        }

        let latest = try records.snapshot().manifest
        guard manifest.recoveryKeyIDs.allSatisfy(latest.recoveryKeyIDs.contains) else { throw Self.recoveryKeyReplaced }
        // A key that was deleted before its turn came must not look lost to the restored wallet.
        let missed = latest.deletedKeys.filter {
            manifest.history(of: $0.name).has($0.version) && held["\($0.name)@\($0.version)"] == nil
        }
        for (name, version) in missed { amended.histories[name, default: KeyHistory()].deleted.insert(version) }
        if amended.content != manifest.content {
            try writer.write([records.backupEntry(of: amended, carrying: carried)])
            summary.itemCount += 1
        }
        if earlierKeyCount + missed.count < manifest.backup.keyCount {
            note(.damaged("the keychain has lost a key that the last backup holds"))
        }
        if !skippingDamage, let damage = summary.skipped.first {
            throw CofferError(
                .damaged, damage.message, advice: "\(.verify); to rescue all that is whole, \(.skipDamage)")
        }
        try writer.finish()
    }

    /// Tells the wallet which keys a backup holds now. Call it once the file is durable.
    func record(in journal: Journal, by principal: Principal) throws {
        try records.editManifest { latest in
            guard latest.recoveryKeyIDs == manifest.recoveryKeyIDs, manifest.generation > latest.backup.generation
            else {
                return
            }
            let gone = latest.deletedKeys.count { held["\($0.name)@\($0.version)"] ?? .max < manifest.generation }
            latest.backup = Manifest.BackupMark(generation: manifest.generation, keyCount: earlierKeyCount - gone)
        }
        try journal.append([JournalDraft(.walletBackup, by: principal, details: ["keys": .integer(summary.keyCount)])])
    }

    private var earlierKeyCount: Int { held.values.count { $0 < manifest.generation } }

    /// What checking one item has shown.
    private enum Checked: Sendable {
        case key(KeyRecord?)
        case address(holders: [Holder])
        case descriptor(key: String)
        case hardwareKey(name: String)
        case other
    }

    /// The items of a page that belong in the backup. Keys are taken before all that refers to them.
    private mutating func take(_ page: [Item], of kind: ItemKind) throws -> [Item] {
        let results = try Parallel.map(page) { [manifest, authentication = records.authentication] item in
            Result { try Self.check(item, of: kind, in: manifest, by: authentication) }
        }
        var (taken, strangers): ([Item], Set<Holder>) = ([], [])
        for (item, result) in zip(page, results) {
            switch try noteDamage(of: result) {
            case nil, .key(nil): continue
            case .key(let record?):
                held[record.account] = record.generation
                summary.keyCount += 1
            case .address(let holders):
                strangers.formUnion(holders.filter { held[String($0.text.prefix { $0 != "/" })] == nil })
            case .descriptor(let key):
                // One whose key was made too late for this backup would give addresses that the restored wallet cannot
                // spend from. One whose key is damaged or deleted is kept, since other signers may still need it.
                let isTooLate = { [manifest] in !manifest.deletedKeys.contains { "\($0.name)@\($0.version)" == key } }
                if held[key] == nil, summary.skipped.isEmpty, isTooLate() { continue }
            case .hardwareKey(let name): summary.lostNamedKeys.append(name)
            case .other: break
            }
            taken.append(item)
        }
        // Every key is in the index of addresses, so one whose item is gone is not left out in silence.
        for holder in strangers {
            try noteDamage(of: Result { try records.withSnapshot { try catalog.record(heldBy: holder, in: $0) } })
        }
        return taken
    }

    private static func check(
        _ item: Item, of kind: ItemKind, in manifest: Manifest, by authentication: AuthenticationKey
    )
        throws -> Checked
    {
        func read<Value: Record>(_: Value.Type) throws -> Value {
            try authentication.record(account: item.name.account, data: item.data)
        }
        switch kind {
        case .key:
            let record = try manifest.applied(to: read(KeyRecord.self))
            if let record, manifest.recoveryKeyIDs.contains(where: { record.envelope(for: $0) == nil }) {
                throw CofferError.damaged(
                    "the key \(record.key.reference) has no envelope for the recovery key: its item is an old one")
            }
            return .key(record)
        case .address: return .address(holders: try read(AddressRecord.self).owners.map(\.holder))
        case .descriptor where item.name.account.hasPrefix(DescriptorRecord.account(label: "")):
            return .descriptor(key: try read(DescriptorRecord.self).key)
        case .p256:
            guard let key = try read(NamedKeyRecord.self).key, key.enclave != .software else { return .other }
            return .hardwareKey(name: key.name)
        default:
            try authentication.checkFormat(of: item)
            return .other
        }
    }

    /// Damage is only noted here, since a new recovery key can look like it until the end.
    @discardableResult
    private mutating func noteDamage<Value>(of result: Result<Value, any Error>) throws -> Value? {
        do {
            return try result.get()
        } catch let error as CofferError where error.code == .damaged {
            note(error)
            return nil
        }
    }

    private mutating func note(_ damage: CofferError) {
        if summary.skipped.count < 100, !summary.skipped.contains(damage) { summary.skipped.append(damage) }
    }
}

extension RecordStore {
    /// The manifest as a backup holds it: without clients, so that an old backup cannot bring back a revoked one.
    func backupEntry(of manifest: Manifest, carrying carried: UnjournalledChange?) throws -> BackupEntry {
        var saved = manifest
        (saved.clients, saved.unjournalled, saved.carried) = ([], [], carried)
        saved.keychainKind = try directory.machine().keychain.kind
        return BackupEntry(try authentication.item(saved), of: .manifest)
    }
}

extension Manifest {
    fileprivate var deletedKeys: [(name: String, version: Int)] {
        histories.flatMap { name, history in history.deleted.union(history.deleting).map { (name, $0) } }
    }

    func requireRecoveryKeyForBackup() throws {
        guard recoveryKeyIDs.isEmpty else { return }
        throw CofferError(
            .refused, "the wallet has no recovery key, so nothing could open a backup",
            advice: "\(.makeRecoveryKey) first")
    }
}
