import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords

/// All that was ever charged to each rule, as of one entry of the journal.
///
/// What was spent in a window is the difference of two ledgers.
struct Ledger: JournalState {
    struct Balance: Sendable {
        var total: Total = Total()
        /// The kind of rule, and the manifest's generation, at the last charge. They decide which rule inherits it.
        var kind: Policy.Kind
        var generation: Int
    }

    var head: JournalHead = .empty
    private(set) var balances: [LimitAccount: Balance] = [:]
    private(set) var shrunkSets: ShrunkSets = ShrunkSets()

    mutating func add(_ charge: Charge, at sequence: Int, generation: Int) {
        var total = balances[charge.account]?.total ?? Total()
        total.add(charge.amount)
        balances[charge.account] = Balance(total: total, kind: charge.kind, generation: generation)
        if charge.group.isNarrowed { shrunkSets.add(group: charge.group.id, at: sequence) }
    }

    mutating func apply(_ entry: JournalEntry) throws {
        if let charge = try Charge(of: entry) { add(charge, at: entry.head.sequence, generation: entry.generation) }
    }

    var size: Int { balances.count }

    var checkpoint: [JSON.Member] {
        let balances = balances.sorted { ($0.key.rule, $0.key.asset) < ($1.key.rule, $1.key.asset) }.map {
            account, balance -> JSON in
            [
                "rule": .string(account.rule), "asset": .string(account.asset), "allow": .string(balance.kind.rawValue),
                "generation": .integer(balance.generation), "total": .string(balance.total.rest.description),
                "carries": .integer(balance.total.carries),
            ]
        }
        return [JSON.Member("ledger", ["balances": .array(balances), "narrowings": shrunkSets.json])]
    }

    mutating func restore(from checkpoint: JSONFields) throws {
        let stored = try checkpoint.required("ledger").object()
        (balances, shrunkSets) = ([:], try ShrunkSets(stored.required("narrowings")))
        for balance in try stored.required("balances").map({ try $0.object() }) {
            balances[try LimitAccount(balance)] = try Balance(
                total: Total(
                    carries: balance.required("carries").integer(), rest: balance.required("total").quantity()),
                kind: balance.required("allow").choice(), generation: balance.required("generation").integer())
        }
    }
}

extension StoredRule {
    /// Whether the rule's limit counts an account: its own, or that of a rule which it may be a new name for. That is
    /// any of the same kind and asset that is gone, and was last charged before this one came.
    func counts(_ other: LimitAccount, _ balance: Ledger.Balance) -> Bool {
        other == account
            || balance.generation < since && balance.kind == rule.kind && other.asset == account?.asset
                && !accountsInForce.contains(other)
    }
}

/// A sum that cannot overflow. A rule with no cap can be charged 2²⁵⁶ − 1 at a time, and be given a limit later.
struct Total: Sendable {
    /// How many times the sum has passed 2²⁵⁶.
    private(set) var carries: Int = 0
    private(set) var rest: UInt256 = .zero

    mutating func add(_ amount: UInt256) {
        if let sum = rest.adding(amount) {
            rest = sum
        } else {
            (carries, rest) = (carries + 1, rest.subtracting(amount.negated) ?? .zero)
        }
    }

    /// What was added since an earlier value; nil if that is more than 256 bits hold.
    func increase(since earlier: Total) -> UInt256? {
        if carries == earlier.carries { return rest.subtracting(earlier.rest) }
        return carries == earlier.carries + 1 && rest < earlier.rest ? rest.adding(earlier.rest.negated) : nil
    }
}
