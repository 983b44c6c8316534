#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

extension Wallet {
    /// Hands over the entries in order, each checked against the one before, in bounded memory.
    ///
    /// With `since`, only those from that time on. The older ones are not read, and so not checked.
    public func forEachJournalEntry(since: Date? = nil, _ body: (JournalEntry) throws -> Void) throws {
        let milliseconds = since.map { ($0.timeIntervalSince1970 * 1000).rounded() }
        try vault.journal.forEachEntry(
            from: milliseconds.map { Int(exactly: $0) ?? ($0 > 0 ? .max : .min) } ?? .min, body)
    }

    /// The end of the journal now. Save it somewhere that this machine cannot change.
    public func journalHead() throws -> JournalHead { try vault.journal.head() }

    /// Checks the whole chain, and that it still passes through a head that was saved. Returns its end.
    @discardableResult
    public func verifyJournal(through saved: JournalHead? = nil, progress: ProgressHandler? = nil) throws -> JournalHead
    {
        // A damaged last entry is left to the walk, which names the first fault.
        let total = progress == nil ? 0 : (try? journalHead().sequence) ?? 0
        let head = try vault.journal.verify(through: saved) {
            progress?($0.head.sequence, max($0.head.sequence, total))
        }
        try engine.limits.verifyWindows(under: vault.records.snapshot().manifest.policy)
        return head
    }
}
