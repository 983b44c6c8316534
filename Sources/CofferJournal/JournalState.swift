import CofferEncoding

/// State that is computed by applying the journal's entries in order ("folding" them), such as the totals of what was
/// spent.
///
/// Every few hundred entries, one entry stores the whole state as a checkpoint, and every entry points to the last
/// checkpoint. So the state at any entry follows from a short run of the chain, and no row outside that run can change
/// it.
package protocol JournalState: Sendable {
    /// The last entry that the state includes.
    var head: JournalHead { get set }
    /// The members that a checkpoint's entry gets.
    var checkpoint: [JSON.Member] { get }
    /// About how many values a checkpoint holds. Large ones are written less often.
    var size: Int { get }

    /// Replaces the state with the one that a checkpoint's entry holds. The entry lacks this state's members if it was
    /// written by a version that did not have this kind of state.
    mutating func restore(from checkpoint: JSONFields) throws

    /// Applies the next entry. An entry that is still being committed has only its annotations as content.
    mutating func apply(_ entry: JournalEntry) throws
}

extension JournalState {
    /// Moves on to a later entry, which points to `checkpoint`. After an error the state is as it was.
    package mutating func advance(to end: JournalHead, checkpoint: Int, in journal: CheckedJournal) throws {
        guard head != end else { return }
        var state = self
        do {
            if checkpoint > head.sequence {
                let entry = try journal.entry(at: checkpoint)
                try entry.read { try state.restore(from: $0) }
                state.head = entry.head
            }
            try journal.walk(after: state.head, to: end) { try state.apply($0) }
        } catch let error as CofferError where error == .archivedMeanwhile {
            guard let archive = try journal.newestArchive(), archive.range.through.sequence <= end.sequence else {
                throw error
            }
            try archive.restore(&state)
            try journal.walk(after: state.head, to: end) { try state.apply($0) }
        }
        state.head = end
        self = state
    }
}

/// All the states that a process folds, which move together and share each checkpoint.
struct FoldedStates: JournalState {
    private(set) var parts: [any JournalState] = []

    var head: JournalHead = .empty {
        didSet { for index in parts.indices { parts[index].head = head } }
    }
    var checkpoint: [JSON.Member] { parts.flatMap(\.checkpoint) }
    var size: Int { parts.reduce(0) { $0 + $1.size } }

    mutating func add<State: JournalState>(_ empty: State) {
        guard !parts.contains(where: { $0 is State }) else { return }
        precondition(head == .empty, "a state must be added before the first entry is folded")
        parts.append(empty)
    }

    func part<State: JournalState>(_: State.Type) -> State {
        for case let part as State in parts { return part }
        preconditionFailure("the journal does not fold \(State.self)")
    }

    mutating func restore(from checkpoint: JSONFields) throws {
        for index in parts.indices { try parts[index].restore(from: checkpoint) }
    }

    mutating func apply(_ entry: JournalEntry) throws {
        for index in parts.indices { try parts[index].apply(entry) }
    }
}
