import CofferRecords
import CofferStorage
import CofferSystem

/// This process's view of the end of the journal. Reading and committing both move it, and only ever forward.
final class JournalFollower: Sendable {
    let clock: JournalClock = JournalClock()
    let pin: JournalPin
    let refusals: RefusalMeter = RefusalMeter()
    let position: Lock<JournalPosition> = Lock(JournalPosition())
    /// Whether a commit has failed since this process last appended an entry.
    let hasFailed: Lock<Bool> = Lock(false)

    private let store: any JournalStore
    private let records: RecordStore
    private let owed: OwedEntries

    init(store: any JournalStore, records: RecordStore) throws {
        (self.store, self.records, owed) = (store, records, OwedEntries(in: records))
        pin = try JournalPin(folder: records.directory.folder, authentication: records.authentication)
    }

    /// Where the journal stands now, and the time.
    func catchUp(withState: Bool) throws -> (position: JournalPosition, time: JournalTime) {
        // The last row is read after these two, or a commit in between would make the journal look cut short.
        var (current, pinned) = (position.withLock { $0 }, try pin.read())
        let reader = CheckedJournal(reader: store, authentication: records.authentication)
        try current.advance(to: store.last(), through: pinned?.head, in: reader)
        if withState { try current.advanceState(in: reader) }
        let time = try clock.read(after: current.tip, pinned: pinned?.anchor, serverTime: store.serverTime)
        remember(current, isPinned: current.tip.head == pinned?.head ?? .empty)
        return (current, time)
    }

    @Sendable func commit(_ requests: [AppendRequest]) throws -> [Result<Void, any Error>] {
        var results: [Result<Void, any Error>] = []
        var (reached, hasRows, settled) = (JournalPosition(), false, 0)
        let isBeginning = requests.contains { $0.beginning != nil }
        let room = Result { try records.requireRoomForClients() }
        do {
            try store.append { last, reader in
                let reader = CheckedJournal(reader: reader, authentication: records.authentication)
                var (start, pinned) = (position.withLock { $0 }, try pin.read())
                // A beginning need not reach the pinned entry, but it keeps the pinned clock.
                try start.advance(to: last, through: isBeginning ? nil : pinned?.head, in: reader)
                // The entries that this commit builds on must stay in the journal, whatever becomes of it.
                position.withLock { $0.merge(start) }
                let time = try clock.read(
                    after: start.tip, pinned: pinned?.anchor, serverTime: reader.reader.serverTime)
                let commit = JournalCommit(
                    at: start, time: time, generation: records.newestGeneration, reader: reader, records: records)
                try commit.fetch(requests.flatMap { $0.preconditions.flatMap(\.tags) })
                if !isBeginning { settled = try owed.stage(in: commit) }
                results = requests.map { request in
                    Result {
                        if request.drafts.first?.isClients == true { try room.get() }
                        try commit.decide(on: request, meter: refusals)
                    }
                }
                let batch = try commit.chain()
                (reached, hasRows) = (commit.position, !batch.rows.isEmpty)
                return batch
            }
        } catch {
            hasFailed.withLock { $0 = true }
            throw error
        }
        if hasRows { hasFailed.withLock { $0 = false } }
        owed.markSettled(through: settled)
        if isBeginning { try pin.reset(to: JournalPin.Value(head: reached.tip.head, anchor: clock.anchor)) }
        remember(reached, isPinned: reached.tip.head == .empty)
        return results
    }

    private func remember(_ reached: JournalPosition, isPinned: Bool) {
        position.withLock { $0.merge(reached) }
        // The entries are durable whatever comes of this, and the next commit tries again.
        if !isPinned { try? pin.advance(to: JournalPin.Value(head: reached.tip.head, anchor: clock.anchor)) }
    }
}
