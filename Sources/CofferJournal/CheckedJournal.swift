import CofferEncoding
import CofferRecords
import CofferStorage

/// Reads a journal that is trusted with nothing: whatever comes out has passed its MAC, in its own place.
package struct CheckedJournal: Sendable {
    /// Only the reader that a commit lends is bound to one thread, and it never leaves that commit.
    nonisolated(unsafe) let reader: any JournalReader
    let authentication: AuthenticationKey

    package init(reader: any JournalReader, authentication: AuthenticationKey) {
        (self.reader, self.authentication) = (reader, authentication)
    }

    func entry(_ row: JournalRow) throws -> JournalEntry { try JournalEntry(row, authentication: authentication) }

    package func last() throws -> JournalEntry? { try reader.last().map(entry) }

    /// Refuses a journal that a newer Coffer wrote to last. Damage passes: it must not stop a key from being disabled.
    package func checkFormat() throws {
        guard let row = try? reader.last(),
            let document = try authentication.verified(row.data, context: JournalEntry.context)
        else { return }
        try StoredFormat.read("journal entry \(row.sequence)", document.json()) { _ in }
    }

    package func entry(at sequence: Int) throws -> JournalEntry {
        guard let row = try reader.rows(after: sequence - 1, limit: 1).first, row.sequence == sequence else {
            throw missing(sequence)
        }
        return try entry(row)
    }

    /// The first sequence number in the range from which on `isReached` holds, or else the range's end.
    package func first(in range: Range<Int>, where isReached: (JournalEntry) -> Bool) throws -> Int {
        var (low, high) = (range.lowerBound, range.upperBound)
        while low < high {
            let middle = low + (high - low) / 2
            if try isReached(entry(at: middle)) { high = middle } else { low = middle + 1 }
        }
        return low
    }

    /// Hands over the entries after `start`, each checked against the one before, up to `end` or else to the last.
    package func walk(after start: JournalHead, to end: JournalHead? = nil, _ body: (JournalEntry) throws -> Void)
        throws
    {
        var head = start
        while case let wanted = min(1024, (end?.sequence ?? .max) - head.sequence), wanted > 0 {
            let rows = try reader.rows(after: head.sequence, limit: wanted)
            if rows.isEmpty, end == nil { return }
            if rows.isEmpty { throw missing(head.sequence + 1) }
            for row in rows {
                guard row.sequence == head.sequence + 1 else { throw missing(head.sequence + 1) }
                let entry = try entry(row)
                try entry.check(follows: head)
                try body(entry)
                head = entry.head
            }
        }
        guard head == end else { throw CofferError.damaged("journal entry \(head.sequence) was replaced by another") }
    }

    /// For each tag, the entry that the store calls its newest. Only the entry's content can show that it has the tag.
    package func entries(tagged tags: [JournalTag]) throws -> [JournalEntry?] {
        guard !tags.isEmpty else { return [] }
        var checked: [Int: JournalEntry] = [:]
        return try reader.newestRows(tagged: tags).map { row in
            guard let row else { return nil }
            let entry = try checked[row.sequence] ?? entry(row)
            checked[row.sequence] = entry
            return entry
        }
    }

    /// Up to `limit` tags of a range, both ends included, as the store lists them.
    package func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws
        -> [TaggedRow]
    {
        try reader.tags(from: low, through: high, descending: descending, limit: limit)
    }

    /// The entries that the tags of one space lead to. It suits a space that has few.
    package func entries(in space: TagSpace) throws -> [JournalEntry] {
        let end = space.tag(Array(repeating: .max, count: 64))
        let rows = try reader.tags(from: space.tag([]), through: end, descending: false, limit: 1 << 20)
        return try entries(tagged: rows.map(\.tag)).compactMap { $0 }
    }

    /// The two neighbours between which `isNewer` becomes true; the older is nil if it would be entry 0.
    ///
    /// Entry `range.lowerBound` must not be newer, and entry `range.upperBound` must be. The search
    /// gallops, so it costs the logarithm of the distance from the lower end.
    package func boundary(in range: ClosedRange<Int>, where isNewer: (JournalEntry) -> Bool) throws -> (
        older: JournalEntry?, newer: JournalEntry
    ) {
        var (low, high, step) = (range.lowerBound, range.upperBound, 1)
        var found: (older: JournalEntry?, newer: JournalEntry?)
        while high - low > 1 {
            let probe = try entry(at: low + min(step, (high - low) / 2))
            if !isNewer(probe) {
                (low, step, found.older) = (probe.head.sequence, 2 * step, probe)
            } else {
                (high, found.newer) = (probe.head.sequence, probe)
            }
        }
        let older = try low == 0 ? nil : found.older ?? entry(at: low)
        let newer = try found.newer ?? entry(at: high)
        try newer.check(follows: older?.head ?? .empty)
        guard older.map(isNewer) != true, isNewer(newer) else {
            throw CofferError.damaged("journal entry \(high) was replaced by another")
        }
        return (older, newer)
    }

    /// Checks that a later commit, or `tip` itself, stands on the commit that holds `entry`.
    ///
    /// A store that reports a commit as failed still has its rows, with good MACs, and could show them later.
    func checkCommitted(_ entry: JournalEntry, before tip: JournalTip) throws {
        guard entry.commit.id != tip.commitID else { return }
        let rows = try reader.rows(after: entry.commit.end - 1, limit: 2).map(self.entry)
        guard rows.count == 2, rows[0].commit == entry.commit, rows[0].head.sequence == entry.commit.end else {
            throw CofferError.damaged("journal entry \(entry.head.sequence) is not part of the chain")
        }
        try rows[1].check(follows: rows[0].head)
    }

    func missing(_ sequence: Int) -> CofferError {
        sequence < (try? start().sequence) ?? 0 ? .archivedMeanwhile : .damaged("journal entry \(sequence) is missing")
    }
}

extension JournalEntry {
    func check(follows previous: JournalHead) throws {
        guard head.sequence == previous.sequence + 1, previousMAC == previous.mac else {
            throw CofferError.damaged("journal entry \(head.sequence) does not follow the one before it")
        }
    }
}
