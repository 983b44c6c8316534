import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// Appends the `UnjournalledChange`s that the manifest holds and the journal may still lack.
///
/// Each change is tagged with its generation. Whichever process commits first appends it, and the others find the tag
/// and skip it.
final class OwedEntries: Sendable {
    private let records: RecordStore
    /// The journal is known to have the entries of every change up to this generation.
    private let settled: Lock<Int> = Lock(0)

    init(in records: RecordStore) {
        self.records = records
    }

    /// Adds the missing entries to `commit`. Returns the generation to pass to `markSettled` once the commit is
    /// durable.
    func stage(in commit: JournalCommit) throws -> Int {
        let known = settled.withLock { $0 }
        let changes = records.lastSnapshot?.manifest.unjournalled.filter { $0.generation > known } ?? []
        guard commit.tip.head != .empty, let last = changes.last else { return known }
        // If the tagged row is damaged, write the entry again. Throwing here would stop every later commit.
        for change in changes where (try? commit.newestEntry(tagged: change.tag)) == nil {
            // The tag may have been archived, once a newer manifest than this process has seen no longer listed it.
            let isListed = try? commit.snapshot().manifest.unjournalled.contains { $0.generation == change.generation }
            if isListed == false, (try? commit.reader.newestArchive()) != nil { continue }
            var drafts = change.entries.map { entry in
                var entry = entry
                if commit.time.wall - change.time > 1000 {
                    entry["changedAt"] = .string(WallClock.timestamp(change.time))
                }
                return JournalDraft(stored: entry)
            }
            drafts[drafts.count - 1].tags.append(change.tag)
            try commit.decide(on: AppendRequest(drafts))
        }
        return last.generation
    }

    func markSettled(through generation: Int) {
        settled.withLock { $0 = max($0, generation) }
    }
}

extension UnjournalledChange {
    var tag: JournalTag { TagSpace.change.tag(UInt64(generation).bigEndianBytes) }
}
