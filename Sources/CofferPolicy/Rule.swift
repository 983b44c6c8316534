import CofferEncoding
import CofferEthereum

extension Policy {
    /// One kind of request that some clients may make of some keys, and on what terms.
    public struct Rule: Equatable, Sendable {
        /// What refusals, the journal and `policy usage` call the rule.
        public let name: String
        /// The kind of request that it covers.
        public let kind: Kind

        package let clients: [NamePattern]
        /// Empty for a kind of request that uses no key.
        package let keys: [NamePattern]
        /// What the rule's amounts count; nil for a kind of request that spends nothing.
        package let asset: Asset?
        /// Nil for any chain, and for a kind of request that has none.
        package let chainIDs: Set<UInt256>?
        /// Those of `limit`, `feeLimit` and `where`, which must all have room, and the budget of `approval`.
        package private(set) var limits: [Limit]
        package let approval: ApprovalTerms?
        let conditions: [any Condition]
        /// The rule as it was written, so that it is shown in its author's own units.
        var json: JSON

        init(json field: JSONField, isStored: Bool = false) throws {
            let fields = try field.object(allowing: Self.allFields)
            let kind: Kind = try fields.required("allow").choice()
            try Self.checkPlaces(of: fields, in: kind)
            let terms = try Terms(kind: kind, fields: fields, isStored: isStored)

            (self.kind, asset, chainIDs, json) = (kind, terms.asset, terms.chainIDs, field.value)
            name = try fields.required("name").ruleName()
            clients = try fields.required("clients").some { try $0.parsed(by: NamePattern.init(client:)) }
            keys =
                try kind == .editLists ? [] : fields.required("keys").some { try $0.parsed(by: NamePattern.init(key:)) }
            conditions = try kind.conditions.map { try $0.init(terms) }
            approval = try fields["approval"].map { try ApprovalTerms($0, asset: terms.asset) }
            limits = try fields["limit"].map { try Limit.list(in: $0, of: .amount, in: terms.asset) } ?? []
            if let feeLimit = fields["feeLimit"], feeLimit.value != "none" {
                limits += try Limit.list(in: feeLimit, of: .fee, in: terms.coin)
            }
            limits += content?.filters.flatMap(\.limits) ?? []
            guard let budget = approval?.budget else { return }
            limits.append(budget)
            // The budget counts no fee. Without this, a client could burn the whole `limit` as fees that nobody approves.
            if kind != .ethereumToken, fields["feeLimit"]?.value != "none",
                !limits.contains(where: { $0.measure == .fee && $0.partition == nil })
            {
                limits.append(Limit(measure: .fee, cap: budget.cap, window: budget.window, asset: budget.asset))
            }
        }

        /// Whether two rules are written alike.
        public static func == (left: Rule, right: Rule) -> Bool { left.json == right.json }

        package func names(client: String) -> Bool { clients.contains { $0.matches(client) } }

        /// A key that is yet to be made has no version.
        package func names(key name: String, version: Int?) -> Bool {
            keys.contains { $0.matches(name, version: version) }
        }

        /// Whether this rule plainly matches every request that `other` does.
        package func covers(_ other: Rule) -> Bool {
            kind == other.kind && clients.covers(other.clients) && keys.covers(other.keys)
                && zip(conditions, other.conditions).allSatisfy { $0.covers(any: $1) }
        }

        /// Whether plainly no request meets the conditions of both rules, whoever makes it with whichever key.
        package func excludes(_ other: Rule) -> Bool {
            kind != other.kind || zip(conditions, other.conditions).contains { $0.excludes(any: $1) }
        }

        /// The rule's own `maxFee`.
        package var maxFee: UInt256? { condition(FeeCap.self)?.own }

        /// The sets in which an address must be, in `to` and `in`, and those in which it must not, in `notIn`.
        package var addressSets: (allowed: [AddressSet], excluded: [AddressSet]) {
            let filters = content?.filters ?? []
            let sets = [condition(RecipientCondition.self)?.recipients] + filters.map(\.allowed?.addresses)
            return (sets.compactMap { $0 }, filters.compactMap(\.excluded?.addresses))
        }

        /// The signatures in `functions`, as they were written.
        package var functions: [String] { json["functions"]?.array?.compactMap(\.string) ?? [] }

        /// The lists that the rule lets a client edit.
        package var editedLists: [NamePattern] { condition(ListCondition.self)?.names ?? [] }

        /// The fields that say `"any"` or `"none"`.
        package var openFields: [String] {
            kind.fields.filter { json[$0] == ($0 == "feeLimit" ? "none" : "any") }
        }

        var content: (any ContentCondition)? { conditions.first as? any ContentCondition }

        func condition<Term: Condition>(_: Term.Type) -> Term? { conditions.lazy.compactMap { $0 as? Term }.first }

        private static let commonFields: [String] = ["name", "clients", "allow"]
        private static let allFields: [String] = commonFields + Set(Kind.allCases.flatMap(\.fields)).sorted()

        /// A restriction that was dropped in silence would allow more than its author meant.
        private static func checkPlaces(of fields: JSONFields, in kind: Kind) throws {
            let known = kind.fields
            for member in fields.members where !commonFields.contains(member.name) {
                guard known.contains(member.name) else {
                    throw fields.field(member).reject(
                        "has no meaning in a rule that allows \(kind.rawValue)",
                        hint: "such a rule takes \(known.listed())")
                }
                guard member.value != .null else {
                    throw fields.field(member).reject("is null", hint: "give a value, or remove it")
                }
            }
        }
    }
}
