import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

// Archiving has two steps. One entry moves the journal's start, and from then on nothing reads the rows before it. They
// are then removed a few at a time, so that signing goes on meanwhile, and a run that was stopped can be repeated.
extension Journal {
    private static let removalsPerCommit: Int = 2048

    /// Throws what removing rows would meet, such as a database role that may only append. It removes none.
    package func checkRemovable() throws {
        try locating("the journal's store does not let entries be removed") {
            try store.append { _, _ in JournalBatch(removedRows: [0], removedTags: [([], 0)]) }
        }
    }

    /// Keeps these entries in the store when the journal around them is archived.
    package func retain(_ sequences: [Int]) throws {
        guard !sequences.isEmpty else { return }
        let tags = sequences.map { (TagSpace.retained.tag(UInt64($0).bigEndianBytes), $0) }
        try store.append { _, _ in JournalBatch(tags: tags) }
    }

    /// The first `length` bytes of the tags in a space, each once. It reads one tag for each.
    package func prefixes(ofTagsIn space: TagSpace, length: Int) throws -> [JournalTag] {
        let highest = JournalTag(repeating: .max, count: 64)
        var (prefixes, low) = ([JournalTag](), space.tag([]))
        while let next = try store.tags(from: low, through: space.tag(highest), descending: false, limit: 1).first,
            !next.tag.lexicographicallyPrecedes(low)
        {
            let prefix = JournalTag(next.tag.prefix(length))
            prefixes.append(prefix)
            low = next.tag.lexicographicallyPrecedes(prefix + highest) ? prefix + highest : next.tag + [0]
        }
        return prefixes
    }

    /// Moves the journal's start to the end of a range, which must be durable in a file with this SHA-256.
    package func recordArchive(
        of range: JournalRange, digest: String, windowPrefixes: [JournalTag], by principal: Principal
    ) throws {
        let last = try reader.entry(at: range.through.sequence)
        var state = emptyState.withLock { $0 }
        try state.advance(to: range.through, checkpoint: last.checkpoint, in: reader)
        var details = range.json
        details["sha256"] = .string(digest)
        details["windowPrefixes"] = .strings(windowPrefixes.map(\.hex))
        details["throughClock"] = .integer(last.clock)
        details["throughState"] = .object(state.checkpoint)
        var draft = JournalDraft(.journalArchive, by: principal, details: details)
        draft.tags = [JournalArchive.newestTag, TagSpace.archive.tag(UInt64(last.head.sequence).bigEndianBytes)]
        try append(AppendRequest([draft], preconditions: [UnmovedStart(start: range.after)]))
    }

    private struct UnmovedStart: AppendPrecondition {
        let start: JournalHead
        var tags: [JournalTag] { [JournalArchive.newestTag] }

        func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
            let newest = try JournalArchive(commit.newestEntry(tagged: JournalArchive.newestTag))
            guard newest?.range.through ?? .empty != start else { return }
            throw CofferError(
                .failed, "another archive was made meanwhile, so this file is only an export",
                hint: "archive again, to another file")
        }
    }

    /// Removes the rows and tags before the journal's start, and returns whether there were any.
    ///
    /// A tag for which `isLasting` holds stays, with its entry. So does the last archived entry.
    package func removeArchived(
        keeping isLasting: (JournalTag) -> Bool, progress: ((_ done: Int, _ total: Int) -> Void)?
    ) throws -> Bool {
        let end = try reader.start().sequence
        // While the manifest lists a change, its tag is what stops every process from journalling it again.
        let owed = Set(try records.snapshot().manifest.unjournalled.map(\.tag))
        let own = [TagSpace.archive, .reindexed, .retained].map(\.rawValue)
        // Tags go first, since one that leads to no row is damage.
        let (kept, removedTags) = try removeTags(through: end) { tag in
            own.contains(tag.first ?? 0) || owed.contains(tag) || isLasting(tag)
        }
        var (last, hasRemoved) = (0, removedTags)
        while last < end {
            let found = try store.rows(after: last, limit: Self.removalsPerCommit).map(\.sequence).filter { $0 > last }
            let gone = found.filter { $0 < end && !kept.contains($0) }
            if !gone.isEmpty { try store.append { _, _ in JournalBatch(removedRows: gone) } }
            (last, hasRemoved) = (found.last ?? end, hasRemoved || !gone.isEmpty)
            progress?(min(last, end), end)
        }
        try store.compact()
        return hasRemoved
    }

    /// Returns the rows that the lasting tags need, and whether any tag was removed.
    private func removeTags(through end: Int, keeping isLasting: (JournalTag) -> Bool) throws -> (Set<Int>, Bool) {
        var (kept, hasRemoved, low) = (Set<Int>(), false, JournalTag())
        while true {
            let page = try store.tags(from: low, through: [.max], descending: false, limit: Self.removalsPerCommit)
            guard let last = page.last?.tag, !last.lexicographicallyPrecedes(low) else { return (kept, hasRemoved) }
            var gone: [TaggedRow] = []
            for tagged in page where tagged.sequence <= end {
                guard isLasting(tagged.tag) else {
                    gone.append(tagged)
                    continue
                }
                // `checkCommitted` proves an entry by the last row of its commit and the one after that.
                let commit = try reader.entry(at: tagged.sequence).commit
                kept.formUnion([tagged.sequence, commit.end, commit.end + 1])
            }
            if !gone.isEmpty { try store.append { _, _ in JournalBatch(removedTags: gone) } }
            (hasRemoved, low) = (hasRemoved || !gone.isEmpty, last + [0])
        }
    }
}
