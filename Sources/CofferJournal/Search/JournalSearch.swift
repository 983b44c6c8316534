import CofferEncoding
import CofferStorage

/// A search in progress. It narrows the range of entries by time, and then reads only the blocks of entries that the
/// index lists for the query's terms.
struct JournalSearch {
    private let query: JournalQuery
    private let journal: CheckedJournal
    private let terms: [SearchTerm]
    private let start: JournalHead
    /// The blocks that the index covers. A block outside this range is always read.
    private let indexed: Range<Int>
    /// The sequence numbers that have not been looked at yet.
    private(set) var remaining: Range<Int>
    /// About how many rows have been read.
    private(set) var cost: Int = 0

    init(_ query: JournalQuery, in journal: CheckedJournal) throws {
        let (start, last) = try (journal.start(), journal.last())
        let end = max(start.sequence, last?.head.sequence ?? 0)
        (self.query, self.journal, self.start) = (query, journal, start)
        terms = query.conditions.map { SearchTerm($0.field, $0.text) }
        indexed = terms.isEmpty ? 0..<0 : try journal.indexedBlocks(after: start, through: end)

        var range = start.sequence + 1..<end + 1
        if let cursor = query.cursor {
            range = range.clamped(to: query.order == .oldest ? cursor + 1..<Int.max : 0..<cursor)
        }
        if query.since > .min {
            range = try journal.first(in: range) { $0.latestTime >= query.since }..<range.upperBound
        }
        if let last, last.earliestTime > query.until {
            // If a clock once ran ahead, a later entry can show an earlier time. `lead` is the most that it can be off.
            let lead = max(last.skew, last.clock - last.milliseconds)
            let isPast = { (entry: JournalEntry) in min(entry.earliestTime, entry.clock - lead) > query.until }
            range = try range.lowerBound..<journal.first(in: range, where: isPast)
        }
        remaining = range
    }

    /// The next few matches, which may be none; nil at the end.
    mutating func next() throws -> [JournalEntry]? {
        guard !remaining.isEmpty else { return nil }
        let block = SearchTerm.block(of: query.order == .oldest ? remaining.lowerBound : remaining.upperBound - 1)
        if indexed.contains(block) {
            for term in terms {
                cost += 4
                let nearest = try nearestBlock(with: term, from: block)
                guard nearest != block else { continue }
                skip(to: nearest)
                return []
            }
        }
        let stretch = remaining.clamped(to: block * SearchTerm.blockSize..<(block + 1) * SearchTerm.blockSize)
        let matches = try entries(in: stretch).filter(query.matches)
        cost += stretch.count
        skip(to: block + step)
        return query.order == .oldest ? matches : matches.reversed()
    }

    private var step: Int { query.order == .oldest ? 1 : -1 }

    private mutating func skip(to block: Int) {
        let first = block * SearchTerm.blockSize
        remaining = remaining.clamped(
            to: query.order == .oldest ? first..<Int.max : Int.min..<first + SearchTerm.blockSize)
    }

    /// The first block from this one on, in the query's order, that has the term or is not indexed.
    private func nearestBlock(with term: SearchTerm, from block: Int) throws -> Int {
        let isForward = query.order == .oldest
        let blocks = isForward ? block...indexed.upperBound - 1 : indexed.lowerBound...block
        let found = try journal.reader.tags(
            from: term.tag(inBlock: blocks.lowerBound), through: term.tag(inBlock: blocks.upperBound),
            descending: !isForward, limit: 1)
        guard let nearest = found.first.map({ SearchTerm.block(of: $0.tag) }) else {
            return isForward ? indexed.upperBound : indexed.lowerBound - 1
        }
        guard blocks.contains(nearest) else { throw CofferError.incompleteIndex(at: block * SearchTerm.blockSize) }
        return nearest
    }

    /// Reads a run of entries, and checks that each is chained to the one before it, the first included.
    private func entries(in stretch: Range<Int>) throws -> [JournalEntry] {
        let previous = stretch.lowerBound - 1
        var head = previous == start.sequence ? start : try journal.entry(at: previous).head
        let rows = try journal.reader.rows(after: previous, limit: stretch.count)
        return try stretch.enumerated().map { offset, sequence in
            guard offset < rows.count, rows[offset].sequence == sequence else { throw journal.missing(sequence) }
            let entry = try journal.entry(rows[offset])
            try entry.check(follows: head)
            head = entry.head
            return entry
        }
    }
}

extension Journal {
    /// A page ends once it has read about this many rows, so that no query can keep a service busy for long.
    private static let maxRowsPerPage: Int = 8192

    /// The first page of matches after the query's cursor. Its cost does not grow with the journal.
    package func page(_ query: JournalQuery) throws -> JournalPage {
        writeOwedEntriesIfAny()
        var search = try JournalSearch(query, in: reader)
        var entries: [JournalEntry] = []
        while entries.count <= query.limit, search.cost < Self.maxRowsPerPage, let matches = try search.next() {
            entries += matches
        }
        if entries.count > query.limit {
            entries.removeLast(entries.count - query.limit)
            return JournalPage(entries: entries, next: entries.last?.head.sequence)
        }
        let reached = query.order == .oldest ? search.remaining.lowerBound - 1 : search.remaining.upperBound
        return JournalPage(entries: entries, next: search.remaining.isEmpty ? nil : reached)
    }

    /// Calls `body` with each match, in bounded memory. The query's `limit` applies only to pages, and is ignored here.
    package func forEachEntry(
        matching query: JournalQuery, atMost count: Int = .max, _ body: (JournalEntry) throws -> Void
    ) throws {
        writeOwedEntriesIfAny()
        var (search, wanted) = (try JournalSearch(query, in: reader), count)
        while wanted > 0, let matches = try search.next() {
            try matches.prefix(wanted).forEach(body)
            wanted -= matches.count
        }
    }
}
