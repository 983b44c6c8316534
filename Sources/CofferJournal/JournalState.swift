import CofferEncoding

/// State that is folded from the entries, such as the totals of what was spent.
///
/// Every few hundred entries one holds all of the state as a checkpoint, and each entry points to the last checkpoint.
/// So the state at any entry follows from a short stretch of the chain, and no row outside that stretch can change it.
package protocol JournalState: Sendable {
    /// The last entry that the state includes.
    var head: JournalHead { get set }
    /// The members that a checkpoint's entry gets.
    var checkpoint: [JSON.Member] { get }
    /// About how many values a checkpoint holds. Large ones are written less often.
    var size: Int { get }

    /// Reads the members of a checkpoint's entry.
    init(checkpoint: JSONFields) throws

    /// Takes in the next entry. While it is being committed, the entry's content has only its annotations.
    mutating func apply(_ entry: JournalEntry) throws
}

extension JournalState {
    /// Moves on to a later entry, which points to `checkpoint`. After an error the state is as it was.
    package mutating func advance(to end: JournalHead, checkpoint: Int, in journal: CheckedJournal) throws {
        guard head != end else { return }
        var state = self
        if checkpoint > head.sequence {
            let entry = try journal.entry(at: checkpoint)
            state = try entry.read(Self.init(checkpoint:))
            state.head = entry.head
        }
        try journal.walk(after: state.head, to: end) { try state.apply($0) }
        state.head = end
        self = state
    }
}
