import CofferEncoding

/// The rules that say what each client may have signed. Nothing is allowed unless a rule allows it.
public struct Policy: Equatable, Sendable, CustomStringConvertible {
    /// The rules in order. The first whose terms match a request decides it, even if one of its limits has no room.
    public private(set) var rules: [Rule]
    /// The limits over several rules.
    public let limits: [SharedLimit]

    /// For each of `limits`, what it says, and the places of its rules.
    package let resolvedLimits: [(limit: Limit, rules: [Int])]
    /// What no rule may pay, call or delegate to.
    package let denied: AddressSet?
    let index: RuleIndex
    private let denyList: JSON?

    /// The policy of a new wallet, which allows nothing.
    public static let empty: Policy = Policy()

    private init() {
        (rules, limits, resolvedLimits, denied, denyList, index) = ([], [], [], nil, nil, RuleIndex([]))
    }

    /// Makes a policy, with the checks of a policy file. `deny` holds addresses of either chain, and lists.
    public init(rules: [Rule], limits: [SharedLimit] = [], deny: [Recipient<String>] = []) throws {
        try self.init(
            unchecked: rules, limits: limits,
            deny: deny.isEmpty ? nil : JSONField(.strings(deny.map(\.description)), path: "deny"))
        try check()
    }

    /// Reads a policy file. It is `badInput` if a field is unknown, misplaced, repeated or null, if a rule does not say
    /// what it leaves open, or if a rule cannot be reached.
    public init(parsing saved: [UInt8]) throws {
        try self.init(json: JSONField(JSON(parsing: saved)))
    }

    package init(json: JSONField) throws {
        try self.init(unchecked: json, isStored: false)
        try check()
    }

    /// Reads a policy that was once set, perhaps by an earlier release. What a rule left open is written out.
    package init(stored json: JSONField) throws {
        try self.init(unchecked: json, isStored: true)
        for (index, missing) in missingFields.enumerated() {
            for field in missing { rules[index].json[field.name] = .string(field.open) }
        }
    }

    private init(unchecked json: JSONField, isStored: Bool) throws {
        let fields = try json.object(allowing: ["deny", "limits", "rules"])
        if let null = fields.members.first(where: { $0.value == .null }) {
            throw fields.field(null).reject("is null", hint: "give a value, or remove it")
        }
        let rules = try fields.required("rules").map { field in
            try locating(field.value["name"]?.string.map { "the rule \($0.quoted)" }) {
                try Rule(json: field, isStored: isStored)
            }
        }
        try self.init(
            unchecked: rules, limits: fields["limits"]?.map(SharedLimit.init(json:)) ?? [], deny: fields["deny"])
    }

    private init(unchecked rules: [Rule], limits: [SharedLimit], deny: JSONField?) throws {
        // Spending is counted by name.
        for (names, things) in [(rules.map(\.name), "rules"), (limits.map(\.name), "limits")] {
            var seen: Set<String> = []
            guard let repeated = names.first(where: { !seen.insert($0).inserted }) else { continue }
            throw CofferError(
                .badInput, "two \(things) are named \(repeated.quoted)", hint: "give each a name of its own")
        }
        (self.rules, self.limits, denyList, index) = (rules, limits, deny?.value, RuleIndex(rules))
        resolvedLimits = try limits.map { limit in
            try locating("the limit \"\(limit.name)\"") { try limit.resolved(among: rules) }
        }
        denied = try deny.map { field in
            var set = AddressSet()
            _ = try field.map { try $0.parsed { try set.insert(listOrAddress: $0) } }
            return set
        }
    }

    /// Whether two policies are written alike.
    public static func == (left: Policy, right: Policy) -> Bool { left.json == right.json }

    package var json: JSON {
        .members([
            "deny": denyList, "limits": limits.isEmpty ? nil : .array(limits.map(\.field.value)),
            "rules": .array(rules.map(\.json)),
        ])
    }

    /// The policy as a file that `init(parsing:)` reads.
    public var description: String { json.indented }

    /// The lists that forbid: those of `deny` and `notIn`. Without one, the requests that it is asked about are refused.
    package var forbiddingLists: Set<String> {
        rules.flatMap(\.addressSets.excluded).reduce(denied?.lists ?? []) { $0.union($1.lists) }
    }
}
