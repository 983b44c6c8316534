import CofferEncoding
import CofferRecords
import CofferStorage

/// One commit, made under the journal's lock: it decides on each request in turn, and then chains their entries.
///
/// Preconditions see the journal through it, as it will be once the requests before theirs are durable.
package final class JournalCommit {
    /// The fewest entries between checkpoints, which bounds what a process reads to learn the state.
    static let checkpointInterval: Int = 256

    /// The time of all the commit's entries.
    package internal(set) var time: JournalTime
    /// Reads the entries of earlier commits.
    package let reader: CheckedJournal

    private(set) var position: JournalPosition
    private let records: RecordStore
    private let id: String = UInt64.random(in: .min ... .max).bigEndianBytes.hex
    private var generation: Int
    private var manifest: Snapshot?
    private var staged: [JournalDraft] = []
    /// The state with the staged entries; nil until something needs it.
    private var stagedState: FoldedStates?
    private var storedByTag: [JournalTag: JournalEntry?] = [:]
    private var stagedByTag: [JournalTag: Int] = [:]
    private var provenCommits: Set<String> = []

    init(at position: JournalPosition, time: JournalTime, generation: Int, reader: CheckedJournal, records: RecordStore)
    {
        (self.position, self.time, self.reader, self.records) = (position, time, reader, records)
        self.generation = max(generation, position.tip.generation)
    }

    // MARK: What preconditions see

    /// The last entry of the commits before this one.
    package var tip: JournalTip { position.tip }

    /// The sequence number that the request's first entry will have.
    package var nextSequence: Int { tip.head.sequence + staged.count + 1 }

    /// The manifest, read once in this commit. So a request that is judged by it has met every change that any
    /// machine had made when the commit began, however long the request has waited.
    package func snapshot() throws -> Snapshot {
        let snapshot = try manifest ?? records.snapshot(noOlderThan: generation)
        (manifest, generation) = (snapshot, snapshot.manifest.generation)
        return snapshot
    }

    /// The state as the earlier commits left it, and with the entries of this one so far.
    package func state<State: JournalState>(as type: State.Type) throws -> (committed: State, staged: State) {
        try loadState()
        return (position.state(as: type), JournalPosition(state: stagedState).state(as: type))
    }

    /// The newest entry with a tag, as far as the store tells: it could hide that entry, or offer an older one.
    ///
    /// An entry of this commit has no MAC in its head yet.
    package func newestEntry(tagged tag: JournalTag) throws -> JournalEntry? {
        guard let entry = try unprovenEntry(tagged: tag) else { return nil }
        if stagedByTag[tag] == nil, !provenCommits.contains(entry.commit.id) {
            try reader.checkCommitted(entry, before: tip)
            provenCommits.insert(entry.commit.id)
        }
        return entry
    }

    /// As `newestEntry`, but the store could also offer an entry of a commit that failed. That saves reading two more
    /// entries, and suits a caller to whom such an entry does no more harm than a hidden one.
    package func unprovenEntry(tagged tag: JournalTag) throws -> JournalEntry? {
        if let index = stagedByTag[tag] {
            let previous = JournalHead(sequence: tip.head.sequence + index, mac: "")
            let bytes = content(of: staged[index], after: previous, checkpoint: 0, end: 0)
            return try JournalEntry(JSONField(bytes.withUnsafeBytes { try JSON(utf8: $0) }).object(), mac: "")
        }
        try fetch([tag])
        return storedByTag[tag] ?? nil
    }

    // MARK: The writer's side

    func fetch(_ tags: [JournalTag]) throws {
        let missing = tags.filter { storedByTag[$0] == nil }
        for (tag, entry) in try zip(missing, reader.entries(tagged: missing)) { storedByTag[tag] = .some(entry) }
    }

    /// Stages the request's entries, or throws. A refusal's own entry is staged in their place.
    func decide(on request: AppendRequest, meter: RefusalMeter? = nil) throws {
        guard request.beginning != nil || tip.head != .empty else { throw CofferError.emptyJournal }
        if let beginning = request.beginning {
            time.clock = max(tip.clock, min(time.clock, beginning.time))
            generation = max(generation, beginning.generation)
        }
        var drafts = request.drafts
        do {
            for precondition in request.preconditions { try precondition.check(&drafts, in: self) }
        } catch let refusal as JournalledRefusal {
            try meter?.admit(refusal)
            try stage([refusal.entry])
            throw refusal.error
        }
        try stage(drafts)
    }

    /// The rows to append. Afterwards `position` is where the journal will stand once they are durable.
    func chain() throws -> JournalBatch {
        guard let last = staged.indices.last else { return JournalBatch() }
        let end = nextSequence - 1
        let isCheckpointDue = end - tip.checkpoint >= max(Self.checkpointInterval, position.state?.size ?? 0)
        // A damaged stretch stops the requests that need the state. It must not stop the operator too.
        if isCheckpointDue || position.state?.head == tip.head { try? loadState() }
        var batch = JournalBatch()
        var tip = tip
        (tip.generation, tip.clock, tip.skew, tip.commitID) = (generation, time.clock, time.skew, id)
        for (index, var draft) in staged.enumerated() {
            if index == last, isCheckpointDue, let stagedState {
                draft.annotations += stagedState.checkpoint
                tip.checkpoint = end
            }
            let content = content(of: draft, after: tip.head, checkpoint: tip.checkpoint, end: end)[...]
            let mac = try reader.authentication.mac(content, context: JournalEntry.context)
            tip.head = JournalHead(sequence: tip.head.sequence + 1, mac: mac)
            batch.rows.append(
                JournalRow(sequence: tip.head.sequence, data: AuthenticatedDocument.data(mac: mac, content: content)))
            for tag in draft.tags { batch.tags.append((tag, tip.head.sequence)) }
            let terms = draft.searchTerms + SearchTerm.all(in: draft.annotations)
            tip.indexer.add(terms, at: tip.head.sequence, to: &batch.tags)
        }
        tip.data = batch.rows.last?.data
        stagedState?.head = tip.head
        position = JournalPosition(tip: tip, state: stagedState ?? position.state)
        return batch
    }

    private func loadState() throws {
        guard stagedState == nil, position.state != nil else { return }
        try position.advanceState(in: reader)
        stagedState = position.state
        for index in staged.indices { try fold(staged[index], at: tip.head.sequence + index + 1) }
    }

    private func stage(_ drafts: [JournalDraft]) throws {
        for draft in drafts {
            try fold(draft, at: nextSequence)
            for tag in draft.tags { stagedByTag[tag] = staged.count }
            staged.append(draft)
        }
    }

    private func fold(_ draft: JournalDraft, at sequence: Int) throws {
        guard !draft.annotations.isEmpty || draft.outcome != .done else { return }
        try stagedState?.apply(JournalEntry(staging: draft, at: sequence, generation: generation, time: time))
    }

    private func content(of draft: JournalDraft, after previous: JournalHead, checkpoint: Int, end: Int) -> [UInt8] {
        var place: [JSON.Member] = [
            .init("sequence", .integer(previous.sequence + 1)), .init("previous", .string(previous.mac)),
            .init("generation", .integer(generation)), .init("time", .integer(time.wall)),
            .init("clock", .integer(time.clock)), .init("checkpoint", .integer(checkpoint)),
            .init("commit", .string(id)), .init("commitEnd", .integer(end)),
        ]
        if time.skew != 0 { place.append(.init("skew", .integer(time.skew))) }
        // The three runs of members are joined by writing a comma over the brace between them.
        var content = StoredFormat.stamp(.object(place)).bytes
        content[content.count - 1] = UInt8(ascii: ",")
        content += draft.members
        guard !draft.annotations.isEmpty else { return content + "}".utf8 }
        let opening = content.count
        JSON.object(draft.annotations).write(to: &content)
        content[opening] = UInt8(ascii: ",")
        return content
    }
}
