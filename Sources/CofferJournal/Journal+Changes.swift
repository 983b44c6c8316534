import CofferEncoding
import CofferRecords
import CofferSystem

// The keychain and the journal share no transaction, so the order of the two writes depends on the change.
extension Journal {
    /// Makes a change that lets someone do more. It is journalled first, so that it never holds unrecorded.
    ///
    /// `change` runs more than once. If it throws, nothing is journalled.
    package func grant(
        _ action: JournalAction, by principal: Principal, details: JSON, _ change: (inout Manifest) throws -> Void
    ) throws {
        var trial = try records.snapshot().manifest
        try change(&trial)
        try recordBeginning(of: JournalDraft(action.beginning, by: principal, details: details))
        try changeManifest { manifest in
            try change(&manifest)
            return [JournalDraft(action, by: principal, details: details)]
        }
    }

    /// Appends the entry that goes before a change which grants something.
    package func recordBeginning(of draft: JournalDraft) throws {
        try locating("nothing was changed, since the journal cannot be written") { try append([draft]) }
    }

    /// Changes the manifest, and then appends the entries that `change` returns. It may run more than once.
    ///
    /// A journal that is down must not stop a revocation, so the manifest is written first. It holds the entries too,
    /// and the next commit of any process appends them if this one cannot. Nor must a full disk stop it.
    package func changeManifest(_ change: (inout Manifest) throws -> [JournalDraft]) throws {
        try records.reserve.lendingIfNeeded {
            try records.editManifest { manifest in try owe(change(&manifest), in: &manifest) }
            try writeOwedEntries()
        }
    }

    /// Puts entries into the manifest that will be written next, and drops those that the journal has by now.
    package func owe(_ drafts: [JournalDraft], in manifest: inout Manifest) throws {
        guard !drafts.isEmpty else { return }
        manifest.unjournalled = unwritten(among: manifest.unjournalled)
        manifest.unjournalled.append(
            UnjournalledChange(
                generation: manifest.generation + 1, time: WallClock.milliseconds,
                entries: try drafts.map { try $0.stored() }))
    }

    /// Appends the entries that `owe` has put into the manifest.
    package func writeOwedEntries() throws {
        try locating("the change was made, but the journal did not take it") {
            _ = try records.snapshot()
            try append(AppendRequest([]))
        }
    }

    /// Records a change that was made outside the manifest, such as a new key.
    package func recordChange(_ drafts: [JournalDraft]) throws {
        try locating("the change was made, but the journal did not take it") { try append(drafts) }
    }

    /// Reading goes on without them if the journal still cannot be written.
    func writeOwedEntriesIfAny() {
        if !unwritten(among: records.lastSnapshot?.manifest.unjournalled ?? []).isEmpty { try? writeOwedEntries() }
    }

    private func unwritten(among changes: [UnjournalledChange]) -> [UnjournalledChange] {
        guard let entries = try? reader.entries(tagged: changes.map(\.tag)) else { return changes }
        return zip(changes, entries).filter { $1 == nil }.map(\.0)
    }
}
