// Looking keys up. Nothing here unwraps one. To a client, only the keys that its rules name exist.
extension Wallet {
    /// The key that `reference` names: `NAME` for its newest version, or `NAME@VERSION`.
    public func key(_ reference: String, as caller: Caller = .operator) throws -> Key {
        try withSnapshot(as: caller) { try record(of: reference, in: $0).key }
    }

    /// Every version of a name that the wallet has, newest first.
    public func versions(of name: String) throws -> [Key] {
        try withSnapshot { try records(of: KeyReference(parsing: name).name, in: $0).map(\.key) }
    }

    /// The newest version of every key, by name.
    public func keys(as caller: Caller = .operator) throws -> [Key] {
        var keys: [Key] = []
        try forEachKey(as: caller) { keys.append($0) }
        return keys.sorted { $0.name.utf8.lexicographicallyPrecedes($1.name.utf8) }
    }

    /// Hands over the newest version of every key, or all versions, in bounded memory.
    public func forEachKey(allVersions: Bool = false, as caller: Caller = .operator, _ body: (Key) throws -> Void)
        throws
    {
        for prefix in try snapshot().seen(by: caller).authority?.keyPrefixes ?? [""] {
            try keychain.forEachPage(of: ItemKind.key.service, startingWith: prefix) { page in
                let keys = try withSnapshot(as: caller) { snapshot in
                    try page.compactMap { try current($0, in: snapshot)?.key }
                        .filter { allVersions || $0.version == snapshot.manifest.history(of: $0.name).newest }
                }
                try keys.forEach(body)
            }
        }
    }

    package func record(of reference: String, in snapshot: Snapshot) throws -> KeyRecord {
        let parsed = try KeyReference(parsing: reference)
        let history = snapshot.manifest.history(of: parsed.name)
        guard
            let record = try record(
                named: parsed.name, version: parsed.version ?? history.newest ?? history.last, in: snapshot)
        else { throw CofferError.noKey(reference) }
        return record
    }

    /// The one version that `NAME@VERSION` means, or all versions of a bare `NAME`, newest first. Never empty.
    package func records(of reference: String, in snapshot: Snapshot) throws -> [KeyRecord] {
        let first = try record(of: reference, in: snapshot)
        guard reference == first.key.name else { return [first] }
        let older = snapshot.manifest.history(of: reference).versions.dropFirst()
        return try [first] + older.compactMap { try record(named: reference, version: $0, in: snapshot) }
    }

    /// Nil if the wallet does not have that version.
    func record(named name: String, version: Int, in snapshot: Snapshot) throws -> KeyRecord? {
        guard snapshot.shows(key: name, version: version) else { return nil }
        if let record = try read(KeyRecord.self, "\(name)@\(version)").value {
            return try snapshot.manifest.applied(to: record)
        }
        guard try hasLost(name, version: version, in: snapshot.manifest) else { return nil }
        throw CofferError.lostKey("\(name)@\(version)")
    }

    /// The key in an item that was listed before `snapshot` was taken; nil if the wallet does not have it now.
    func current(_ item: Item, in snapshot: Snapshot) throws -> KeyRecord? {
        let record = try authentication.record(KeyRecord.self, account: item.name.account, data: item.data)
        guard snapshot.shows(key: record.key.name, version: record.key.version) else { return nil }
        guard snapshot.manifest.history(of: record.key.name).deleted.contains(record.key.version) else {
            return try snapshot.manifest.applied(to: record)
        }
        return try self.record(named: record.key.name, version: record.key.version, in: snapshot)
    }
}

extension Manifest {
    /// The record with its key's state; nil for one that a stopped command left half made or half deleted.
    func applied(to record: KeyRecord) throws -> KeyRecord? {
        let history = history(of: record.key.name)
        guard !history.deleted.contains(record.key.version) else {
            throw CofferError(
                .damaged, "the key \(record.key.reference) was deleted, and its item has been put back",
                hint:
                    "find out what wrote to the keychain; `coffer key delete \(record.key.reference)` removes it again")
        }
        guard history.has(record.key.version) else { return nil }
        var record = record
        record.key.state = history.disabled.contains(record.key.version) ? .disabled : .active
        return record
    }

    func requireActive(_ key: Key) throws {
        let history = history(of: key.name)
        guard history.has(key.version) else { throw CofferError.noKey(key.reference) }
        guard !history.disabled.contains(key.version) else {
            throw CofferError(
                .refused, "the key \(key.reference) is disabled", hint: "run `coffer key enable \(key.reference)`")
        }
    }

    /// A version that was rotated out still signs, so that it can be swept, but new payments must not be led to it.
    func requireNewest(_ key: Key) throws {
        guard let newest = history(of: key.name).newest, newest != key.version else { return }
        throw CofferError(
            .refused, "the key \(key.reference) was rotated out, and gives no new addresses",
            hint: "use \(key.name)@\(newest), or ask for an address of the old version by its index")
    }
}

extension CofferError {
    package static func noKey(_ reference: String) -> CofferError {
        CofferError(.notFound, "there is no key \(reference.quoted)", hint: "run `coffer key list`")
    }
}
