import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// Writes the entries of changes that the manifest holds and the journal may still lack.
///
/// Each has a tag made of its generation, so whichever process commits first writes it, and no other does.
final class OwedEntries: Sendable {
    private let records: RecordStore
    /// The generation up to which this process knows that the journal has them all.
    private let settled: Lock<Int> = Lock(0)

    init(in records: RecordStore) {
        self.records = records
    }

    /// Stages those that the journal lacks, and returns the generation that is settled once the commit is durable.
    func stage(in commit: JournalCommit) throws -> Int {
        let known = settled.withLock { $0 }
        let changes = records.lastSnapshot?.manifest.unjournalled.filter { $0.generation > known } ?? []
        guard commit.tip.head != .empty, let last = changes.last else { return known }
        // A damaged row proves nothing, and must not stop every later commit: the entry is then written again.
        for change in changes where (try? commit.newestEntry(tagged: change.tag)) == nil {
            var drafts = change.entries.map { entry in
                var entry = entry
                if commit.time.wall - change.time > 1000 {
                    entry["changedAt"] = .string(WallClock.timestamp(change.time))
                }
                return JournalDraft(stored: entry)
            }
            drafts[drafts.count - 1].tags = [change.tag]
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
