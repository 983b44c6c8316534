import CofferEncoding
import CofferStorage
import CofferSystem

/// Stands between a planned edit and the keychain.
package protocol EditObserver: AnyObject, Sendable {
    /// Returns what `write` returns, or false to have the edit planned again.
    func write(_ edit: RecordStore.Edit, by write: () throws -> Bool) throws -> Bool
}

// Optimistic writes: a change is planned on a snapshot, and written only if all that it read is still the same.
extension RecordStore {
    /// What a change wants written, and what it found to decide so.
    package struct Edit {
        package var changes: [ItemChange] = []
        package var expectations: [Expectation] = []
        /// Whether the changes hold a key that the wallet did not have, rather than only new envelopes.
        package var addsKeys: Bool = false
        /// The newest manifest among the changes.
        fileprivate var pin: ManifestPin?
    }

    /// Adds the next generation of the manifest to an edit.
    package func put(next manifest: inout Manifest, in edit: inout Edit) throws {
        manifest.generation += 1
        let item = try authentication.item(manifest)
        edit.changes.append(.put(item))
        edit.pin = ManifestPin(generation: manifest.generation, data: item.data)
    }

    /// Lets `plan` decide on an edit and writes it, unless the manifest or an expected item has changed meanwhile:
    /// then `plan` runs again on what is there now.
    @discardableResult
    package func edit<Value>(_ plan: (Snapshot, inout Edit) throws -> Value) throws -> Value {
        for _ in 0..<Self.editAttempts {
            let (value, edit) = try withSnapshot { snapshot in
                var edit = Edit(expectations: [Expectation(Manifest.name, holds: snapshot.data)])
                return (try plan(snapshot, &edit), edit)
            }
            if edit.changes.isEmpty { return value }
            let write = { try self.keychain.write(edit.changes, expecting: edit.expectations) }
            guard try observer.withLock({ $0.value })?.write(edit, by: write) ?? write() else { continue }
            if let pin = edit.pin { try directory.pin(pin) }
            return value
        }
        throw CofferError(.failed, "other writers keep changing the wallet", hint: "try again when it is quieter")
    }

    /// Changes the manifest alone. If `change` leaves it as it was, nothing is written.
    @discardableResult
    package func editManifest<Value>(_ change: (inout Manifest) throws -> Value) throws -> Value {
        try edit { snapshot, edit in
            var manifest = snapshot.manifest
            let value = try change(&manifest)
            if manifest.content != snapshot.manifest.content { try put(next: &manifest, in: &edit) }
            return value
        }
    }

    /// A lost race means that another writer got on, so this is only a guard against a store that never agrees.
    private static let editAttempts: Int = 10_000
}
