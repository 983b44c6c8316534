import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferSystem

extension KeyManager {
    /// Wraps keys, proves that they open, and stores them in one write. The results are in the order of the drafts.
    func store(_ drafts: [KeyDraft], action: JournalAction, rule: (Snapshot) throws -> String? = { _ in nil }) throws
        -> [KeyStorageResult]
    {
        var ruleName: String?
        let results = try records.edit { snapshot, edit in
            ruleName = try rule(snapshot)
            if action == .keyImport { try snapshot.manifest.requireNoPayee(among: drafts.map(\.name)) }
            var plan = StoragePlan(manifest: snapshot.manifest)
            let results = try drafts.map { try place($0, isNextVersion: action == .keyRotate, in: &plan, snapshot) }
            let enclaveKey = try access.enclaveKey(for: snapshot)
            let items = try Parallel.map(plan.keys, size: 16) {
                try wrap($0.draft, as: $0.key, with: enclaveKey, in: snapshot)
            }

            // An index entry without its key is passed over, so the index goes first, and the manifest goes last.
            edit.expectations += plan.expectations
            edit.changes =
                try plan.addresses.values.map(records.put) + plan.accounts.map(records.put) + items.map(ItemChange.put)
                + plan.adopted.map(records.put)
            edit.addsKeys = !items.isEmpty || !plan.adopted.isEmpty
            if plan.manifest.histories != snapshot.manifest.histories {
                try records.put(next: &plan.manifest, in: &edit)
            }
            return results
        }
        let keys = results.compactMap(\.key)
        for (key, stored) in try zip(keys, records.read(KeyRecord.self, keys.map(\.reference)))
        where stored.value?.key != key {
            throw CofferError(
                .failed, "the keychain did not keep the key \(key.reference)", hint: "check it, and do not use that key"
            )
        }
        try journal.recordChange(keys.map { entry(making: $0, action: action, rule: ruleName) })
        return results
    }

    /// The entry's tag is how `KeyCatalog` later finds that the key should exist.
    private func entry(making key: Key, action: JournalAction, rule: String?) -> JournalDraft {
        let details = JSON.members(["publicKey": .string(key.publicKey.description), "rule": rule.map(JSON.string)])
        var draft = JournalDraft(action, key: key, by: principal, details: details)
        draft.tags = [TagSpace.key.tag(Array(key.reference.utf8))]
        return draft
    }

    private struct StoragePlan {
        var manifest: Manifest
        var keys: [(draft: KeyDraft, key: Key)] = []
        /// Keys that a stopped command had stored. They count as new, since no backup has taken them.
        var adopted: [KeyRecord] = []
        var planned: [String: Key] = [:]
        var addresses: [String: AddressRecord] = [:]
        var accounts: [AccountRecord] = []
        var expectations: [Expectation] = []
    }

    /// Finds the version that a draft will be, and plans its index entries.
    private func place(_ draft: KeyDraft, isNextVersion: Bool, in plan: inout StoragePlan, _ snapshot: Snapshot) throws
        -> KeyStorageResult
    {
        let history = plan.manifest.history(of: draft.name)
        let isFresh = !isNextVersion && history.has(1) && history.last == 1
        let key = draft.key(version: isFresh ? 1 : history.last + 1)
        let index = try records.read(AddressRecord.self, AddressRecord.account(of: key.ethereumAddress))
        var address = plan.addresses[index.name.account] ?? index.value ?? AddressRecord(account: index.name.account)

        for holder in address.owners.map(\.holder) {
            let other = try plan.planned[holder.keyName ?? ""] ?? catalog.record(heldBy: holder, in: snapshot)?.key
            if let other, other.publicKey == key.publicKey, other.kind == key.kind { return .duplicate(of: other) }
        }
        guard plan.planned[draft.name] == nil, isFresh || isNextVersion || history.newest == nil else {
            return .nameTaken(draft.name)
        }

        let stored = try records.read(KeyRecord.self, key.reference)
        plan.expectations.append(stored.unchanged)
        if !isFresh { plan.manifest.histories[draft.name, default: history].last = key.version }
        if var existing = stored.value {
            // Past the first version, this is a key that a stopped command left one step short: that step is now taken.
            existing.generation = snapshot.manifest.generation
            if !isFresh { plan.adopted.append(existing) }
            return isNextVersion ? .stored(existing.key) : .nameTaken(draft.name)
        }

        guard try !catalog.hasLost(key.name, version: key.version, in: snapshot.manifest) else {
            throw CofferError.lostKey(key.reference)
        }

        let path: DerivationPath = draft.ethereumAccount == nil ? .root : .firstEthereumAddress
        address.add(AddressOwner(holder: Holder(key), path: path, publicKey: draft.ethereumKey))
        plan.addresses[address.account] = address
        plan.expectations.append(index.unchanged)
        if let account = draft.ethereumAccount {
            plan.accounts.append(AccountRecord(of: key, at: path.hardenedPrefix, account))
        }
        plan.keys.append((draft, key))
        plan.planned[draft.name] = key
        return .stored(key)
    }

    /// The key's item, from whose very bytes the key was unwrapped again.
    private func wrap(_ draft: KeyDraft, as key: Key, with enclaveKey: UnlockedKey, in snapshot: Snapshot) throws
        -> Item
    {
        var record = KeyRecord(key: key, generation: snapshot.manifest.generation, envelopes: [])
        try record.wrap(for: snapshot.manifest.enclaveKeys, walletID: records.authentication.walletID) { draft.secret }
        let item = try records.authentication.item(record)
        try records.authentication.record(KeyRecord.self, account: record.account, data: item.data).check(
            opensTo: draft.secret, with: enclaveKey, walletID: records.authentication.walletID)
        return item
    }
}

/// What became of a key that was to be stored.
enum KeyStorageResult: Sendable {
    case stored(Key)
    case duplicate(of: Key)
    case nameTaken(String)

    var key: Key? { if case .stored(let key) = self { key } else { nil } }

    func get() throws -> Key {
        switch self {
        case .stored(let key): return key
        case .nameTaken(let name): throw CofferError.nameTaken(name)
        case .duplicate(let key):
            let name = key.version == 1 ? key.name : key.reference
            throw CofferError(.exists, "the wallet already has this key, as \"\(name)\"", hint: "use it by that name")
        }
    }
}

extension Manifest {
    /// Whoever imports a key knows it. Under a name that the rules may pay, it would be a new recipient that no admin saw.
    fileprivate func requireNoPayee(among names: [String]) throws {
        guard quorum > 0 else { return }
        let payees = policy.policy.rules.flatMap(\.addressSets.allowed).flatMap(\.keys)
        for name in names where payees.contains(where: { $0.matches(name, version: $0.version) }) {
            throw CofferError(
                .refused,
                "the policy lets clients pay a key named \"\(name)\", so under a quorum none can be imported as that",
                hint: "import it under another name, and then have a policy approved that names it")
        }
    }
}
