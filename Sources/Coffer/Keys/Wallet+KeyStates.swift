// A key's state lives in the manifest, so these work even on a key whose item is damaged.
extension Wallet {
    /// Stops a key from signing, in every process, from its next request. A bare name stops every version.
    /// Returns the newest of those that were named, as `NAME@VERSION`.
    @discardableResult
    public func disableKey(_ reference: String) throws -> String { try disableVersions(of: reference)[0] }

    /// As `disableKey`, but returns all the versions that were named, newest first.
    package func disableVersions(of reference: String) throws -> [String] {
        let parsed = try KeyReference(parsing: reference)
        let versions = try editManifest { manifest in
            var history = manifest.history(of: parsed.name)
            let named = try existingVersion(reference, in: manifest)
            let versions = parsed.version == nil ? history.versions : [named]
            history.disabled.formUnion(versions)
            manifest.histories[parsed.name] = history
            return versions
        }
        try journalChange(versions.map { JournalDraft(.keyDisable, keyName: parsed.name, version: $0) })
        return versions.map { "\(parsed.name)@\($0)" }
    }

    /// Lets one version of a key sign again: for a bare name, the newest. Returns `NAME@VERSION`.
    @discardableResult
    public func enableKey(_ reference: String) throws -> String {
        let name = try KeyReference(parsing: reference).name
        var hasBegun = false
        let version = try editManifest { manifest in
            let version = try existingVersion(reference, in: manifest)
            if !hasBegun { try recordBeginning(of: .keyEnable, keyName: name, version: version) }
            hasBegun = true
            var history = manifest.history(of: name)
            history.disabled.remove(version)
            manifest.histories[name] = history == KeyHistory() ? nil : history
            return version
        }
        try journalChange([JournalDraft(.keyEnable, keyName: name, version: version)])
        return "\(name)@\(version)"
    }

    /// Deletes one version of a key, which must be disabled. Only a backup can bring it back. Returns `NAME@VERSION`.
    ///
    /// A key that the last backup does not hold is `refused`, unless it is to be lost for good, `withoutBackup`.
    @discardableResult
    public func deleteKey(_ reference: String, withoutBackup: Bool = false) throws -> String {
        let parsed = try KeyReference(parsing: reference)
        let version = try edit { snapshot, edit in
            var manifest = snapshot.manifest
            var history = manifest.history(of: parsed.name)
            // A bare name never falls to an older version here, or running the command twice would delete two keys.
            let version = parsed.version ?? history.last
            let name = ItemKind.key.name("\(parsed.name)@\(version)")
            let data = try keychain.read(name)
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

            if history.has(version) {
                guard history.disabled.remove(version) != nil else {
                    throw CofferError(
                        .refused, "the key \(name.account) is still active",
                        hint: "move its funds, then run `coffer key disable \(reference)`")
                }
                let record = data.flatMap {
                    try? authentication.record(KeyRecord.self, account: name.account, data: $0)
                }
                guard withoutBackup || record.map({ $0.generation < manifest.backup.generation }) == true else {
                    throw CofferError.notBackedUp(name.account, isReadable: record != nil)
                }
                if record?.generation ?? 0 < manifest.backup.generation { manifest.backup.keyCount -= 1 }
                history.deleting.insert(version)
                manifest.histories[parsed.name] = history
                try put(next: &manifest, in: &edit)
            }
            edit.changes.append(.remove(name))
            if history.deleting.remove(version) != nil {
                history.deleted.insert(version)
                manifest.histories[parsed.name] = history
                try put(next: &manifest, in: &edit)
            }
            return version
        }
        try journalChange([JournalDraft(.keyDelete, keyName: parsed.name, version: version)])
        try keychain.scrub()
        return "\(parsed.name)@\(version)"
    }

    /// The version that a reference names, or else the newest, if the wallet has it or has lost its item.
    private func existingVersion(_ reference: String, in manifest: Manifest) throws -> Int {
        let parsed = try KeyReference(parsing: reference)
        let history = manifest.history(of: parsed.name)
        guard let version = parsed.version ?? history.newest, history.has(version),
            try keychain.read(ItemKind.key.name("\(parsed.name)@\(version)")) != nil
                || hasLost(parsed.name, version: version, in: manifest)
        else { throw CofferError.noKey(reference) }
        return version
    }
}

extension CofferError {
    fileprivate static func notBackedUp(_ reference: String, isReadable: Bool) -> CofferError {
        isReadable
            ? CofferError(
                .refused, "no backup that the present recovery key opens holds the key \(reference)",
                hint: "run `coffer backup FILE` first; or add --no-backup to lose it, and all that is paid to it")
            : CofferError(
                .refused, "the item of the key \(reference) is damaged or missing, so no backup is known to hold it",
                hint: "add --no-backup to delete it all the same")
    }
}
