import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

/// What a stretch of the journal has spent, by rule, key and asset.
///
/// A rule's totals are the sums of its charges, which its limits count too. The operator is charged nothing, so those
/// totals come from the intents, reckoned in the same way.
package struct JournalReport {
    package struct Heading: Hashable {
        /// Nil for the operator.
        package let rule: String?
        package let key: String?
        /// Nil for requests that spend nothing, such as messages.
        package let asset: Policy.Asset?
        /// The chain's id or Bitcoin's network. Only the operator's totals are kept apart by it.
        package let chain: String?
    }

    package struct Totals {
        package var requests: UInt256 = .zero
        /// A token's amount, or a coin's amount with the greatest fee.
        package var amount: UInt256 = .zero
        /// The greatest fees, in the chain's coin.
        package var fee: UInt256 = .zero

        func combined(with other: Totals, by combine: (UInt256, UInt256) -> UInt256) -> Totals {
            Totals(
                requests: combine(requests, other.requests), amount: combine(amount, other.amount),
                fee: combine(fee, other.fee))
        }
    }

    private var totals: [Heading: Totals] = [:]
    private var payments: OperatorPayments = OperatorPayments()

    /// Reads the range once, in memory that does not grow with it.
    package init(of range: JournalRange, in journal: Journal, progress: ProgressHandler?) throws {
        try journal.forEachEntry(in: range) { entry in
            try add(entry)
            progress?(entry.head.sequence - range.after.sequence, range.count)
        }
    }

    /// By rule, with the operator last, and then by key and asset.
    package var lines: [(heading: Heading, totals: Totals)] {
        func order(_ heading: Heading) -> [String] {
            [
                heading.rule == nil ? "operator" : "", heading.rule, heading.key, heading.asset?.description,
                heading.chain,
            ]
            .map { $0 ?? "" }
        }
        return totals.map { ($0, $1) }.sorted { order($0.0).lexicographicallyPrecedes(order($1.0)) }
    }

    private mutating func add(_ entry: JournalEntry) throws {
        // What a restore carries over was spent by the wallet that was backed up.
        guard entry.action != JournalAction.limitCarry.name else { return }
        let charges = try Charge.all(in: entry)
        for charge in charges {
            // Format 1 charged only amounts. There, a request is new if it began its own set of replacements.
            let isNew = entry.content["group"]?["id"].map { $0 == .integer(entry.head.sequence) } ?? true
            add(
                Totals(
                    requests: charge.amounts[.count] ?? (isNew ? 1 : 0), amount: charge.amounts[.amount] ?? .zero,
                    fee: charge.amounts[.fee] ?? .zero),
                under: Heading(rule: charge.account.rule, key: entry.key, asset: charge.asset, chain: nil))
        }
        guard charges.isEmpty, entry.outcome == .signed else { return }
        if entry.rule == nil, let (heading, added) = try payments.add(entry) {
            add(added, under: heading)
        } else {
            add(Totals(requests: 1), under: Heading(rule: entry.rule, key: entry.key, asset: nil, chain: nil))
        }
    }

    private mutating func add(_ more: Totals, under heading: Heading) {
        totals[heading] = more.combined(with: totals[heading] ?? Totals()) { $0.saturating(adding: $1) }
    }
}

extension Charge {
    fileprivate var asset: Policy.Asset? {
        switch account.asset {
        case Policy.Asset.ether.description: coin.map(Policy.Asset.coin) ?? .ether
        case Policy.Asset.bitcoin.description: .bitcoin
        default: (try? EthereumAddress(parsing: account.asset)).map(Policy.Asset.token)
        }
    }
}

/// The operator's transactions. Those of which only one can be mined count once, at the largest.
private struct OperatorPayments {
    private final class Alternatives {
        /// The nonce, or the coins, that all of them use.
        var shared: Set<String>
        var peaks: [(heading: JournalReport.Heading, totals: JournalReport.Totals)] = []

        init(shared: Set<String>) {
            self.shared = shared
        }
    }

    /// How many nonces and coins are remembered at least. A transaction that replaces an older one counts as new.
    private static let reach: Int = 20_000

    private var recent: [String: Alternatives] = [:]
    private var earlier: [String: Alternatives] = [:]

    /// What a signed entry adds to the totals; nil if it is no transaction.
    mutating func add(_ entry: JournalEntry) throws -> (JournalReport.Heading, JournalReport.Totals)? {
        guard let (heading, cost, conflicts) = try Self.payment(in: entry) else { return nil }
        let replaced = conflicts.lazy.compactMap { [recent, earlier] conflict in
            (recent[conflict] ?? earlier[conflict]).flatMap { $0.shared.contains(conflict) ? $0 : nil }
        }.first
        let set = replaced ?? Alternatives(shared: Set(conflicts))
        set.shared.formIntersection(conflicts)
        if recent.count >= Self.reach { (earlier, recent) = (recent, [:]) }
        for conflict in set.shared { recent[conflict] = set }

        let peak = set.peaks.first { $0.heading == heading }?.totals ?? JournalReport.Totals()
        set.peaks = set.peaks.filter { $0.heading != heading } + [(heading, cost.combined(with: peak, by: max))]
        return (heading, cost.combined(with: peak) { $0.less($1) })
    }

    private static func payment(in entry: JournalEntry) throws
        -> (JournalReport.Heading, JournalReport.Totals, conflicts: [String])?
    {
        guard entry.content["intent"]?["fee"] != nil else { return nil }
        return try entry.read { fields in
            let intent = try fields.required("intent").object()
            let (amount, fee) = try (intent["amount"]?.quantity() ?? .zero, intent["fee"]?.quantity() ?? .zero)
            var totals = JournalReport.Totals(requests: 1, amount: amount.saturating(adding: fee), fee: fee)
            var (asset, chain, conflicts) = (Policy.Asset.bitcoin, try intent["network"]?.string(), [String]())
            if chain != nil {
                let coins = try intent["coins"]?.map { try $0.object().required("outpoint").string() }
                conflicts = coins.map { Array($0.sorted().prefix(1024)) } ?? entry.hash.map { [$0] } ?? []
            } else {
                let id = try intent["chain"]?.quantity()
                (asset, chain) = (Policy.Asset(EthereumCoin(ofChain: id)), id?.description)
                if let token = try intent["token"]?.parsed(by: EthereumAddress.init(parsing:)) {
                    (asset, totals.amount) = (.token(token), amount)
                }
                if let from = try intent["from"]?.string(), let nonce = try intent["nonce"]?.quantity() {
                    conflicts = ["\(chain ?? "") \(from) \(nonce)"]
                }
            }
            return (JournalReport.Heading(rule: nil, key: entry.key, asset: asset, chain: chain), totals, conflicts)
        }
    }
}
