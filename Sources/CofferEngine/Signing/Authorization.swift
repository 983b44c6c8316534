import CofferBitcoin
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferVault

/// A principal's permission to have some things signed, under one generation of the manifest.
///
/// It is made before any key is unwrapped, and checked again under the journal's lock, where it is final. By then the
/// manifest may have changed, and other requests may have used up a limit.
struct Authorization: AppendPrecondition {
    /// The action, keys and intent of each thing to be signed.
    private(set) var operations: [RequestOperation]
    private let principal: Principal
    private let generation: Int
    private let policy: StoredPolicy
    private let engine: Engine
    /// For a client, one for each operation. For the operator, none.
    private var pending: [PendingCharge]
    private let origin: RequestOrigin
    private let approval: SigningApproval?

    /// Throws a `JournalledRefusal` unless every key is active and, for a client, a rule allows each operation.
    init(
        of operations: [RequestOperation], from origin: RequestOrigin = RequestOrigin(), for principal: Principal,
        in snapshot: Snapshot, engine: Engine
    ) throws {
        (self.operations, self.origin, self.principal, self.engine) = (operations, origin, principal, engine)
        (generation, policy) = (snapshot.manifest.generation, snapshot.manifest.policy)
        let pending: [PendingCharge] = try operations.compactMap { operation in
            try locating(operation.place) {
                try operation.refusing(principal) {
                    try snapshot.requireNotFrozen()
                    for key in operation.keys { try snapshot.manifest.requireActive(key) }
                    // The policy does not bind the operator, who has no rules.
                    guard let rules = snapshot.clientRules else { return nil }
                    guard let intent = operation.intent else { preconditionFailure("a job always has an intent") }
                    // This calls `Policy.decide`, and throws its denial.
                    return try PendingCharge(
                        intent, keys: operation.keys, subject: principal.subject, under: rules,
                        book: WalletAddresses(engine: engine, manifest: snapshot.manifest))
                }
            }
        }
        self.pending = origin.isReplacement ? pending.map { $0.approved(by: nil) } : pending
        approval = try SigningApproval(
            of: operations, pending: pending, from: origin, by: principal, in: snapshot.manifest)
        if pending.count == 1 { self.pending[0].fingerprint = approval?.claim.fingerprint }
    }

    /// The authorization of some of an operator's operations.
    func part(_ range: Range<Int>) -> Authorization {
        var part = self
        part.operations = Array(operations[range])
        return part
    }

    /// Refuses, before any key is unwrapped, what the limits have no room for and what lacks its approval.
    func checkRoom() throws {
        var needsApproval = principal.isOperator && approval != nil
        try refusingLackOfRoom {
            do {
                try engine.limits.checkRoom(for: pending, under: policy, generation: generation)
            } catch let shortfall as Shortfall where shortfall.needsApproval && approval != nil {
                needsApproval = true
            }
        }
        guard needsApproval else { return }
        // Only a commit can open a request, so the final check is rehearsed in one, on entries that are thrown away.
        let rehearsal = UnderLock { _, commit in
            var drafts = operations.map { JournalDraft($0.action, key: nil, by: principal) }
            try origin.keyClaim?.check(&drafts, in: commit)
            try check(&drafts, in: commit)
        }
        try engine.vault.journal.append(AppendRequest([], preconditions: [rehearsal]))
    }

    /// What would be charged now. Nothing is.
    func dryRun() throws -> [RequestCharges] {
        try refusingLackOfRoom { try engine.limits.dryRun(pending, under: policy, generation: generation) }
    }

    var tags: [JournalTag] { engine.limits.tags(of: pending, under: policy) }

    /// The final check, which `JournalCommit` runs under the journal's lock. It writes the charges into the entries.
    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        let snapshot = try commit.snapshot()
        guard snapshot.manifest.generation == generation else {
            return try renewed(in: snapshot).charge(&drafts, in: commit)
        }
        try charge(&drafts, in: commit)
    }

    /// The same requests, judged by a newer manifest.
    private func renewed(in snapshot: Snapshot) throws -> Authorization {
        do {
            let view = try RequestOperation(.sign).refusing(principal) { try snapshot.seen(by: principal) }
            return try Authorization(of: operations, from: origin, for: principal, in: view, engine: engine)
        } catch let error as CofferError where error.code == .damaged {
            // A change of an address list may just have removed the items that this manifest names.
            let newer = try engine.vault.records.snapshot(noOlderThan: snapshot.manifest.generation)
            guard newer.manifest.lists != snapshot.manifest.lists else { throw error }
            return try renewed(in: newer)
        }
    }

    private func charge(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        let charge = { try engine.limits.charge($0, under: policy, generation: generation, in: commit) }
        let charges = try refusingLackOfRoom {
            try approval?.settle(pending, in: &drafts, commit: commit, charge: charge) ?? charge(pending)
        }
        for (index, charge) in charges.enumerated() {
            drafts[index].annotations += charge.members
            drafts[index].tags += charge.tags
        }
    }

    private func refusingLackOfRoom<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let shortfall as Shortfall {
            throw operations[shortfall.index].refusal(shortfall.error, of: principal)
        }
    }
}
