import CofferEncoding
import CofferRecords
import CofferStorage

/// What a writer must know of the last entry in order to append the next.
package struct JournalTip: Sendable {
    package internal(set) var head: JournalHead = .empty
    package internal(set) var clock: Int = 0
    var skew: Int = 0
    var generation: Int = 0
    var checkpoint: Int = 0
    var commitID: String = ""
    /// The row's bytes, so that it need not be checked again while it is the last.
    var data: [UInt8]?
    /// Remembers the search terms that this process has written for the last block, so that it need not repeat them.
    var indexer: SearchIndexer = SearchIndexer()
}

/// How far this process has followed the journal.
struct JournalPosition: Sendable {
    var tip: JournalTip = JournalTip()
    /// The folded state, or nil if this process has registered none. It is brought up to the tip only when it is
    /// needed, which for most commands is never.
    var state: FoldedStates?

    /// Moves the tip to `last`, which other writers have appended. Throws `damaged` unless the journal still holds the
    /// old tip and `pinned`, the last entry that any process of this machine has seen.
    mutating func advance(to last: JournalRow?, through pinned: JournalHead?, in journal: CheckedJournal) throws {
        let seen = tip.head
        let furthest = pinned.flatMap { $0.sequence > seen.sequence ? $0 : nil } ?? seen
        if furthest == seen, last?.sequence ?? 0 == seen.sequence, last?.data == tip.data { return }
        guard let last, last.sequence > seen.sequence, last.sequence >= furthest.sequence else {
            throw CofferError.journalCutShort(before: furthest)
        }
        let newest = try journal.entry(last)
        // Whoever archived an entry has checked the chain through it.
        func entry(at sequence: Int) throws -> JournalEntry? {
            try sequence == last.sequence ? newest : journal.entryUnlessArchived(at: sequence)
        }
        if seen != .empty { try entry(at: seen.sequence + 1)?.check(follows: seen) }
        guard try furthest == seen || entry(at: furthest.sequence)?.head ?? furthest == furthest else {
            throw CofferError.journalCutShort(before: furthest)
        }
        tip = JournalTip(
            head: newest.head, clock: newest.clock, skew: newest.skew, generation: newest.generation,
            checkpoint: newest.checkpoint, commitID: newest.commit.id, data: last.data)
    }

    mutating func advanceState(in journal: CheckedJournal) throws {
        try state?.advance(to: tip.head, checkpoint: tip.checkpoint, in: journal)
    }

    /// Keeps whichever tip and state are the newer.
    mutating func merge(_ other: JournalPosition) {
        if other.tip.head.sequence > tip.head.sequence { tip = other.tip }
        if other.state?.head.sequence ?? 0 > state?.head.sequence ?? 0 { state = other.state }
    }

    func state<State: JournalState>(as type: State.Type) -> State { (state ?? FoldedStates()).part(type) }
}

extension CofferError {
    static func journalCutShort(before seen: JournalHead) -> CofferError {
        CofferError(
            .damaged,
            "the journal no longer holds entry \(seen.sequence), which this machine has seen: it was cut short or changed",
            advice: "bring back the newest journal; if you rolled it back on purpose, \(.repin)")
    }

    static let emptyJournal: CofferError = .damaged("the journal is empty: it was cut short or replaced")
}
