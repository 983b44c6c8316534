import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// Brings every key's envelopes into line with the manifest's enclave keys.
struct Rewrapper: Sendable {
    let records: RecordStore
    let access: EnclaveAccess

    /// Leaves each key with an envelope for every enclave key of the manifest and for no other, while others sign.
    ///
    /// A key is written only under the manifest that it was wrapped for, so one that is made meanwhile cannot be missed.
    /// Each envelope for `newKeys` is opened before it is stored. A key that cannot be rewrapped is left as it is, and
    /// its error goes to `damaged`.
    func rewrapKeys(
        opening newKeys: [UnlockedKey] = [], progress: ProgressHandler?, damaged: (CofferError) throws -> Void
    ) throws {
        let total = try records.keychain.count(service: ItemKind.key.service)
        var done = 0
        try records.keychain.forEachPage(of: ItemKind.key.service) { page in
            let names = page.map(\.name)
            // The edit is planned again after any change of the manifest, such as a new client. The envelopes depend only
            // on the item and the enclave keys, so they are kept, or a busy wallet would never let a page through.
            var (made, madeFor): ([ItemName: (data: [UInt8], result: Result<Item?, CofferError>)], [String]) = ([:], [])
            let errors = try records.edit { snapshot, edit in
                let enclaveKey = try access.enclaveKey(for: snapshot)
                let ids = [enclaveKey.id] + snapshot.manifest.enclaveKeys.map(\.id)
                if ids != madeFor { (made, madeFor) = ([:], ids) }
                let stored = Array(zip(names, try records.keychain.read(names)))
                let items = stored.compactMap { name, data in data.map { Item(name: name, label: "", data: $0) } }
                let unmade = items.filter { made[$0.name]?.data != $0.data }
                let fresh = try Parallel.map(unmade) { item -> Result<Item?, CofferError> in
                    do {
                        return .success(
                            try rewrap(item.data, named: item.name, with: enclaveKey, opening: newKeys, in: snapshot))
                    } catch let error as CofferError where error.code == .damaged {
                        return .failure(error)
                    }
                }
                for (item, result) in zip(unmade, fresh) { made[item.name] = (item.data, result) }
                let results = items.compactMap { made[$0.name]?.result }
                edit.expectations += stored.map { Expectation($0, holds: $1) }
                edit.changes = results.compactMap { try? $0.get().map(ItemChange.put) }
                return results.compactMap { if case .failure(let error) = $0 { error } else { nil } }
            }
            try errors.forEach(damaged)
            done += page.count
            progress?(min(done, total), total)
        }
    }

    /// The item's replacement, or nil if it needs none.
    private func rewrap(
        _ data: [UInt8], named name: ItemName, with enclaveKey: UnlockedKey, opening newKeys: [UnlockedKey],
        in snapshot: Snapshot
    ) throws -> Item? {
        let (walletID, enclaveKeys) = (records.authentication.walletID, snapshot.manifest.enclaveKeys)
        let old = try records.authentication.record(KeyRecord.self, account: name.account, data: data)
        _ = try snapshot.manifest.applied(to: old)
        var new = old
        var secret: KeySecret?
        func unwrapped() throws -> KeySecret {
            let unwrapped = try secret ?? old.unwrap(with: enclaveKey, walletID: walletID)
            secret = unwrapped
            return unwrapped
        }
        try new.wrap(for: enclaveKeys, walletID: walletID, secret: unwrapped)
        for newKey in newKeys {
            try new.check(opensTo: unwrapped(), with: newKey, walletID: walletID)
        }
        return new.envelopes == old.envelopes ? nil : try records.authentication.item(new)
    }
}
