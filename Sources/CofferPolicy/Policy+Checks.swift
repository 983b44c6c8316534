import CofferEncoding
import CofferEthereum

// What a policy must pass to be set. A stored policy is spared these checks, so that it always loads.
extension Policy {
    /// A field that a rule must have, if only to say that it is left open.
    struct MissingField {
        let name: String
        /// A value that restricts, to show in an error.
        let example: String
        /// The value that restricts nothing.
        var open: String = "any"
    }

    /// For each rule, the fields that it must have and lacks.
    var missingFields: [[MissingField]] {
        let sharing = Set(resolvedLimits.filter(\.limit.countsFees).flatMap(\.rules))
        return rules.enumerated().map { index, rule in
            rule.requiredFields(feesAreCounted: sharing.contains(index) || rule.limits.contains(where: \.countsFees))
                .filter { rule.json[$0.name] == nil }
        }
    }

    package func check() throws {
        for (rule, missing) in zip(rules, missingFields) where !missing.isEmpty {
            let lines = missing.map { "\"\($0.name)\": \($0.example) (or \"\($0.name)\": \"\($0.open)\")" }
            throw CofferError(
                .badInput,
                "the rule \"\(rule.name)\" has no \(missing.map { "\"\($0.name)\"" }.listed(with: "or")), "
                    + "and a rule must say what it leaves open",
                hint: "add \(lines.listed())")
        }
        for rule in rules {
            for limit in rule.limits { try Self.check(limit, of: "the rule \"\(rule.name)\"", over: [rule]) }
        }
        for (shared, resolved) in zip(limits, resolvedLimits) {
            try Self.check(resolved.limit, of: "the limit \"\(shared.name)\"", over: resolved.rules.map { rules[$0] })
        }
        for (place, rule) in rules.enumerated() {
            let earlier = index.candidates(covering: rule).prefix { $0 < place }
            guard let cover = earlier.first(where: { rules[$0].covers(rule) }) else { continue }
            throw CofferError(
                .badInput,
                "the rule \"\(rule.name)\" is unreachable: \"\(rules[cover].name)\" comes first, and matches all that it does",
                hint:
                    "put the narrower rule first; to have several limits hold, give one rule a list of them in \"limit\""
            )
        }
    }

    private static func check(_ limit: Limit, of owner: String, over rules: [Rule]) throws {
        if limit.partition == .to, let rule = rules.first(where: { !$0.kind.fields.contains("to") }) {
            throw CofferError(
                .badInput, "\(owner) has \"by\": \"to\", but \(rule.kind.rawValue) has no recipient",
                hint: "use key, client or subject")
        }
        guard limit.measure != .count else { return }
        let chains = rules.filter { $0.kind.fields.contains("chainIds") }.map(\.chainIDs)
        // Nothing says that two chains which Coffer does not know have the same coin.
        let coins = Set(
            chains.flatMap { $0 ?? [] }.map { EthereumChain(id: $0)?.coin.symbol ?? "the coin of chain \($0)" })
        guard coins.count > 1 || chains.contains(nil) else { return }
        throw CofferError(
            .badInput,
            "\(owner) limits an amount over "
                + (chains.contains(nil)
                    ? "\"chainIds\": \"any\"" : "\"chainIds\" whose coins differ: \(coins.sorted().listed())"),
            hint: "give each coin a rule of its own, with a line such as \"chainIds\": [1]")
    }
}

extension Policy.Limit {
    /// Whether this bounds all the fees of its rules.
    fileprivate var countsFees: Bool {
        if case .token = asset { false } else { measure == .amount && partition == nil }
    }
}

extension Policy.Rule {
    fileprivate func requiredFields(feesAreCounted: Bool) -> [Policy.MissingField] {
        var required: [Policy.MissingField] = []
        func require(_ name: String, _ example: String, if isNeeded: Bool = true, open: String = "any") {
            if isNeeded, kind.fields.contains(name) { required.append(.init(name: name, example: example, open: open)) }
        }
        let isPayment = [.ethereumTransfer, .ethereumToken, .bitcoinSpend].contains(kind)
        let paysFees = condition(ViaCondition.self)?.ways.contains(.transaction) ?? true
        let fees = kind == .bitcoinSpend ? "0.01 btc" : "0.1 ether"
        require("chainIds", "[1]")
        require("network", #""mainnet""#)
        require("to", #"["ADDRESS"]"#, if: !isPayment || !limits.contains { $0.measure == .amount })
        require("functions", #"["NAME(TYPE ARGUMENT)"]"#)
        require("primaryTypes", #"["NAME"]"#)
        require("where", #"{"PATH": {"in": ["self"]}}"#, if: condition(CallCondition.self)?.takesArguments ?? true)
        require("feeLimit", #"{"amount": "\#(fees)", "per": "24h"}"#, if: paysFees && !feesAreCounted, open: "none")
        return required
    }
}
