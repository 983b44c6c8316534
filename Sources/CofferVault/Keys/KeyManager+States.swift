import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage

// A key's state lives in the manifest, so these work even on a key whose item is damaged.
extension KeyManager {
    /// Stops a key from signing. A bare name stops every version. Returns them as `NAME@VERSION`, newest first.
    package func disable(_ reference: String) throws -> [String] {
        let parsed = try KeyReference(parsing: reference)
        var versions: [Int] = []
        try journal.changeManifest { manifest in
            let named = try existingVersion(reference, in: manifest)
            versions = parsed.version == nil ? manifest.history(of: parsed.name).versions : [named]
            manifest.histories[parsed.name, default: KeyHistory()].disabled.formUnion(versions)
            return versions.map { JournalDraft(.keyDisable, keyName: parsed.name, version: $0, by: principal) }
        }
        return versions.map { "\(parsed.name)@\($0)" }
    }

    /// Lets one version of a key sign again: for a bare name, the newest. Returns `NAME@VERSION`.
    package func enable(_ reference: String) throws -> String {
        let name = try KeyReference(parsing: reference).name
        let version = try existingVersion(reference, in: records.snapshot().manifest)
        try journal.recordBeginning(
            of: JournalDraft(.keyEnable.beginning, keyName: name, version: version, by: principal))
        try journal.changeManifest { manifest in
            var history = manifest.history(of: name)
            history.disabled.remove(try existingVersion("\(name)@\(version)", in: manifest))
            manifest.histories[name] = history == KeyHistory() ? nil : history
            return [JournalDraft(.keyEnable, keyName: name, version: version, by: principal)]
        }
        return "\(name)@\(version)"
    }

    /// Deletes one disabled version, if the last backup holds it or `withoutBackup`. Returns `NAME@VERSION`.
    package func delete(_ reference: String, withoutBackup: Bool) throws -> String {
        let parsed = try KeyReference(parsing: reference)
        if !withoutBackup { try keepInFullBackup(reference) }
        let version = try records.edit { snapshot, edit in
            var manifest = snapshot.manifest
            var history = manifest.history(of: parsed.name)
            let (version, record) = try deletable(reference, withoutBackup: withoutBackup, in: manifest)
            if history.has(version) {
                history.disabled.remove(version)
                if record?.generation ?? 0 < manifest.backup.generation { manifest.backup.keyCount -= 1 }
                history.deleting.insert(version)
                manifest.histories[parsed.name] = history
                try records.put(next: &manifest, in: &edit)
            }
            edit.changes.append(.remove(ItemKind.key.name("\(parsed.name)@\(version)")))
            if history.deleting.remove(version) != nil {
                history.deleted.insert(version)
                manifest.histories[parsed.name] = history
                try journal.owe(
                    [JournalDraft(.keyDelete, keyName: parsed.name, version: version, by: principal)], in: &manifest)
                try records.put(next: &manifest, in: &edit)
            }
            return version
        }
        try records.keychain.scrub()
        try journal.writeOwedEntries()
        return "\(parsed.name)@\(version)"
    }

    /// Throws what `enable` would throw now, and otherwise returns what it would return.
    package func checkEnable(of reference: String) throws -> String {
        let name = try KeyReference(parsing: reference).name
        return "\(name)@\(try existingVersion(reference, in: records.snapshot().manifest))"
    }

    /// Throws what `delete` would throw now, and otherwise returns what it would return.
    package func checkDelete(of reference: String, withoutBackup: Bool) throws -> String {
        let name = try KeyReference(parsing: reference).name
        // With a kept backup, `delete` first makes the full backup that it needs.
        let needsNone = try withoutBackup || keeper.backup() != nil
        return "\(name)@\(try deletable(reference, withoutBackup: needsNone, in: records.snapshot().manifest).version)"
    }

    /// The version that a deletion would remove. It has no record if its item is damaged, or its deletion has begun.
    private func deletable(_ reference: String, withoutBackup: Bool, in manifest: Manifest) throws -> (
        version: Int, record: KeyRecord?
    ) {
        let parsed = try KeyReference(parsing: reference)
        let history = manifest.history(of: parsed.name)
        // A bare name never falls to an older version here, or running the command twice would delete two keys.
        let version = parsed.version ?? history.last
        let name = ItemKind.key.name("\(parsed.name)@\(version)")
        let data = try records.keychain.read(name)
        guard
            data != nil
                || manifest.histories[parsed.name].map({ $0.has(version) || $0.deleting.contains(version) }) == true
        else {
            guard parsed.version == nil, let older = history.newest, older != version else {
                throw CofferError.noKey(reference)
            }
            throw CofferError(
                .notFound, "the key \(name.account) is already deleted",
                hint: "to delete an older version, name it, as \(parsed.name)@\(older)")
        }
        guard history.has(version) else { return (version, nil) }
        guard history.disabled.contains(version) else {
            throw CofferError(
                .refused, "the key \(name.account) is still active",
                advice: "move its funds, then \(.disableKey, name.account)")
        }
        let record = data.flatMap {
            try? records.authentication.record(KeyRecord.self, account: name.account, data: $0)
        }
        guard withoutBackup || record.map({ $0.generation < manifest.backup.generation }) == true else {
            throw CofferError.notBackedUp(name.account, isReadable: record != nil)
        }
        return (version, record)
    }

    /// Restoring a kept folder leaves a deleted key out. So the key first goes into a full backup there, which stays.
    private func keepInFullBackup(_ reference: String) throws {
        guard let backup = try keeper.backup() else { return }
        let snapshot = try records.snapshot()
        guard let record = try? catalog.record(of: reference, in: snapshot), record.key.state == .disabled,
            record.generation >= snapshot.manifest.backup.generation
        else { return }
        _ = try backup.renew(progress: nil)
    }

    /// The version that a reference names, or else the newest, if the wallet has it or has lost its item.
    private func existingVersion(_ reference: String, in manifest: Manifest) throws -> Int {
        let parsed = try KeyReference(parsing: reference)
        let history = manifest.history(of: parsed.name)
        guard let version = parsed.version ?? history.newest, history.has(version),
            try records.keychain.read(ItemKind.key.name("\(parsed.name)@\(version)")) != nil
                || catalog.hasLost(parsed.name, version: version, in: manifest)
        else { throw CofferError.noKey(reference) }
        return version
    }
}

extension CofferError {
    fileprivate static func notBackedUp(_ reference: String, isReadable: Bool) -> CofferError {
        isReadable
            ? CofferError(
                .refused, "no backup that the present recovery key opens holds the key \(reference)",
                advice: "\(.backUp) first; or \(.skipBackup) to lose it, and all that is paid to it")
            : CofferError(
                .refused, "the item of the key \(reference) is damaged or missing, so no backup is known to hold it",
                advice: "\(.skipBackup) to delete it all the same")
    }
}
