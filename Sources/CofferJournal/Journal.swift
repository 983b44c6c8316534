import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// A wallet's journal: a chain of entries under MACs, in a store that is trusted with nothing.
package final class Journal: Sendable {
    /// Reads entries, each checked in its own place.
    package let reader: CheckedJournal

    let records: RecordStore
    let store: any JournalStore
    /// The states that are folded, as they are before the first entry.
    let emptyState: Lock<FoldedStates> = Lock(FoldedStates())
    private let follower: JournalFollower
    private let writer: JournalWriter

    package init(store: any JournalStore, records: RecordStore) throws {
        (self.store, self.records) = (store, records)
        reader = CheckedJournal(reader: store, authentication: records.authentication)
        follower = try JournalFollower(store: store, records: records)
        writer = JournalWriter(commit: follower.commit)
    }

    // MARK: Appending

    /// Returns once the entries are durable, or throws what a precondition or the store threw.
    package func append(_ request: AppendRequest) throws { try writer.append(request) }

    /// Returns at once. `completion` runs on the thread that commits, so it must not wait for anything.
    package func append(_ request: AppendRequest, completion: @escaping @Sendable (Result<Void, any Error>) -> Void) {
        writer.append(request, completion: completion)
    }

    package func append(_ drafts: [JournalDraft]) throws {
        if !drafts.isEmpty { try append(AppendRequest(drafts)) }
    }

    /// Whoever appends the entry of a refusal must have it admitted here first.
    package var refusals: RefusalMeter { follower.refusals }

    /// Limits the rate at which refusals are recorded, until `refusals` is stopped.
    package func meterRefusals() throws { try refusals.start { [self] in try append($0) } }

    /// Writes the first entries of a new journal. With `time`, the journal's clock starts that far in the past.
    package func begin(with drafts: [JournalDraft], generation: Int = 0, asOf time: Int = .max) throws {
        var request = AppendRequest(drafts)
        request.beginning = (time, generation)
        try append(request)
    }

    /// Takes the writers' lock as a request would, and throws what a request would meet.
    package func checkWritable() throws {
        records.reserve.refill()
        try records.requireRoomForClients()
        // An empty commit needs no room on the disk. So after a failure, only a real entry shows that all is well.
        let hasFailed = follower.hasFailed.withLock { $0 }
        try append(AppendRequest(hasFailed ? [JournalDraft(.journalCheck, by: .operator)] : []))
    }

    // MARK: Time and state

    package var clock: JournalClock { follower.clock }

    package func time() throws -> JournalTime { try follower.catchUp(withState: false).time }

    /// The last entry, once it is known to stand on all that this machine has seen.
    func checkedTip() throws -> JournalTip { try follower.catchUp(withState: false).position.tip }

    /// Has the journal fold its entries into a state that starts as `empty`, and keep checkpoints of it.
    ///
    /// Every process that folds any state must fold the same ones, since a checkpoint holds only its writer's.
    package func fold(into empty: some JournalState) {
        emptyState.withLock { $0.add(empty) }
        follower.position.withLock { position in
            position.state = position.state ?? FoldedStates()
            position.state?.add(empty)
        }
    }

    /// The state after all that any machine has committed.
    package func currentState<State: JournalState>(as type: State.Type) throws -> (
        state: State, tip: JournalTip, time: JournalTime
    ) {
        let (position, time) = try follower.catchUp(withState: true)
        return (position.state(as: type), position.tip, time)
    }

    /// The state when this process last looked. It reads nothing.
    package func lastState<State: JournalState>(as type: State.Type) -> State {
        follower.position.withLock { $0 }.state(as: type)
    }

    // MARK: Reading

    /// The end of the journal now.
    package func head() throws -> JournalHead {
        writeOwedEntriesIfAny()
        return try reader.last()?.head ?? .empty
    }

    /// Hands over the entries from a time on, in milliseconds since 1970, in order and each checked against the one
    /// before. Older ones are not read.
    package func forEachEntry(from time: Int = .min, _ body: (JournalEntry) throws -> Void) throws {
        var query = JournalQuery()
        query.since = time
        try forEachEntry(matching: query, body)
    }

    /// Checks the whole chain, and that it passes through the last entry that this machine has seen and through a head
    /// that was saved. Hands over each entry, and returns the end. Of a head that was archived, only its file can tell.
    package func verify(through saved: JournalHead? = nil, _ body: (JournalEntry) throws -> Void) throws -> JournalHead
    {
        var (pinned, saved) = (try follower.pin.read()?.head, saved == .empty ? nil : saved)
        var head = JournalHead.empty
        writeOwedEntriesIfAny()
        let archive = try reader.newestArchive()
        let start = archive?.range.through ?? .empty
        if pinned == start || pinned?.sequence ?? 0 < start.sequence { pinned = nil }
        if saved == start || saved?.sequence ?? 0 < start.sequence { saved = nil }
        var awaited = archive?.entry.head
        // A damaged last entry is left to the walk, which names the first fault.
        let indexed = (try? reader.indexedBlocks(after: start, through: store.last()?.sequence ?? 0)) ?? 0..<0
        var audit = SearchIndexAudit(of: reader) { throw CofferError.incompleteIndex(at: $0[0].sequence) }
        try reader.walk(after: start) { entry in
            if indexed.contains(SearchTerm.block(of: entry.head.sequence)) { try audit.add(entry) }
            head = entry.head
            if head == pinned { pinned = nil }
            if head == saved { saved = nil }
            if head == awaited { awaited = nil }
            try body(entry)
        }
        guard saved == nil else {
            let length = head.sequence.counted("entry", "entries")
            throw CofferError.damaged(
                "the journal, of \(length), does not hold the saved head: it was cut short or replaced")
        }
        // Every wallet's journal begins with its making.
        guard head != .empty else { throw CofferError.emptyJournal }
        if let pinned { throw CofferError.journalCutShort(before: pinned) }
        if let awaited { throw CofferError.damaged("journal entry \(awaited.sequence) is not part of the chain") }
        try audit.finish()
        follower.pin.see(head)
        return head
    }

    // MARK: Setting things right

    /// Accepts a journal that was rolled back on purpose, and records that. Limits forget what was cut off.
    package func acceptRollback(by principal: Principal) throws {
        let pinned = try follower.pin.read()
        let found = try reader.last()?.head ?? .empty
        let details: JSON = [
            "found": .string(found.description), "pinned": .string((pinned?.head ?? found).description),
        ]
        // The pin moves only once the entry is durable, so no rollback is accepted without its record.
        try begin(with: [JournalDraft(.journalRepin, by: principal, details: details).markingLoss()])
    }

    /// Records that the system's clock shows the true time now. No limit reopens, and no token's grace changes.
    package func setClockRight(by principal: Principal) throws {
        try append(AppendRequest([JournalDraft(.journalClock, by: principal)], preconditions: [ClockCorrection()]))
    }

    private struct ClockCorrection: AppendPrecondition {
        let tags: [JournalTag] = []

        func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) {
            let skew = commit.time.clock - commit.time.wall
            drafts[0].annotations.append(JSON.Member("aheadSeconds", .integer((skew - commit.time.skew) / 1000)))
            commit.time.skew = skew
        }
    }
}
