import CofferSystem

/// A numbered run of addresses, such as the receiving addresses of one account.
package struct AddressBranch: Sendable {
    package let holder: Holder
    /// Tells the holder's branches apart, such as `m/84'/0'/0'/1`.
    package let name: String
    /// The first index that "the next unused" may be: 1 where index 0 was shown with the key itself.
    package var firstUnused: Int

    package init(holder: Holder, name: String, firstUnused: Int = 0) {
        self.holder = holder
        self.name = name
        self.firstUnused = firstUnused
    }

    /// A hash stands for a name that is too long for an account.
    var account: String {
        "\(holder.text)/\(name.utf8.count <= 128 ? name : SHA256.hash(Array(name.utf8)).description)"
    }
}

/// An address on its way to being recorded, and what the caller wants back for it.
package struct DerivedAddress<Address: Sendable>: Sendable {
    package let address: Address
    /// From `AddressRecord.account`.
    package let account: String
    package let owner: AddressOwner

    package init(_ address: Address, account: String, owner: AddressOwner) {
        self.address = address
        self.account = account
        self.owner = owner
    }
}

extension Wallet {
    /// The most addresses in one write, and so the most that can be asked for without an index.
    package static let addressBatchSize: Int = 20_000

    /// Records `count` addresses of a branch, from an index or from the next unused one, which no other call on any
    /// machine is given. Each batch goes to `recorded` once it is durable. Returns the first index.
    ///
    /// For a client, the branch must have been found through `toDerive`.
    @discardableResult
    package func recordAddresses<Address>(
        on branch: AddressBranch, from start: AddressStart, count: Int, as caller: Caller = .operator,
        derive: @Sendable (UInt32) throws -> DerivedAddress<Address>,
        recorded: ([Address]) throws -> Void
    ) throws -> Int {
        guard let index = start.index, caller.client == nil else {
            try Self.checkRange(from: start.index ?? 0, count: count, most: Self.addressBatchSize)
            let (first, addresses) = try admittingAddresses(on: branch, from: start.index, count: count, as: caller) {
                try recordBatch(on: branch, from: start, count: count, derive: derive)
            }
            try recorded(addresses)
            return first
        }
        try Self.checkRange(from: index, count: count)
        for first in stride(from: index, to: index + count, by: Self.addressBatchSize) {
            try recorded(
                recordBatch(
                    on: branch, from: start.moved(to: first), count: min(Self.addressBatchSize, index + count - first), derive: derive
                ).addresses)
        }
        return index
    }

    /// One past the highest index that was recorded on each branch.
    package func nextUnusedIndices(on branches: [AddressBranch]) throws -> [Int] {
        try zip(branches, read(RangeRecord.self, branches.map(\.account))).map {
            max($0.firstUnused, $1.value?.next ?? 0)
        }
    }

    /// The keys that have a recorded address, active ones first.
    package func owners(ofAddress account: String, in snapshot: Snapshot) throws -> [(
        record: KeyRecord, owner: AddressOwner
    )] {
        let owners = try read(AddressRecord.self, account).value?.owners ?? []
        let found = try owners.compactMap { owner in try record(heldBy: owner.holder, in: snapshot).map { ($0, owner) }
        }
        return found.count <= 1
            ? found : found.filter { $0.0.key.state == .active } + found.filter { $0.0.key.state != .active }
    }

    /// Nil for a descriptor, a key that was deleted, and one that a stopped command never stored.
    package func record(heldBy holder: Holder, in snapshot: Snapshot) throws -> KeyRecord? {
        guard let reference = holder.key, let version = reference.version,
            let record = try record(named: reference.name, version: version, in: snapshot)
        else { return nil }
        return Holder(record.key) == holder ? record : nil
    }

    private func recordBatch<Address>(
        on branch: AddressBranch, from start: AddressStart, count: Int,
        derive: @Sendable (UInt32) throws -> DerivedAddress<Address>
    ) throws -> (first: Int, addresses: [Address]) {
        try edit { snapshot, edit in
            let range = try read(RangeRecord.self, branch.account)
            let generation = try record(heldBy: branch.holder, in: snapshot)?.generation ?? 0
            let position = BranchPosition(of: branch, record: range.value, generation: generation, in: snapshot.manifest)
            let first = try start.index ?? position.nextUnused()
            try Self.checkRange(from: first, count: count)
            let derived = try Parallel.flatMap(count: count, size: 256) {
                try $0.map { try derive(UInt32(first + $0)) }
            }
            let stored = try read(AddressRecord.self, derived.map(\.account))
            let changes = try Parallel.flatMap(count: count, size: 256) { offsets in
                try offsets.compactMap { offset -> ItemChange? in
                    var record = stored[offset].value ?? AddressRecord(account: derived[offset].account)
                    return record.add(derived[offset].owner) ? try put(record) : nil
                }
            }
            // The range is written first, so an address beyond it means that it was put back, or has just moved on.
            if start.index == nil, changes.count < count, try keychain.read(range.name) == range.data {
                throw CofferError(
                    .damaged,
                    "an address past the range \"\(branch.account)\" was given out: an old range was put back",
                    hint: "ask for the highest address that was given out by its index, which mends the range")
            }
            edit.expectations = [range.unchanged] + stored.map(\.unchanged)
            if let moved = position.record(reaching: first + count, from: start) { edit.changes = [try put(moved)] }
            edit.changes += changes
            return (first, derived.map(\.address))
        }
    }

    static func checkRange(from index: Int, count: Int, most: Int = Int(DerivationPath.hardened)) throws {
        guard (1...most).contains(count) else {
            throw CofferError(
                .badInput, "cannot give \(count.counted("address", "addresses"))", hint: "ask for 1 to \(most)")
        }
        _ = try DerivationPath.step(index: Int(DerivationPath.step(index: index)) + count - 1)
    }
}
