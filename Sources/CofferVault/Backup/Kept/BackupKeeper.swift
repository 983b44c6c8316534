import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Keeps a backup current in the folder that this machine's file names, if it names one.
///
/// A new key is written there before it is stored, so no address can be shown whose key the folder lacks. All else is
/// only noted as it changes, and follows within a second or at the end of the command. Signing never touches the folder.
package final class BackupKeeper: EditObserver {
    package typealias Carried = @Sendable (Manifest) throws -> UnjournalledChange?

    private struct State {
        var carried: Carried = { _ in nil }
        var hasChanges: Bool = false
        var hasThread: Bool = false
        var isServing: Bool = false
    }

    /// How far the last round of the background thread got, so that an idle wallet costs the folder one read a minute.
    private struct Round {
        var reached: [Int] = []
        var isStopped: Bool = false
    }

    /// Keys are written at once, and the manifest's generation shows when it or a list has changed.
    private static let unnoted: Set<String> = Set([ItemKind.key, .manifest, .list].map(\.service))

    private let records: RecordStore
    private let journal: Journal
    private let catalog: KeyCatalog
    private let state: Lock<State> = Lock(State())
    private let round: Lock<Round> = Lock(Round())

    init(records: RecordStore, journal: Journal, catalog: KeyCatalog) {
        (self.records, self.journal, self.catalog) = (records, journal, catalog)
        records.observer.withLock { $0.value = self }
    }

    /// `carried` gives the entries that a restored wallet's journal begins with.
    package func carry(_ carried: @escaping Carried) { state.withLock { $0.carried = carried } }

    /// Nil if this machine keeps none.
    func backup() throws -> KeptBackup? { try records.directory.load()?.backupFolder.flatMap(backup(in:)) }

    private func backup(in path: String) -> KeptBackup? {
        records.directory.folder.map {
            KeptBackup(
                folder: KeptFolder(path: path), walletFolder: $0, records: records, journal: journal, catalog: catalog,
                carried: state.withLock { $0.carried })
        }
    }

    /// Writes a full backup into the folder, and keeps it current from now on. With nil, it stops and removes nothing.
    package func keep(in path: String?, by principal: Principal, progress: ProgressHandler?) throws -> BackupSummary? {
        let (path, former) = try (path.map(Path.absolute), records.directory.machine().backupFolder)
        let entry = JournalDraft(.backupKeep, by: principal, details: ["folder": path.map(JSON.string) ?? .null])
        guard let path else {
            try? backup()?.catchUp(isLast: true)
            try records.directory.update { $0.backupFolder = nil }
            try journal.recordChange([entry])
            return nil
        }
        guard let backup = backup(in: path), try !Path.isInside(path, folder: backup.walletFolder) else {
            throw CofferError(
                .refused, "a backup inside the wallet's folder would be lost with it",
                hint: "name a folder on another disk")
        }
        if let file = try records.snapshot().manifest.recoveryFile(in: path) {
            throw RecoveryFile.besideBackup(file, hint: "move it offline, or name another folder")
        }
        try backup.claimFolder()
        // This comes first, so that a key which is made during the full backup is written to the folder too.
        try records.directory.update { $0.backupFolder = path }
        let summary: BackupSummary
        do {
            summary = try backup.renew(progress: progress)
        } catch {
            try? records.directory.update { $0.backupFolder = former }
            throw error
        }
        try journal.recordChange([entry])
        return summary
    }

    package func write(_ edit: RecordStore.Edit, by write: () throws -> Bool) throws -> Bool {
        guard let backup = try backup() else { return try write() }
        defer { follow() }
        guard !edit.addsKeys else { return try backup.addKeys(of: edit, before: write) }
        // The first note outlasts a power cut, and the second a round that took the first before the write was done.
        // A note that cannot be written must not stop a signature or a revocation.
        let names = edit.changes.map(\.name).filter { !Self.unnoted.contains($0.service) }
        try? backup.changedItems.add(names, durably: true)
        defer { try? backup.changedItems.add(names) }
        return try write()
    }

    // MARK: Following in the background

    /// Follows a service, whose clients spend under limits without changing any item.
    package func followService() {
        state.withLock { $0.isServing = true }
        follow()
    }

    /// Starts the thread that brings the folder up to date every second. A round that fails is tried again.
    private func follow() {
        state.withLock { state in
            state.hasChanges = true
            guard !state.hasThread else { return }
            let thread = try? startThread(named: "coffer.backup") { [weak self] in
                repeat { sleep(1) } while self?.runRound() == true
            }
            state.hasThread = thread != nil
        }
    }

    /// Ends the thread, and writes what is still to be written if this process has changed anything.
    package func finish() throws {
        round.withLock { $0.isStopped = true }
        let (hasChanges, isServing) = state.withLock { ($0.hasChanges, $0.isServing) }
        if hasChanges { try backup()?.catchUp(isLast: isServing) }
    }

    private func runRound() -> Bool {
        round.withLock { round in
            guard !round.isStopped else { return false }
            guard let backup = try? backup(), let position = try? backup.walletPosition() else { return true }
            let reached = [
                position.generation, position.sequence, WallClock.milliseconds / KeptBackup.spendingInterval,
            ]
            guard reached != round.reached || !backup.changedItems.isEmpty else { return true }
            if (try? backup.catchUp()) != nil { round.reached = reached }
            return true
        }
    }
}
