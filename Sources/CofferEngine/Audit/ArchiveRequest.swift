import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem
import CofferVault

/// Moves the journal's oldest entries, up to a time, from the store into a signed file.
///
/// If it was stopped, the same request finishes the job.
package struct ArchiveRequest: ChangeRequest {
    let path: String
    /// In milliseconds since 1970, and included.
    let until: Int
    let progress: ProgressHandler?

    package init(to path: String, until: Int, progress: ProgressHandler?) {
        (self.path, self.until, self.progress) = (path, until, progress)
    }

    /// Admins approve the very entries that leave the store. What remains of a stopped run was approved before.
    package func grant(in context: RequestContext) throws -> JSON? {
        guard try recordedExport(in: context) == nil else { return nil }
        let range = try removableRange(in: context)
        return range.count == 0 ? nil : JournalAction.journalArchive.granting(range.json)
    }

    package func apply(in context: RequestContext) throws -> JournalExport {
        let journal = context.journal
        try journal.checkRemovable()
        if let export = try recordedExport(in: context) {
            guard try journal.removeArchived(keeping: Self.isLasting, progress: progress) else {
                throw JournalExporter.taken(path)
            }
            return export
        }
        let range = try removableRange(in: context)
        let export = try exporter(in: context).write(range, signedBy: context.vault.namedKeys.journalKey())
        if export.range.count > 0 {
            try journal.retain(furthestAddresses(in: export.range, of: journal))
            let prefixes = try journal.prefixes(ofTagsIn: .window, length: WindowCharge.prefixLength)
            // Writing the file can take minutes, in which a limit's window may have been made longer.
            try requireUnneeded(export.range, in: context)
            try journal.recordArchive(
                of: export.range, digest: export.digest.description, windowPrefixes: prefixes, by: context.principal)
        }
        _ = try journal.removeArchived(keeping: Self.isLasting, progress: progress)
        return export
    }

    private func exporter(in context: RequestContext) -> JournalExporter {
        context.vault.exporter(of: .archive, to: path, by: context.principal, progress: progress)
    }

    /// The file at the path, if the journal already names it as its newest archive.
    private func recordedExport(in context: RequestContext) throws -> JournalExport? {
        guard let archive = try context.journal.reader.newestArchive(),
            let found = try exporter(in: context).found(holding: archive.range)
        else { return nil }
        guard found.digest.description == archive.digest else { throw JournalExporter.taken(path) }
        return found
    }

    /// The entries up to `until`. It refuses if any of them is still needed.
    private func removableRange(in context: RequestContext) throws -> JournalRange {
        let range = try context.journal.range(since: .min, until: until)
        try requireUnneeded(range, in: context)
        return range
    }

    private func requireUnneeded(_ range: JournalRange, in context: RequestContext) throws {
        let policy = try context.records.snapshot().manifest.policy
        let needs: [(sequence: Int?, reason: String)] = [
            (try context.engine.limits.oldestNeeded(under: policy), "is within the window of a limit"),
            (
                try context.engine.oldestEntryNeededByRequests(),
                "belongs to a request that is unfinished, or whose idempotency key is still kept"
            ),
        ]
        guard let need = needs.min(by: { $0.sequence ?? .max < $1.sequence ?? .max }), let oldest = need.sequence,
            range.count > 0, oldest <= range.through.sequence
        else { return }
        let entry = try context.journal.reader.entry(at: max(oldest, range.after.sequence + 1))
        throw CofferError(
            .refused, "entry \(entry.head.sequence) of the journal \(need.reason), so nothing was archived",
            hint: "archive only up to a time before \(WallClock.timestamp(entry.journalTime))")
    }

    /// For each branch, the entry that gave a client its highest address. By these, verifying finds a range that was
    /// put back.
    private func furthestAddresses(in range: JournalRange, of journal: Journal) throws -> [Int] {
        var (query, furthest) = (JournalQuery(), [String: (end: Int, sequence: Int)]())
        query.action = JournalAction.deriveAddresses.name
        try journal.forEachEntry(matching: query) { entry in
            guard entry.head.sequence <= range.through.sequence, let (account, end) = try entry.givenAddresses(),
                end > furthest[account]?.end ?? 0
            else { return }
            furthest[account] = (end, entry.head.sequence)
        }
        return furthest.values.map(\.sequence)
    }

    /// Whether a tag's entry matters however old it is: the making of a key, a policy, a loss of entries that holds
    /// sends back, what stops a sign-in from being replayed, or the nonces of an account.
    private static func isLasting(_ tag: JournalTag) -> Bool {
        switch tag.first.flatMap(TagSpace.init) {
        case .key, .policy, .loss, .signInChallenge, .passkeyCounter: true
        // The length of the chain's id is followed by that id and the address. A tag of one send has its nonce too.
        case .send, .sendingAccount: tag.count > 1 && tag.count < 2 + Int(tag[1]) + 20 + 8
        default: false
        }
    }
}
