import CofferEncoding
import CofferStorage

/// A record that can be deleted. The manifest remembers its random id, so that its item cannot be put back.
package protocol Revocable: Record {
    var id: String { get }
}

extension RecordStore {
    package func read<Value: Revocable>(_: Value.Type, _ account: String, in snapshot: Snapshot) throws -> Stored<Value>
    {
        let stored = try read(Value.self, account)
        guard let id = stored.value?.id, snapshot.manifest.withdrawn.contains(id) else { return stored }
        throw CofferError(
            .damaged, "the \(Value.kind.rawValue) item \"\(account)\" was deleted, and has been put back",
            hint: "find out what wrote to the keychain, and delete it again")
    }

    /// Deletes the record's item, unless another record has taken its name since, and lists its id as withdrawn. The
    /// item is removed before the manifest is written, so an item with a withdrawn id must have been put back.
    package func withdraw<Value: Revocable>(_ record: Value) throws {
        try edit { snapshot, edit in
            let stored = try read(Value.self, record.account)
            edit.expectations.append(stored.unchanged)
            if stored.value?.id == record.id { edit.changes.append(.remove(stored.name)) }
            var manifest = snapshot.manifest
            guard !manifest.withdrawn.contains(record.id) else { return }
            manifest.withdrawn.append(record.id)
            try put(next: &manifest, in: &edit)
        }
        try keychain.scrub()
    }
}
