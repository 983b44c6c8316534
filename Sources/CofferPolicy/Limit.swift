import CofferEncoding

/// One of the things that are counted of a request. The names are stored.
package struct Measure: Hashable, Sendable {
    package let name: String

    package init(_ name: String) {
        self.name = name
    }

    /// A token's amount, or a coin's amount with the greatest fee.
    package static let amount: Measure = Measure("amount")
    package static let fee: Measure = Measure("fee")
    package static let count: Measure = Measure("count")
    /// The amount of a request that nobody has approved. It is counted only under a rule that limits it.
    package static let unapproved: Measure = Measure("unapproved")

    /// The sum of the values at a path of `where`.
    static func argument(_ path: String) -> Measure { Measure("where:" + path) }

    package var argumentPath: String? { name.hasPrefix("where:") ? String(name.dropFirst("where:".count)) : nil }
}

extension Policy {
    /// What a limit can keep one window for each of.
    @nonexhaustive
    public enum Partition: String, Sendable, CaseIterable {
        /// The key that signs, in all its versions.
        case key
        /// The client that asks.
        case client
        /// The recipient, the contract or the delegate. An amount by recipient leaves the fee out.
        case to
        /// Whom the client says that the request is for, such as a customer.
        case subject
    }

    /// The most of one measure that may be counted in any stretch of time of one length.
    package struct Limit: Hashable, Sendable {
        package let measure: Measure
        package let cap: UInt256
        package let window: Period
        /// What `cap` is an amount of.
        package let asset: Asset
        package let partition: Partition?

        static let fields: [String] = ["amount", "count", "per", "by"]
        private static let mostInList: Int = 16

        package init(measure: Measure, cap: UInt256, window: Period, asset: Asset, partition: Partition? = nil) {
            (self.measure, self.cap, self.window) = (measure, cap, window)
            (self.asset, self.partition) = (asset, partition)
        }

        /// Reads one limit or a list of them. An amount counts `measure`, in `asset`.
        static func list(in field: JSONField, of measure: Measure, in asset: Asset?) throws -> [Limit] {
            let read = { (field: JSONField) in try Limit(field.object(allowing: fields), of: measure, in: asset) }
            guard field.value.string == nil else {
                throw field.reject(
                    "is text, not a limit",
                    hint: #"write {"amount": AMOUNT, "per": "24h"} or, for no limit, "#
                        + (measure == .fee ? #""none""# : "remove it"))
            }
            guard let count = field.value.array?.count else { return [try read(field)] }
            guard count <= mostInList else { throw field.reject("is too long", hint: "give at most \(mostInList)") }
            return try field.some(read)
        }

        init(_ fields: JSONFields, of measure: Measure, in asset: Asset?) throws {
            if let null = fields.members.first(where: { $0.value == .null }) {
                throw fields.field(null).reject("is null", hint: "give a value, or remove it")
            }
            let window = try fields.required("per").parsed(by: Period.init(window:))
            let partition: Partition? = try fields["by"]?.choice()
            if let count = fields["count"] {
                guard fields["amount"] == nil else {
                    throw count.reject("stands beside an amount", hint: "give two limits, in a list")
                }
                guard measure == .amount else {
                    throw count.reject("has no meaning here", hint: "count requests in the rule's own \"limit\"")
                }
                self.init(
                    measure: .count, cap: try count.quantity(), window: window, asset: .requests, partition: partition)
                return
            }
            let amount = try fields.required("amount")
            guard let asset else {
                throw amount.reject("has no meaning for requests that spend nothing", hint: "give a \"count\"")
            }
            self.init(
                measure: measure, cap: try asset.amount(in: amount), window: window, asset: asset, partition: partition)
        }
    }

    /// A limit over several rules together.
    public struct SharedLimit: Equatable, Sendable {
        /// What refusals and `policy usage` call the limit.
        public let name: String

        let rules: [NamePattern]
        /// Its amount can be read only once its rules, and so its asset, are known.
        let field: JSONField

        init(json field: JSONField) throws {
            let fields = try field.object(allowing: ["name", "rules"] + Limit.fields)
            name = try fields.required("name").ruleName()
            rules = try fields.required("rules").some { NamePattern(rule: try $0.string()) }
            self.field = field
        }

        /// Whether two limits are written alike.
        public static func == (left: SharedLimit, right: SharedLimit) -> Bool { left.field.value == right.field.value }

        /// Finds the rules that the limit is over, by their places among `all`.
        func resolved(among all: [Rule]) throws -> (limit: Limit, rules: [Int]) {
            let fields = try field.object()
            let members = all.indices.filter { index in rules.contains { $0.matches(all[index].name) } }
            if let idle = rules.first(where: { name in !members.contains { name.matches(all[$0].name) } }) {
                throw try fields.required("rules").reject(
                    "has \(idle.text.quoted), which names no rule", hint: "check the name")
            }
            let first = all[members[0]]
            for rule in members.map({ all[$0] }) {
                guard rule.kind.fields.contains("limit") else {
                    throw field.reject("is over \"\(rule.name)\", which signs nothing", hint: "leave that rule out")
                }
                guard fields["amount"] == nil || rule.asset == first.asset else {
                    throw field.reject(
                        "is over \"\(first.name)\" and \"\(rule.name)\", which do not share an asset",
                        hint: "give each asset a limit of its own")
                }
            }
            return (try Limit(fields, of: .amount, in: first.asset), members)
        }
    }
}
