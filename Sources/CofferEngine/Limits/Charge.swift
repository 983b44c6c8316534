import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// What one signature adds to one rule's totals: its cost, less what the transactions that it replaces were charged.
package struct Charge: Sendable {
    package let account: LimitAccount
    let kind: Policy.Kind
    /// The chain's own coin, if it is not ether.
    package var coin: String?
    package var amounts: [Measure: UInt256] = [:]

    /// The members that are no measures.
    private static let labels: Set<String> = ["rule", "asset", "epoch", "allow", "coin"]

    /// The charges that an entry records: none, one, or for a Safe's calls one for each rule.
    package static func all(in entry: JournalEntry) throws -> [Charge] {
        guard entry.content["charge"] != nil else { return [] }
        return try entry.read { fields in
            let first = try Charge(fields.required("charge"), rule: fields.required("rule").string())
            return [first] + (try fields["otherCharges"]?.map { try Charge($0, rule: nil) } ?? [])
        }
    }

    /// The first charge of an entry leaves its rule to the entry.
    func json(isFirst: Bool) -> JSON {
        let labels =
            account.members.dropFirst(isFirst ? 1 : 0) + (coin.map { [JSON.Member("coin", .string($0))] } ?? [])
        let amounts = amounts.map { JSON.Member($0.name, .string($1.description)) }.sorted { $0.name < $1.name }
        return .object([JSON.Member("allow", .string(kind.rawValue))] + labels + amounts)
    }
}

extension Charge {
    private init(_ field: JSONField, rule: String?) throws {
        let fields = try field.object()
        try self.init(
            account: LimitAccount(fields, rule: rule), kind: fields.required("allow").choice(),
            coin: fields["coin"]?.string())
        for member in fields.members where !Self.labels.contains(member.name) {
            amounts[Measure(member.name)] = try JSONField(member.value).quantity()
        }
    }
}

/// The rule that a request passes under, and all that it is charged.
struct RequestCharges: Sendable {
    /// For a Safe's calls, the rule of the first that is charged.
    let rule: String
    var charges: [Charge] = []
    var windows: [WindowCharge] = []
    /// Nil for a request that nothing can replace.
    var group: ReplacementSet?
    /// The request whose approval covers this one, as a replacement of its transaction.
    var replacedRequest: String?

    /// What the request's entry says of it.
    var members: [JSON.Member] {
        JSON.members([
            "rule": .string(rule), "charge": charges.first?.json(isFirst: true),
            "otherCharges": charges.count > 1 ? .array(charges.dropFirst().map { $0.json(isFirst: false) }) : nil,
            "windows": windows.isEmpty ? nil : .array(windows.map(\.json)), "group": group?.json,
            "replaces": replacedRequest.map(JSON.string),
        ]).memberList
    }

    var tags: [JournalTag] { (group?.shared ?? []) + windows.map(\.tag) }
}

extension Measure {
    /// What is charged again in windows of one length, because what a request replaces has left them but not a longer one.
    func repeated(in window: Period) -> Measure { Measure("again:\(window.seconds):\(name)") }

    /// What a restored wallet counts in every window of a limit, for those windows that its backup did not carry.
    func inEvery(_ partition: Policy.Partition) -> Measure { Measure("every:\(partition.rawValue):\(name)") }
}
