import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords

/// All that was ever charged to each account, as of one entry of the journal.
///
/// What was spent in a window is the difference of two ledgers.
struct Ledger: JournalState {
    struct Balance: Sendable {
        var totals: [Measure: Total] = [:]
        /// The kind of rule, the manifest's generation and the journal's clock at the last charge.
        var kind: Policy.Kind
        var generation: Int = 0
        var clock: Int = 0
    }

    var head: JournalHead = .empty
    private(set) var shrunkSets: ShrunkSets = ShrunkSets()
    /// How many accounts there are.
    private(set) var size: Int = 0

    // Every commit changes a copy of the ledger. So that it need not copy every balance, the few that were charged of late
    // are kept apart, and hide those in `settled`.
    private var recent: [LimitAccount: Balance] = [:]
    private var settled: [LimitAccount: Balance] = [:]
    private static let mostRecent: Int = 48

    subscript(account: LimitAccount) -> Balance? { recent[account] ?? settled[account] }

    var balances: [LimitAccount: Balance] { settled.merging(recent) { $1 }.filter { !$0.key.rule.isEmpty } }

    /// What was charged to these accounts since an earlier ledger.
    func increase(of measures: [Measure], in accounts: [LimitAccount], since earlier: Ledger) -> UInt256 {
        var sum = UInt256.zero
        for account in accounts {
            guard let now = self[account]?.totals else { continue }
            let before = earlier[account]?.totals
            for measure in measures {
                guard let total = now[measure] else { continue }
                sum = sum.saturating(adding: total.increase(since: before?[measure] ?? Total()))
            }
        }
        return sum
    }

    /// An account that holds the sum of all accounts of an asset. No rule has its empty name, and it is not stored.
    static func sum(ofAsset asset: String) -> LimitAccount { LimitAccount(rule: "", asset: asset, epoch: 0) }

    mutating func add(_ charges: [Charge], generation: Int, clock: Int) {
        for charge in charges {
            let totals = charge.amounts.mapValues { Total().adding($0) }
            add(Balance(totals: totals, kind: charge.kind, generation: generation, clock: clock), to: charge.account)
        }
    }

    mutating func noteNarrowing(ofGroup id: Int, at sequence: Int) { shrunkSets.add(group: id, at: sequence) }

    mutating func apply(_ entry: JournalEntry) throws {
        add(try Charge.all(in: entry), generation: entry.generation, clock: entry.clock)
        guard entry.content["group"]?["narrowed"] == true else { return }
        noteNarrowing(
            ofGroup: try entry.read { try $0.required("group").object().required("id").integer() },
            at: entry.head.sequence)
    }

    private mutating func add(_ more: Balance, to account: LimitAccount) {
        if self[account] == nil { size += 1 }
        for account in [account, Self.sum(ofAsset: account.asset)] {
            var balance = more
            balance.totals.merge(self[account]?.totals ?? [:]) { $0.adding($1) }
            recent[account] = balance
        }
        guard recent.count > Self.mostRecent else { return }
        settled.merge(recent) { $1 }
        recent = [:]
    }

    // MARK: Checkpoints

    var checkpoint: [JSON.Member] {
        let sorted = balances.sorted {
            ($0.key.rule, $0.key.asset, $0.key.epoch) < ($1.key.rule, $1.key.asset, $1.key.epoch)
        }
        let stored = sorted.map { account, balance -> JSON in
            let totals = balance.totals.map { JSON.Member($0.name, $1.json) }.sorted { $0.name < $1.name }
            let rest: JSON = [
                "allow": .string(balance.kind.rawValue), "generation": .integer(balance.generation),
                "clock": .integer(balance.clock), "totals": .object(totals),
            ]
            return .object(account.members + rest.memberList)
        }
        return [JSON.Member("ledger", ["balances": .array(stored), "narrowings": shrunkSets.json])]
    }

    mutating func restore(from checkpoint: JSONFields) throws {
        let stored = try checkpoint.required("ledger").object()
        (recent, settled, size, shrunkSets) = ([:], [:], 0, try ShrunkSets(stored.required("narrowings")))
        for fields in try stored.required("balances").map({ try $0.object() }) {
            var balance = try Balance(
                kind: fields.required("allow").choice(), generation: fields.required("generation").integer(),
                clock: fields["clock"]?.integer() ?? 0)
            if let totals = try fields["totals"]?.object() {
                for member in totals.members { balance.totals[Measure(member.name)] = try Total(totals.field(member)) }
            } else {
                // Format 1 counted only amounts.
                balance.totals[.amount] = try Total(
                    JSONField([fields.required("carries").value, fields.required("total").value]))
            }
            add(balance, to: try LimitAccount(fields))
        }
    }
}
