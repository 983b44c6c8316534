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
    /// How far past a branch's next unused index a client may ask. Without this limit, one request could use up the
    /// branch, or let an output count as change at an index that no wallet would search.
    package static let clientReach: Int = 10_000
}

/// Gives out addresses, and records each durably before anyone sees it. The records tell which key a transaction's
/// `from` means, how far along a branch change may lie, and which addresses a policy means when it names a key or a
/// descriptor.
struct AddressAllocator {
    let vault: Vault
    let principal: Principal

    /// Records `count` addresses of a branch, and calls `body` with each once it is durable. They begin at an index, or
    /// at the next unused one, which no other call on any machine is given.
    ///
    /// For a client, the branch must have been found through `findAllowed`.
    func allocate<Address>(
        on branch: AddressBranch, from start: AddressStart, count: Int,
        derive: @Sendable (UInt32) throws -> DerivedAddress<Address>, _ body: (GivenAddress<Address>) throws -> Void
    ) throws {
        guard let index = start.index, principal.isOperator else {
            try Self.checkRange(from: start.index ?? 0, count: count, most: AddressLimits.batchSize)
            return try admitting(on: branch, from: start.index, count: count) {
                // A client's index is never a `namedIndex`: only the operator may say how far a restored branch has
                // got.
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
            // The range is always written before its addresses. So if a "next unused" address is already recorded,
            // either another writer has just moved the range, or an old range was put back.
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
