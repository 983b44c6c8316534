import CofferEncoding
import CofferRecords
import CofferStorage

/// What the journal remembers of a stretch that was moved to a file. It is read from that archive's own entry.
package struct JournalArchive: Sendable {
    package let range: JournalRange
    /// The journal's clock at the stretch's last entry.
    package let clock: Int
    /// The file's SHA-256, in hex.
    package let digest: String
    /// What the tags begin with of each limit with `by` that the stretch may hold charges to.
    package let windowPrefixes: Set<JournalTag>
    let entry: JournalEntry

    /// Leads to the entry of the newest archive. Each also has a tag of its own, which begins like this one.
    static let newestTag: JournalTag = TagSpace.archive.tag([])

    /// Nil for any other entry, to which the store's index could lead.
    init?(_ entry: JournalEntry?) throws {
        guard let entry, entry.action == JournalAction.journalArchive.name else { return nil }
        self.entry = entry
        (range, clock, digest) = try entry.read {
            try (JournalRange($0), $0.required("throughClock").integer(), $0.required("sha256").string())
        }
        windowPrefixes = try entry.read { try Set($0.required("windowPrefixes").map { try $0.hex() }) }
    }

    /// Makes a state what it was at the stretch's last entry, which takes the place of the checkpoints in the stretch.
    package func restore(_ state: inout some JournalState) throws {
        try entry.read { try state.restore(from: $0.required("throughState").object()) }
        state.head = range.through
    }
}

extension CheckedJournal {
    /// A store that hides the newest archive's entry only makes the journal look damaged.
    package func newestArchive() throws -> JournalArchive? {
        try JournalArchive(entries(tagged: [JournalArchive.newestTag])[0])
    }

    /// Every archive that the store shows, in no order.
    package func archives() throws -> [JournalArchive] { try entries(in: .archive).compactMap(JournalArchive.init) }

    /// The head after which the journal begins: that of the last entry which was archived, or else `.empty`.
    package func start() throws -> JournalHead { try newestArchive()?.range.through ?? .empty }

    /// Nil if the entry is gone because it was archived.
    package func entryUnlessArchived(at sequence: Int) throws -> JournalEntry? {
        do {
            return try entry(at: sequence)
        } catch let error as CofferError where error == .archivedMeanwhile {
            return nil
        }
    }

    /// Hands over the few entries up to `start` that stayed in the store. Each passes its MAC, but they form no chain.
    package func forEachRetainedEntry(through start: JournalHead, _ body: (JournalEntry) throws -> Void) throws {
        var last = 0
        while last < start.sequence {
            let rows = try reader.rows(after: last, limit: 1024).filter { $0.sequence > last }
            for row in rows where row.sequence <= start.sequence { try body(entry(row)) }
            last = rows.last?.sequence ?? .max
        }
    }
}

extension CofferError {
    /// What a reader meets that began before an archive took its entries away.
    static let archivedMeanwhile: CofferError = CofferError(
        .failed, "a part of the journal was archived while it was being read", hint: "try again")
}
