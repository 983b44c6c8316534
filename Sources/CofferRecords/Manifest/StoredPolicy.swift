import CofferEncoding
import CofferPolicy

/// The policy as the manifest holds it, with the generation in which each rule's name first stood in it.
package struct StoredPolicy: Sendable {
    package let policy: Policy
    /// One for each rule, in order.
    package let storedRules: [StoredRule]

    package static let empty: StoredPolicy = StoredPolicy(.empty, since: [])

    private init(_ policy: Policy, since generations: [Int]) {
        let accounts = Set(policy.rules.compactMap(LimitAccount.init(of:)))
        self.policy = policy
        storedRules = zip(policy.rules, generations).map { StoredRule($0, since: $1, accountsInForce: accounts) }
    }

    package init(_ field: JSONField) throws {
        let fields = try field.object()
        let policy = try Policy(json: fields.required("document"))
        let generations: [Int] = try fields.required("since").map { try $0.integer() }
        guard generations.count == policy.rules.count else { throw field.reject("is inconsistent", hint: "") }
        self.init(policy, since: generations)
    }

    package var json: JSON { ["document": policy.json, "since": .array(storedRules.map { .integer($0.since) })] }

    /// The policy that takes this one's place in the given generation.
    package func replaced(by policy: Policy, in generation: Int) -> StoredPolicy {
        let known = Dictionary(storedRules.map { ($0.account, $0.since) }) { first, _ in first }
        return StoredPolicy(
            policy, since: policy.rules.map { LimitAccount(of: $0).flatMap { known[$0] } ?? generation })
    }
}

/// A rule in force.
package final class StoredRule: Sendable {
    package let rule: Policy.Rule
    /// Where it is charged; nil for a kind of request that spends nothing.
    package let account: LimitAccount?
    /// The generation in which its account first stood in the policy.
    package let since: Int
    package let accountsInForce: Set<LimitAccount>

    fileprivate init(_ rule: Policy.Rule, since: Int, accountsInForce: Set<LimitAccount>) {
        self.rule = rule
        self.account = LimitAccount(of: rule)
        self.since = since
        self.accountsInForce = accountsInForce
    }
}

/// What spending is counted under: a rule's name, for as long as the rule is about the same asset.
package struct LimitAccount: Hashable, Sendable {
    package let rule: String
    package let asset: String

    package init(rule: String, asset: String) {
        (self.rule, self.asset) = (rule, asset)
    }

    package init(_ fields: JSONFields) throws {
        (rule, asset) = try (fields.required("rule").string(), fields.required("asset").string())
    }

    fileprivate init?(of rule: Policy.Rule) {
        guard let asset = rule.asset else { return nil }
        (self.rule, self.asset) = (rule.name, asset.description)
    }
}
