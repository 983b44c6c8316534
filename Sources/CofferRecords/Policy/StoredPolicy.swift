import CofferEncoding
import CofferPolicy

/// The policy as the manifest holds it, with the accounts that each of its limits counts.
package final class StoredPolicy: Sendable {
    package let policy: Policy
    /// One for each rule, in order.
    package let storedRules: [StoredRule]
    /// Every limit: those of the rules in order, and then those over several rules.
    package let budgets: [Budget]
    /// The lengths of their windows, each once.
    package let windows: [Period]
    /// For each account that the policy knows of, the places of the rules that count it.
    package let heirs: [LimitAccount: [Int]]

    /// One for each rule, and one for each limit over several.
    let lineages: (rules: [Lineage], shared: [Lineage])
    let closed: [ClosedAccount]

    package static let empty: StoredPolicy = StoredPolicy(.empty, lineages: ([], []), closed: [])

    init(_ policy: Policy, lineages: (rules: [Lineage], shared: [Lineage]), closed: [ClosedAccount]) {
        (self.policy, self.lineages, self.closed) = (policy, lineages, closed)
        let accounts = zip(policy.rules, lineages.rules).map { [LimitAccount(of: $0, epoch: $1.epoch)] + $1.inherited }
        func budget(
            _ name: String, _ limit: Policy.Limit, over places: [Int], counting accounts: [LimitAccount], isShared: Bool
        ) -> Budget {
            let since = places.map { (policy.rules[$0].kind, lineages.rules[$0].since) }
            return Budget(
                name: name, limit: limit, rules: places, isShared: isShared, accounts: accounts.distinct,
                since: Dictionary(since, uniquingKeysWith: max))
        }
        let own = policy.rules.enumerated().map { place, rule in
            rule.limits.map { budget(rule.name, $0, over: [place], counting: accounts[place], isShared: false) }
        }
        let shared = zip(zip(policy.limits, policy.resolvedLimits), lineages.shared).map { limit, lineage in
            let (name, resolved) = (limit.0.name, limit.1)
            let all =
                [LimitAccount(rule: name, asset: LimitAccount.shared, epoch: lineage.epoch)]
                + resolved.rules.flatMap { accounts[$0] } + lineage.inherited
            // Its windows are kept under its own name, and its one total is the sum of its rules' totals.
            let counted = all.filter { ($0.asset == LimitAccount.shared) == (resolved.limit.partition != nil) }
            return budget(name, resolved.limit, over: resolved.rules, counting: counted, isShared: true)
        }
        var byRule = own
        for budget in shared { for place in budget.rules { byRule[place].append(budget) } }
        var heirs = Dictionary(closed.map { ($0.account, [Int]()) }) { first, _ in first }
        for place in accounts.indices { for account in accounts[place] { heirs[account, default: []].append(place) } }
        (self.heirs, budgets) = (heirs, own.flatMap { $0 } + shared)
        windows = (own.joined().map(\.limit.window) + shared.map(\.limit.window)).distinct
        storedRules = policy.rules.indices.map {
            StoredRule(policy.rules[$0], accounts: accounts[$0], since: lineages.rules[$0].since, budgets: byRule[$0])
        }
    }

    /// Reads either format. In format 1 a rule has only its `since`, and inherits nothing by name.
    package convenience init(_ field: JSONField) throws {
        let fields = try field.object()
        let policy = try Policy(stored: fields.required("document"))
        let closed = try fields["closed"]?.map(ClosedAccount.init) ?? []
        let inconsistent = field.reject("is inconsistent", hint: "")
        func lineage(_ field: JSONField) throws -> Lineage {
            let fields = try field.object()
            let inherited = try fields["inherited"]?.map { field in
                guard let known = closed.dropFirst(Int(try field.integer(UInt32.self))).first else {
                    throw inconsistent
                }
                return known.account
            }
            return try Lineage(
                epoch: fields.required("epoch").integer(), since: fields.required("since").integer(),
                inherited: inherited ?? [])
        }
        let rules =
            try fields["rules"]?.map(lineage)
            ?? fields.required("since").map { Lineage(epoch: 0, since: try $0.integer()) }
        let shared = try fields["limits"]?.map(lineage) ?? []
        guard rules.count == policy.rules.count, shared.count == policy.limits.count else { throw inconsistent }
        self.init(policy, lineages: (rules, shared), closed: closed)
    }

    package var json: JSON {
        let places = Dictionary(closed.enumerated().map { ($1.account, $0) }) { first, _ in first }
        func stored(_ lineage: Lineage) -> JSON {
            .members([
                "epoch": .integer(lineage.epoch), "since": .integer(lineage.since),
                "inherited": lineage.inherited.isEmpty
                    ? nil : .array(lineage.inherited.compactMap { places[$0].map(JSON.integer) }),
            ])
        }
        return [
            "document": policy.json, "rules": .array(lineages.rules.map(stored)),
            "limits": .array(lineages.shared.map(stored)), "closed": .array(closed.map(\.json)),
        ]
    }
}

/// A rule in force.
package final class StoredRule: Sendable {
    package let rule: Policy.Rule
    /// The one that it is charged to, and then those that it inherited.
    package let accounts: [LimitAccount]
    /// The generation in which its name first stood in the policy.
    package let since: Int
    /// Its own limits, and those that it shares.
    package let budgets: [Budget]

    fileprivate init(_ rule: Policy.Rule, accounts: [LimitAccount], since: Int, budgets: [Budget]) {
        (self.rule, self.accounts, self.since, self.budgets) = (rule, accounts, since, budgets)
    }

    package var account: LimitAccount { accounts[0] }

    /// What spends is counted even while it has no limit. What spends nothing is counted only under one.
    package var isCharged: Bool { rule.asset != nil || !budgets.isEmpty }
}

/// A limit in force.
package final class Budget: Sendable {
    /// The name of its rule, or its own if it is over several.
    package let name: String
    package let limit: Policy.Limit
    /// The places of the rules that are charged to it.
    package let rules: [Int]
    package let isShared: Bool
    /// All that it counts; never empty. If it has a window for each of something, new charges go to the first.
    package let accounts: [LimitAccount]
    /// For each kind among its rules, the latest `since`.
    package let since: [Policy.Kind: Int]

    fileprivate init(
        name: String, limit: Policy.Limit, rules: [Int], isShared: Bool, accounts: [LimitAccount],
        since: [Policy.Kind: Int]
    ) {
        (self.name, self.limit, self.rules) = (name, limit, rules)
        (self.isShared, self.accounts, self.since) = (isShared, accounts, since)
    }
}

extension Array where Element: Hashable {
    /// The elements in order, each only where it first stands.
    package var distinct: [Element] {
        var seen: Set<Element> = []
        return filter { seen.insert($0).inserted }
    }
}
