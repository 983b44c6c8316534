import CofferEncoding
import CofferStorage

// The index is not authenticated, so a store could hide an entry from a search. Verifying the journal finds that.
extension CheckedJournal {
    /// Marks a journal in which the entries of format 1, which were written without search terms, have been indexed.
    static let reindexedTag: JournalTag = TagSpace.reindexed.tag([])

    /// The blocks whose entries are all stored and all indexed.
    func indexedBlocks(after start: JournalHead, through end: Int) throws -> Range<Int> {
        var first = start.sequence + 1
        let isIndexed = { (entry: JournalEntry) in entry.content["format"] != 1 }
        if first <= end, try !isIndexed(entry(at: first)), try !reader.holds([Self.reindexedTag]).contains(true) {
            first = try self.first(in: first..<end + 1, where: isIndexed)
        }
        let lowest = SearchTerm.block(of: first - 1) + 1
        return lowest..<max(lowest, SearchTerm.block(of: end))
    }
}

/// Takes entries in order, and finds the tags that the index should have for them and lacks.
struct SearchIndexAudit {
    private let journal: CheckedJournal
    private let report: (_ missing: [TaggedRow]) throws -> Void
    private var indexer: SearchIndexer = SearchIndexer()
    private var expected: [TaggedRow] = []

    init(of journal: CheckedJournal, report: @escaping (_ missing: [TaggedRow]) throws -> Void) {
        (self.journal, self.report) = (journal, report)
    }

    mutating func add(_ entry: JournalEntry) throws {
        indexer.add(SearchTerm.all(in: entry.content.memberList), at: entry.head.sequence, to: &expected)
        if expected.count >= 4096 { try finish() }
    }

    mutating func finish() throws {
        let missing = try zip(expected, journal.reader.holds(expected.map(\.tag))).filter { !$1 }.map(\.0)
        expected = []
        if !missing.isEmpty { try report(missing) }
    }
}

extension Journal {
    /// Adds what the search index lacks, and returns how many tags that was.
    package func reindex(progress: (JournalEntry) -> Void) throws -> Int {
        var (count, last) = (0, 0)
        var audit = SearchIndexAudit(of: reader) { [store] missing in
            count += missing.count
            try store.append { _, _ in JournalBatch(tags: missing) }
        }
        try forEachEntry { entry in
            try audit.add(entry)
            last = entry.head.sequence
            progress(entry)
        }
        try audit.finish()
        guard last > 0 else { throw CofferError.emptyJournal }
        try store.append { _, _ in JournalBatch(tags: [(CheckedJournal.reindexedTag, last)]) }
        return count
    }
}

extension CofferError {
    static func incompleteIndex(at sequence: Int) -> CofferError {
        CofferError(
            .damaged, "the journal's index was changed: a search would not find entry \(sequence)",
            advice: "find out what wrote to the store, and \(.reindexJournal)")
    }
}
