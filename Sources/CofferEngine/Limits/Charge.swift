import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// What one signature adds to a rule's spending.
struct Charge: Sendable {
    let account: LimitAccount
    let kind: Policy.Kind
    /// The request's cost, less what the transactions that it replaces were charged.
    let amount: UInt256
    let group: ReplacementSet

    /// The charge that an entry records, if it has one.
    init?(of entry: JournalEntry) throws {
        guard entry.content["charge"] != nil else { return nil }
        self = try entry.read { fields in
            let charge = try fields.required("charge").object()
            return try Charge(
                account: LimitAccount(rule: fields.required("rule").string(), asset: charge.required("asset").string()),
                kind: charge.required("allow").choice(), amount: charge.required("amount").quantity(),
                group: ReplacementSet(fields.required("group"), at: entry.head.sequence))
        }
    }

    init(account: LimitAccount, kind: Policy.Kind, amount: UInt256, group: ReplacementSet) {
        self.account = account
        self.kind = kind
        self.amount = amount
        self.group = group
    }

    var json: JSON {
        ["allow": .string(kind.rawValue), "asset": .string(account.asset), "amount": .string(amount.description)]
    }
}

/// The rule that a request passes under, and what it is charged.
struct RuleCharge: Sendable {
    let stored: StoredRule
    /// Nil for a kind of request that spends nothing.
    let charge: Charge?

    /// What the request's entry says of it.
    var members: [JSON.Member] {
        let rule = JSON.Member("rule", .string(stored.rule.name))
        guard let charge else { return [rule] }
        return [rule, JSON.Member("charge", charge.json), JSON.Member("group", charge.group.json)]
    }

    var tags: [JournalTag] { charge?.group.shared ?? [] }
}
