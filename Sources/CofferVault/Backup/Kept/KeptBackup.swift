import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem

/// The work on one kept folder.
///
/// Two locks in the wallet's folder order this machine's processes. The head's lock is held briefly, for one file. The
/// follower's is held while catching up, which can take as long as a full backup; keys can be made meanwhile.
struct KeptBackup {
    let folder: KeptFolder
    let walletFolder: String
    let records: RecordStore
    let journal: Journal
    let catalog: KeyCatalog
    let carried: BackupKeeper.Carried

    /// How often, in milliseconds, what the limits have counted is written again while requests are being signed.
    static let spendingInterval: Int = 60_000

    var changedItems: ChangedItems { ChangedItems(in: walletFolder) }

    /// Makes the folder this machine's. What another machine, or an earlier life of the wallet, left there stays.
    func claimFolder() throws {
        let snapshot = try records.snapshot()
        try snapshot.manifest.requireRecoveryKeyForBackup()
        try Path.makeFolder(folder.path)
        try lockingHead {
            let found = try folder.head(openedBy: records.authentication)
            if let found, let keeper = snapshot.manifest.machine(thatHad: found.keeper),
                keeper.id != snapshot.enclaveKeyID
            {
                throw CofferError(
                    .exists,
                    "the machine with the enclave key \(keeper.id) keeps its backup in \(Path.quoted(folder.path))",
                    hint: "give each machine a folder of its own")
            }
            var head = KeptFolder.Head(keeper: snapshot.enclaveKeyID)
            head.full = try folder.numbers(of: .full).last ?? 0
            head.nextChange = try max(found?.nextChange ?? 1, (folder.numbers(of: .changes).last ?? 0) + 1)
            (head.oldestFull, head.oldestChange) = (head.full + 1, head.nextChange)
            try folder.write(head, sealedBy: records.authentication)
        }
    }

    /// Writes an edit's keys to the folder, and then has `write` store them. False means that the edit must be planned again.
    func addKeys(of edit: RecordStore.Edit, before write: () throws -> Bool) throws -> Bool {
        let isWritten: Bool? = try lockingHead {
            let manifest = try records.snapshot().manifest
            // A key that is bound to lose its race must not stand after the winner in the folder, and so replace it.
            guard try records.keychain.read(edit.expectations.map(\.name)) == edit.expectations.map(\.data) else {
                return false
            }
            let isCurrent = try refusingKey {
                var head = try ownHead()
                guard head.opens(with: manifest) else { return false }
                // The manifest grows with the wallet, and a restore can tell a new version from the key itself.
                let entries = edit.changes.compactMap { change -> BackupEntry? in
                    guard case .put(let item) = change, item.name != Manifest.name else { return nil }
                    return ItemKind(service: item.name.service).map { BackupEntry(item, of: $0) }
                }
                try append(entries, for: manifest, to: &head)
                return true
            }
            return isCurrent ? try write() : nil
        }
        if isWritten == nil { try refusingKey { try catchUp() } }
        return isWritten ?? false
    }

    /// Writes all that has changed since the last time, or a full backup if that is due. What the limits have counted
    /// waits for its interval, unless this is the last time.
    func catchUp(isLast: Bool = false) throws {
        try asFollower {
            let (head, position) = try (ownHead(), walletPosition())
            // A full backup's cost is spread over as many changes as a quarter of its keys.
            let isLong = head.nextChange - head.firstChange > max(1000, head.keyCount / 4)
            guard head.opens(with: position.manifest), !isLong, let foreign = try itemsChangedElsewhere(since: head),
                case let noted = try changedItems.read(), let names = noted.names?.union(foreign)
            else {
                _ = try writeFullBackup(progress: nil)
                return
            }
            var (entries, lists, manifest) = (try entries(named: names), head.lists, position.manifest)
            let now = WallClock.milliseconds
            let hasSpent = !manifest.policy.windows.isEmpty && position.sequence != head.spentThrough
            let isSpendingDue = isLast || abs(now - head.spentAt) >= Self.spendingInterval
            let writesManifest = position.generation > head.generation || hasSpent && isSpendingDue
            if writesManifest {
                entries += try lists.copyAll(of: &manifest, from: records)
                entries.append(try records.backupEntry(of: manifest, carrying: carried(manifest)))
            }
            guard !entries.isEmpty || isShared && position.sequence - head.sequence > 10_000 else {
                return try changedItems.remove(noted)
            }
            try lockingHead {
                var head = try ownHead()
                (head.generation, head.sequence, head.lists) = (position.generation, position.sequence, lists)
                if writesManifest { (head.spentThrough, head.spentAt) = (position.sequence, now) }
                try append(entries, for: position.manifest, to: &head)
            }
            try changedItems.remove(noted)
        }
    }

    /// Writes a full backup now.
    func renew(progress: ProgressHandler?) throws -> BackupSummary {
        try asFollower { try writeFullBackup(progress: progress) }
    }

    /// How many keys the folder lacks, which can only be those that another machine has just made. It writes nothing.
    func lackingKeyCount() throws -> Int {
        let head = try ownHead()
        guard head.opens(with: try records.snapshot().manifest) else {
            throw CofferError(
                .failed, "\(Path.quoted(folder.path)) holds no full backup for the present recovery key",
                advice: "\(.keepBackup) again")
        }
        var count = 0
        try forEachSharedEntry(of: JournalAction.makingKeys, after: head.sequence) { _ in count += 1 }
        return count
    }

    /// Only a shared wallet cannot be followed without its journal. Any other's position is then given as 0.
    func walletPosition() throws -> (manifest: Manifest, generation: Int, sequence: Int) {
        let sequence = try isShared ? journal.head().sequence : (try? journal.head().sequence) ?? 0
        let manifest = try records.snapshot().manifest
        return (manifest, manifest.generation, sequence)
    }

