import CofferEncoding
import CofferPolicy

/// What spending is counted under: a rule's name and asset, from one change of the policy on.
///
/// When a rule is narrowed or split, its account is closed and it gets a new one. Whichever rules take over its requests
/// then count the closed account beside their own, so no change of the policy makes room under a limit.
package struct LimitAccount: Hashable, Sendable {
    package let rule: String
    /// `ether` for the coin of any Ethereum chain, `bitcoin`, a token's address, or `none`.
    package let asset: String
    /// The generation of the manifest that opened it; 0 if that was in format 1.
    package let epoch: Int

    /// The asset of an account that only names the windows of a limit over several rules.
    package static let shared: String = "shared"

    package init(rule: String, asset: String, epoch: Int) {
        (self.rule, self.asset, self.epoch) = (rule, asset, epoch)
    }

    package init(of rule: Policy.Rule, epoch: Int) {
        let asset = if case .coin = rule.asset { Policy.Asset.ether } else { rule.asset }
        self.init(rule: rule.name, asset: asset?.description ?? "none", epoch: epoch)
    }

    package init(_ fields: JSONFields, rule: String? = nil) throws {
        try self.init(
            rule: fields["rule"]?.string() ?? rule ?? fields.required("rule").string(),
            asset: fields.required("asset").string(), epoch: fields["epoch"]?.integer() ?? 0)
    }

    package var members: [JSON.Member] {
        [.init("rule", .string(rule)), .init("asset", .string(asset)), .init("epoch", .integer(epoch))]
    }
}

/// The accounts that one rule, or one limit over several, counts.
struct Lineage: Sendable {
    /// That of its own account.
    var epoch: Int
    /// The generation in which its name first stood in the policy.
    var since: Int
    var inherited: [LimitAccount] = []
}

/// An account that is no longer charged, with whose requests it was charged for.
struct ClosedAccount: Sendable {
    let account: LimitAccount
    let kind: Policy.Kind?
    /// Empty if the rule went on as it was, so that its newer account speaks for all of its requests.
    var clients: [NamePattern] = []
    var keys: [NamePattern] = []
    var chainIDs: Set<UInt256>?
    /// When it was closed, in milliseconds by the journal's clock.
    let time: Int

    var json: JSON {
        var json = JSON.members([
            "allow": kind.map { .string($0.rawValue) }, "clients": .strings(clients.map(\.description)),
            "keys": .strings(keys.map(\.description)), "time": .integer(time),
            "chainIds": chainIDs.map { .strings($0.sorted().map(\.description)) },
        ])
        for member in account.members { json[member.name] = member.value }
        return json
    }
}

extension ClosedAccount {
    init(_ field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            account: LimitAccount(fields), kind: fields["allow"]?.choice(),
            clients: fields.required("clients").map { try $0.parsed(by: NamePattern.init(client:)) },
            keys: fields.required("keys").map { try $0.parsed(by: NamePattern.init(key:)) },
            chainIDs: fields["chainIds"].map { Set(try $0.map { try $0.quantity() }) },
            time: fields.required("time").integer())
    }
}
