import CofferEncoding
import CofferRecords

/// Where on a branch a request for addresses begins.
package enum AddressStart: Sendable {
    /// At the next unused index.
    case next
    /// At an index that the caller did not choose: a default, or one that signing happened to need.
    case index(Int)
    /// At an index that the caller chose. After a restore, this is how the operator tells Coffer the highest address
    /// that was given out.
    case namedIndex(Int)

    /// The start of a later batch of the same request.
    func moved(to index: Int) -> AddressStart {
        isNamed ? .namedIndex(index) : .index(index)
    }

    var isNamed: Bool { if case .namedIndex = self { true } else { false } }

    var index: Int? {
        switch self {
        case .next: nil
        case .index(let index), .namedIndex(let index): index
        }
    }
}

/// How far a branch's addresses have been given out. It combines the branch's record with the restores that the record
/// does not account for yet, each of which may have lost addresses.
struct BranchPosition {
    private let record: RangeRecord
    private let restores: [RestorePoint]

    /// `generation` is the one in which the branch's key was stored.
    init(of branch: AddressBranch, record: RangeRecord?, generation: Int, in manifest: Manifest) {
        var record = record ?? RangeRecord(account: branch.account, next: 0)
        record.next = max(record.next, branch.firstUnused)
        self.record = record
        restores = manifest.restores.filter { $0.generation > max(generation, record.restore) }
    }

    /// The first index that is known to be unused.
    func nextUnused() throws -> Int {
        guard isKnown else {
            let byIndex: Phrase =
                "as the operator, ask for this branch's highest address that was given out \(.byIndex)"
            // Advise restoring again only if that would help. It cannot change an earlier restore, which is part of the
            // backup itself.
            let isOnlyLastUnknown = restores.dropLast().allSatisfy { $0.skippedAddresses != nil }
            throw CofferError(
                .refused, "the wallet was restored, and does not know which addresses were given out since its backup",
                advice: isOnlyLastUnknown ? "\(byIndex); or restore again with \(.skipAddresses)" : byIndex)
        }
        return end
    }

    /// The record once the addresses below `limit` are given out; nil if that changes nothing.
    func record(reaching limit: Int, from start: AddressStart) -> RangeRecord? {
        var new = record
        new.next = max(record.next, limit)
        // An index below those that the backup already knew cannot be the highest that was given out. So asking for it
        // leaves the branch's position unknown.
        let isSettled = start.isNamed && limit >= record.next || isKnown
        if isSettled, let last = restores.last { (new.next, new.restore) = (max(end, limit), last.generation) }
        return new == record ? nil : new
    }

    private var isKnown: Bool { restores.allSatisfy { $0.skippedAddresses != nil } }
    /// One past the highest index that may have been given out, as far as is known.
    var end: Int { restores.compactMap(\.skippedAddresses).reduce(record.next, +) }
}