    // MARK: Full backups

    private func writeFullBackup(progress: ProgressHandler?) throws -> BackupSummary {
        let (noted, sequence, began) = try (changedItems.read(), walletPosition().sequence, WallClock.milliseconds)
        // Under the lock no key is half way: each is either stored already, or will be in a change from `part` on.
        var (run, before, part) = try lockingHead {
            let head = try ownHead()
            let part = try folder.freeNumber(for: .changes, from: head.nextChange)
            return (try BackupRun(records: records, catalog: catalog), head, part)
        }
        let number = try folder.freeNumber(for: .full, from: before.full + 1)
        try AtomicFile.create(folder.file(.full, number)) {
            try run.write(
                to: $0, part: part, carrying: carried(run.manifest), skippingDamage: false, progress: progress)
        }
        var summary = run.summary
        do {
            try run.record(in: journal, by: .operator)
        } catch {
            summary.recordingFailure = CofferError(error)
        }
        if (try? mayHaveDroppedKeys(since: before.began)) != false {
            (before.oldestFull, before.oldestChange) = (number, part)
        }
        try lockingHead {
            var head = try ownHead()
            (head.full, head.firstChange, head.nextChange) = (number, part, max(part, head.nextChange))
            (head.oldestFull, head.oldestChange) = (number, part)
            (head.recoveryKeys, head.began, head.keyCount) = (run.manifest.recoveryKeyIDs, began, summary.keyCount)
            (head.generation, head.sequence, head.lists) = (run.manifest.generation, sequence, run.lists)
            (head.spentThrough, head.spentAt) = (sequence, began)
            try folder.write(head, sealedBy: records.authentication)
        }
        try changedItems.remove(noted)
        for old in before.oldestFull..<number { try Path.remove(folder.file(.full, old)) }
        for old in before.oldestChange..<part { try Path.remove(folder.file(.changes, old)) }
        return summary
    }

    /// Whether the earlier files may hold a key that the wallet, and so the new full backup, no longer has.
    private func mayHaveDroppedKeys(since time: Int) throws -> Bool {
        try [
            JournalAction.keyDelete, .p256Delete, .storedDelete, .walletRepin, .journalRepin, .journalRestart,
            .journalArchive,
        ]
        .contains { action in
            var (query, isFound) = (JournalQuery(), false)
            (query.action, query.since) = (action.name, time)
            try journal.forEachEntry(matching: query, atMost: 1) { _ in isFound = true }
            return isFound
        }
    }

    // MARK: Changes

    private func append(_ entries: [BackupEntry], for manifest: Manifest, to head: inout KeptFolder.Head) throws {
        head.nextChange = try folder.freeNumber(for: .changes, from: head.nextChange)
        if !entries.isEmpty {
            try AtomicFile.create(folder.file(.changes, head.nextChange)) { [part = head.nextChange] file in
                var writer = try BackupWriter(
                    .changes, part: part, to: file, for: manifest, authentication: records.authentication)
                try writer.write(entries)
                try writer.finish()
            }
            head.nextChange += 1
        }
        try folder.write(head, sealedBy: records.authentication)
    }

    /// An item that fails its check stops this, so that it never replaces a good one in the backup.
    private func entries(named names: Set<ItemName>) throws -> [BackupEntry] {
        let names = Array(names)
        return try zip(names, records.keychain.read(names)).compactMap { name, data in
            guard let kind = ItemKind(service: name.service) else { return nil }
            guard let data else { return BackupEntry(removing: name, of: kind) }
            try records.authentication.check(data, named: name)
            return BackupEntry(Item(name: name, label: "Coffer \(kind.rawValue)", data: data), of: kind)
        }
    }

    // MARK: Locks

    private func ownHead() throws -> KeptFolder.Head {
        guard let head = try folder.head(openedBy: records.authentication) else {
            throw CofferError(
                .failed, "the folder \(Path.quoted(folder.path)) is away, or was emptied",
                advice: "bring it back, or \(.keepBackup)")
        }
        let snapshot = try records.snapshot()
        let own = snapshot.manifest.enclaveKey(snapshot.enclaveKeyID)
        guard head.keeper == own?.id || own?.former.contains(head.keeper) == true else {
            throw CofferError(
                .failed, "another machine has taken over the folder \(Path.quoted(folder.path))",
                advice: "\(.keepBackup) with another")
        }
        return head
    }

    private func lockingHead<Value>(_ body: () throws -> Value) throws -> Value {
        let stuck = CofferError(
            .failed, "a write to \(Path.quoted(folder.path)), where the backup is kept, has not ended",
            hint: "check that folder's disk or server")
        return try FileLock.holding(
            Path.join(walletFolder, "backup-head.lock"), by: Deadline(after: .seconds(30)), orThrow: stuck, body)
    }

    private func asFollower<Value>(_ body: () throws -> Value) throws -> Value {
        try FileLock.holding(Path.join(walletFolder, "backup.lock"), body)
    }

    /// Whatever is wrong with the folder is a failure of the machine, and says nothing about the key that was asked for.
    private func refusingKey<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let error as CofferError {
            throw CofferError(
                .failed, "no key was made, since its backup cannot be kept: \(error.message)", advice: error.advice)
        }
    }
}

extension KeptFolder.Head {
    /// Changes count only after a full backup that the same recovery keys open.
    fileprivate func opens(with manifest: Manifest) -> Bool {
        !recoveryKeys.isEmpty && recoveryKeys == manifest.recoveryKeyIDs
    }
}

extension Manifest {
    fileprivate func machine(thatHad id: String) -> EnclaveKeyEntry? {
        enclaveKeys.first { $0.isActive && ($0.id == id || $0.former.contains(id)) }
    }
}
