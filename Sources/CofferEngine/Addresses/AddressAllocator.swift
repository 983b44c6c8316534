import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem
import CofferVault

/// The bounds on one request for addresses.
package enum AddressLimits {
    /// The most addresses in one write, and so the most that can be asked for without an index.
    package static let batchSize: Int = 20_000
    /// How far past a branch's next unused index a client may ask. With one request it could otherwise use up the
    /// branch, or widen the window in which an output counts as change beyond what any wallet would search.
    package static let clientReach: Int = 10_000
}

/// Gives out addresses. Each is on record, durably, before anyone sees it: the records tell which key a `from` means,
/// how far out change may lie, and which addresses a policy means by a key or a descriptor.
struct AddressAllocator {
    let vault: Vault
    let principal: Principal

    /// Records `count` addresses of a branch, from an index or from the next unused one, which no other call on any
    /// machine is given. Each goes to `body` once it is durable.
    ///
    /// For a client, the branch must have been found through `findAllowed`.
    func allocate<Address>(
        on branch: AddressBranch, from start: AddressStart, count: Int,
        derive: @Sendable (UInt32) throws -> DerivedAddress<Address>, _ body: (GivenAddress<Address>) throws -> Void
    ) throws {
        guard let index = start.index, principal.isOperator else {
            try Self.checkRange(from: start.index ?? 0, count: count, most: AddressLimits.batchSize)
            return try admitting(on: branch, from: start.index, count: count) {
                // A client's index says nothing of where a restored branch has got to.
                try recordBatch(
                    on: branch, from: start.index.map(AddressStart.index) ?? .next, count: count, derive: derive)
            }.forEach(body)
        }
        try Self.checkRange(from: index, count: count)
        for first in stride(from: index, to: index + count, by: AddressLimits.batchSize) {
            let size = min(AddressLimits.batchSize, index + count - first)
            try recordBatch(on: branch, from: start.moved(to: first), count: size, derive: derive).forEach(body)
        }
    }

    func position(on branch: AddressBranch, in snapshot: Snapshot) throws -> (
        range: Stored<RangeRecord>, position: BranchPosition
    ) {
        let range = try vault.records.read(RangeRecord.self, branch.account)
        let generation = try vault.catalog.record(heldBy: branch.holder, in: snapshot)?.generation ?? 0
        return (range, BranchPosition(of: branch, record: range.value, generation: generation, in: snapshot.manifest))
    }

    private func recordBatch<Address>(
        on branch: AddressBranch, from start: AddressStart, count: Int,
        derive: @Sendable (UInt32) throws -> DerivedAddress<Address>
    ) throws -> [GivenAddress<Address>] {
        try vault.records.edit { snapshot, edit in
            let (range, position) = try position(on: branch, in: snapshot)
            let first = try start.index ?? position.nextUnused()
            try Self.checkRange(from: first, count: count)
            let derived = try Parallel.flatMap(count: count, size: 256) {
                try $0.map { try derive(UInt32(first + $0)) }
            }
            let stored = try vault.records.read(AddressRecord.self, derived.map(\.account))
            let changes = try Parallel.flatMap(count: count, size: 256) { [vault] offsets in
                try offsets.compactMap { offset -> ItemChange? in
                    var record = stored[offset].value ?? AddressRecord(account: derived[offset].account)
                    return record.add(derived[offset].owner) ? try vault.records.put(record) : nil
                }
            }
            // The range is written first, so an address beyond it means that it was put back, or has just moved on.
            if start.index == nil, changes.count < count, try vault.records.keychain.read(range.name) == range.data {
                throw CofferError(
                    .damaged,
                    "an address past the range \"\(branch.account)\" was given out: an old range was put back",
                    hint: "ask for the highest address that was given out by its index, which mends the range")
            }
            edit.expectations = [range.unchanged] + stored.map(\.unchanged)
            if let moved = position.record(reaching: first + count, from: start) {
                edit.changes = [try vault.records.put(moved)]
            }
            edit.changes += changes
            return derived.enumerated().map {
                GivenAddress(address: $1.address, index: first + $0, path: $1.owner.path)
            }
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
