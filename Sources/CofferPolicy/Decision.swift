import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// What one client's rules say of a request, before their rolling limits are counted.
package struct Decision: Sendable {
    /// A rule, by its place among those that were given, and what its limit would count.
    package typealias Option = (rule: Int, cost: UInt256)

    /// The rules that allow the request, in order, as far as the first that has no limit.
    package private(set) var allowing: [Option] = []
    /// For a cancel: the rules under which it may pass, if they allowed the transaction that it replaces.
    package private(set) var cancelling: [Option] = []
    /// Of the rules that are about this kind of request and these keys, the one with the fewest failures.
    private var nearest: (rule: Int, failures: [String])?

    /// `keys` are all that would sign. One that is yet to be made has no version.
    package init(
        of intent: Intent, keys: [(name: String, version: Int?)], by rules: [Policy.Rule], book: AddressBook
    ) throws {
        var isSettled = false
        for (index, rule) in rules.enumerated() where keys.allSatisfy(rule.names) {
            if case .ethereum(let request) = intent, request.isCancel, rule.asset?.ofFees == .ether,
                rule.failuresOfChainAndFee(request).isEmpty
            {
                cancelling.append((index, rule.cost(of: intent)))
            }
            guard !isSettled, rule.covers(intent) else { continue }
            let failures = try rule.failures(of: intent, book: book)
            if failures.isEmpty {
                allowing.append((index, rule.cost(of: intent)))
                isSettled = rule.limit == nil
            } else if failures.count < nearest?.failures.count ?? .max {
                nearest = (index, failures)
            }
        }
        guard allowing.isEmpty, nearest == nil else { return }
        nearest = Self.nearestOfAnotherSort(to: intent, keys: keys, among: rules)
    }

    /// Why no rule allows the request. `rules` are those that it was judged by.
    package func refusal(among rules: [Policy.Rule]) -> CofferError {
        guard let nearest else {
            return CofferError(
                Refusal(.noRule), "no rule allows this request, and none comes near",
                advice: "ask the operator to add one")
        }
        return .refusal(by: rules[nearest.rule], nearest.failures.joined(separator: "; "))
    }

    /// A rule for this kind of request but other keys, or else for these keys but another kind of request.
    private static func nearestOfAnotherSort(
        to intent: Intent, keys: [(name: String, version: Int?)], among rules: [Policy.Rule]
    ) -> (rule: Int, failures: [String])? {
        if let index = rules.firstIndex(where: { $0.covers(intent) }),
            let key = keys.first(where: { !rules[index].names(key: $0.name, version: $0.version) })
        {
            return (index, ["its \"keys\" do not list \(key.name)\(key.version.map { "@\($0)" } ?? "")"])
        }
        return rules.firstIndex { keys.allSatisfy($0.names) }.map {
            ($0, ["it allows \(rules[$0].kind.rawValue), not \(intent.kind?.rawValue ?? "this kind of request")"])
        }
    }
}

extension CofferError {
    /// The refusal of a request for which `rule` came nearest.
    package static func refusal(
        by rule: Policy.Rule, _ failure: String, hint: String = "change the request, or ask the operator for a rule"
    ) -> CofferError {
        CofferError(
            Refusal(.noRule, rule: rule.name),
            "no rule allows this request; \"\(rule.name)\" comes nearest, but \(failure)", advice: "\(hint)")
    }
}
