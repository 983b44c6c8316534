import CofferBitcoin
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferVault

/// The finding that a principal may have some things signed, under one generation of the manifest.
///
/// It is made before any key is unwrapped, and checked again under the journal's lock, where it is final. By then the
/// manifest may have changed, and other requests may have used up a limit.
struct Authorization: AppendPrecondition {
    private(set) var subjects: [RequestSubject]
    private let principal: Principal
    private let generation: Int
    private let policy: StoredPolicy
    private let engine: Engine
    /// For a client, one for each subject. For the operator, none.
    private let pending: [PendingCharge]

    /// Throws a `JournalledRefusal` unless every key is active and, for a client, a rule allows each subject.
    init(of subjects: [RequestSubject], for principal: Principal, in snapshot: Snapshot, engine: Engine) throws {
        (self.subjects, self.principal, self.engine) = (subjects, principal, engine)
        (generation, policy) = (snapshot.manifest.generation, snapshot.manifest.policy)
        pending = try subjects.compactMap { subject in
            try locating(subject.place) {
                try subject.refusing(principal) {
                    try snapshot.requireNotFrozen()
                    for key in subject.keys { try snapshot.manifest.requireActive(key) }
                    guard let rules = snapshot.clientRules else { return nil }
                    guard let intent = subject.intent else { preconditionFailure("a job always has an intent") }
                    return try PendingCharge(
                        intent, keys: subject.keys, subject: principal.subject, under: rules,
                        book: WalletAddresses(engine: engine, manifest: snapshot.manifest))
                }
            }
        }
    }

    /// The authorization of some of an operator's subjects.
    func part(_ range: Range<Int>) -> Authorization {
        var part = self
        part.subjects = Array(subjects[range])
        return part
    }

    /// Refuses, before any key is unwrapped, what the limits have no room for.
    func checkRoom() throws {
        try refusingLackOfRoom { try engine.limits.checkRoom(for: pending, under: policy, generation: generation) }
    }

    /// What would be charged now. Nothing is.
    func dryRun() throws -> [RequestCharges] {
        try refusingLackOfRoom { try engine.limits.dryRun(pending, under: policy, generation: generation) }
    }

    var tags: [JournalTag] { engine.limits.tags(of: pending, under: policy) }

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
            let view = try RequestSubject(.sign).refusing(principal) { try snapshot.seen(by: principal) }
            return try Authorization(of: subjects, for: principal, in: view, engine: engine)
        } catch let error as CofferError where error.code == .damaged {
            // A change of an address list may just have removed the items that this manifest names.
            let newer = try engine.vault.records.snapshot(noOlderThan: snapshot.manifest.generation)
            guard newer.manifest.lists != snapshot.manifest.lists else { throw error }
            return try renewed(in: newer)
        }
    }

    private func charge(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        let charges = try refusingLackOfRoom {
            try engine.limits.charge(pending, under: policy, generation: generation, in: commit)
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
            throw subjects[shortfall.index].refusal(shortfall.error, of: principal)
        }
    }
}
