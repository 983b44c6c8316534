import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage

/// Looks keys up, and unwraps none. In a client's snapshot, only the keys that its rules name exist.
///
/// The manifest lists only keys that were rotated, disabled or deleted, and a MAC cannot show that an item is missing.
/// But the making of each key is a journal entry, tagged with its name and version. So a key whose item has vanished is
/// reported as `damaged`, and its name is not given to another key.
package struct KeyCatalog: Sendable {
    let records: RecordStore
    let journal: CheckedJournal

    /// Calls `body` with the newest version of every key, or with all versions, in bounded memory.
    package func forEachKey(allVersions: Bool, as principal: Principal, _ body: (Key) throws -> Void)
        throws
    {
        for prefix in try records.snapshot().seen(by: principal).clientRules?.keyPrefixes ?? [""] {
            try records.keychain.forEachPage(of: ItemKind.key.service, startingWith: prefix) { page in
                let keys = try records.withSnapshot(as: principal) { snapshot in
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
    package func versions(of reference: String, in snapshot: Snapshot) throws -> [KeyRecord] {
        let first = try record(of: reference, in: snapshot)
        guard reference == first.key.name else { return [first] }
        let older = snapshot.manifest.history(of: reference).versions.dropFirst()
        return try [first] + older.compactMap { try record(named: reference, version: $0, in: snapshot) }
    }

    /// Nil if the wallet does not have that version.
    package func record(named name: String, version: Int, in snapshot: Snapshot) throws -> KeyRecord? {
        guard snapshot.shows(key: name, version: version) else { return nil }
        if let record = try records.read(KeyRecord.self, "\(name)@\(version)").value {
            return try snapshot.manifest.applied(to: record)
        }
        guard try hasLost(name, version: version, in: snapshot.manifest) else { return nil }
        throw CofferError.lostKey("\(name)@\(version)")
    }

    /// The key in an item that was listed before `snapshot` was taken; nil if the wallet does not have it now.
    func current(_ item: Item, in snapshot: Snapshot) throws -> KeyRecord? {
        let record = try records.authentication.record(KeyRecord.self, account: item.name.account, data: item.data)
        guard snapshot.shows(key: record.key.name, version: record.key.version) else { return nil }
        guard snapshot.manifest.history(of: record.key.name).deleted.contains(record.key.version) else {
            return try snapshot.manifest.applied(to: record)
        }
        return try self.record(named: record.key.name, version: record.key.version, in: snapshot)
    }

    /// The keys that have a recorded address, active ones first.
    package func owners(ofAddress account: String, in snapshot: Snapshot) throws -> [(
        record: KeyRecord, owner: AddressOwner
    )] {
        let owners = try records.read(AddressRecord.self, account).value?.owners ?? []
        let found = try owners.compactMap { owner in try record(heldBy: owner.holder, in: snapshot).map { ($0, owner) }
        }
        return found.count <= 1
            ? found : found.filter { $0.0.key.state == .active } + found.filter { $0.0.key.state != .active }
    }

    /// The holder's key. It is nil for a descriptor, for a deleted key, and for a key that an interrupted command never
    /// stored.
    package func record(heldBy holder: Holder, in snapshot: Snapshot) throws -> KeyRecord? {
        guard let reference = holder.key, let version = reference.version,
            let record = try record(named: reference.name, version: version, in: snapshot)
        else { return nil }
        return Holder(record.key) == holder ? record : nil
    }

    /// For a key whose item was not found: whether the wallet should have it.
    func hasLost(_ name: String, version: Int, in manifest: Manifest) throws -> Bool {
        guard manifest.history(of: name).has(version) else { return false }
        guard manifest.histories[name] == nil else { return true }
        let reference = "\(name)@\(version)"
        let entry = try journal.entries(tagged: [TagSpace.key.tag(Array(reference.utf8))])[0]
        // Read the item again, since another process may have made the key after the caller looked for it.
        return try entry?.key == name && records.keychain.read(ItemKind.key.name(reference)) == nil
    }
}

extension CofferError {
    static func lostKey(_ reference: String) -> CofferError {
        CofferError(
            .damaged, "the item of the key \(reference) is missing",
            hint: "restore a backup to get it back; to go on without it, disable and delete \(reference)")
    }
}
