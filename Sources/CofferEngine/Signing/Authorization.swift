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
    private let engine: Engine
    /// For a client, one for each subject. For the operator, none.
    private let pending: [PendingCharge]

    /// Throws a `JournalledRefusal` unless every key is active and, for a client, a rule allows each subject.
    init(of subjects: [RequestSubject], for principal: Principal, in snapshot: Snapshot, engine: Engine) throws {
        (self.subjects, self.principal, self.engine) = (subjects, principal, engine)
        generation = snapshot.manifest.generation
        pending = try subjects.compactMap { subject in
            try locating(subject.place) {
                try subject.refusing(principal) {
                    try snapshot.requireNotFrozen()
                    for key in subject.keys { try snapshot.manifest.requireActive(key) }
                    guard let rules = snapshot.clientRules else { return nil }
                    guard let intent = subject.intent else { preconditionFailure("a job always has an intent") }
                    return try PendingCharge(intent, keys: subject.keys, under: rules) {
                        try engine.vault.holders(of: $0, in: snapshot.manifest)
                    }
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
        try refusingLackOfRoom { try engine.limits.checkRoom(for: pending, generation: generation) }
    }

    /// What would be charged now. Nothing is.
    func dryRun() throws -> [RuleCharge] {
        try refusingLackOfRoom { try engine.limits.dryRun(pending, generation: generation) }
    }

    var tags: [JournalTag] { pending.flatMap(\.conflicts) }

    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        let snapshot = try commit.snapshot()
        guard snapshot.manifest.generation == generation else {
            let view = try RequestSubject(.sign).refusing(principal) { try snapshot.seen(by: principal) }
            return try Authorization(of: subjects, for: principal, in: view, engine: engine).check(&drafts, in: commit)
        }
        let charges = try refusingLackOfRoom { try engine.limits.charge(pending, generation: generation, in: commit) }
        for (index, charge) in charges.enumerated() {
            drafts[index].annotations += charge.members
            drafts[index].tags += charge.tags
        }
    }

    private func refusingLackOfRoom<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let refusal as LimitEvaluator.Refusal {
            throw subjects[refusal.index].refusal(refusal.error, of: principal)
        }
    }
}

extension Vault {
    /// What the wallet has an address on record for, whoever asks. A key that is disabled or lost is left out.
    ///
    /// It may run under the journal's lock, so it reads the keychain alone.
    fileprivate func holders(of destination: Destination, in manifest: Manifest) throws -> [AddressHolder] {
        let account =
            switch destination {
            case .ethereum(let address): AddressRecord.account(of: address)
            case .bitcoin(let script): AddressRecord.account(ofBitcoinScript: script)
            }
        // No address has a script that is longer than an item's name can be.
        guard account.utf8.count <= 128 else { return [] }
        return try (records.read(AddressRecord.self, account).value?.owners ?? []).compactMap { owner in
            if let label = owner.holder.descriptorLabel { return .descriptor(label: label) }
            guard let reference = owner.holder.key, let version = reference.version,
                let key = try records.read(KeyRecord.self, "\(reference.name)@\(version)").value.flatMap(
                    manifest.applied)?.key,
                Holder(key) == owner.holder, key.state == .active
            else { return nil }
            return .key(name: key.name, version: key.version, coinType: owner.path.coinType)
        }
    }
}
