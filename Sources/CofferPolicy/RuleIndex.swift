import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// Finds the few rules that could match a request, so that judging one does not cost more as the policy grows.
///
/// The rules are filed in several ways: by client, by key, by recipient and so on. Any one way gives all the rules that
/// match and perhaps others, so a search takes whichever way gives the fewest.
struct RuleIndex: Sendable {
    private var kinds: Shelf<Policy.Kind> = Shelf()
    private var clients: NameShelf = NameShelf()
    private var keys: NameShelf = NameShelf()
    private var chains: Shelf<UInt256> = Shelf()
    private var recipients: Shelf<Destination> = Shelf()
    private var tokens: Shelf<Policy.Asset> = Shelf()
    private var functions: Shelf<EthereumSelector> = Shelf()

    /// A rule with more addresses is filed as open, since filing them would cost more than asking its own set.
    private static let mostFiled: Int = 256

    init(_ rules: [Policy.Rule]) {
        for (place, rule) in rules.enumerated() {
            let selectors = rule.condition(CallCondition.self)?.functions?.keys
            kinds.file(place, under: Policy.Kind.allCases.filter(rule.takes))
            clients.file(place, under: rule.clients)
            keys.file(place, under: rule.keys)
            chains.file(place, under: rule.chainIDs)
            recipients.file(place, under: Self.addresses(of: rule))
            tokens.file(place, under: rule.kind == .ethereumToken ? rule.asset.map { [$0] } : nil)
            functions.file(place, under: selectors)
        }
    }

    /// The rules that may name a client, and a key if one is given.
    func candidates(client: String, key: String? = nil) -> Candidates {
        clients[client].narrowed { [key.map { keys[$0] }] }
    }

    /// The rules that may be for this client, key and kind of request, whatever else they say.
    func candidates(client: String, key: String?, kind: Policy.Kind) -> Candidates {
        clients[client].narrowed { [key.map { keys[$0] }, kinds[[kind]]] }
    }

    /// The rules that may match a request.
    func candidates(client: String, key: String?, kind: Policy.Kind, intent: Intent) -> Candidates {
        let named = candidates(client: client, key: key, kind: kind)
        guard named.count > Candidates.few else { return named }
        guard let call = intent.ethereum else {
            return Candidates(fewestOf: [
                named, intent.bitcoin?.payments.first.map { recipients[[.bitcoin(script: $0.script)]] },
            ])
        }
        let token: EthereumAddress? = if case .tokenTransfer(let token, _, _) = call.action { token } else { nil }
        return Candidates(fewestOf: [
            named, call.chainID.map { chains[[$0]] }, token.map { tokens[[.token($0)]] },
            recipients[[call.to, token].compactMap { $0.map(Destination.ethereum) }],
            EthereumSelector(data: call.data).map { functions[[$0]] },
        ])
    }

    /// The rules that may cover a rule.
    func candidates(covering rule: Policy.Rule) -> Candidates {
        Candidates(fewestOf: [
            candidates(client: rule.clients[0].text, key: rule.keys.first?.text, kind: rule.kind),
            rule.chainIDs?.first.map { chains[[$0]] }, Self.addresses(of: rule)?.first.map { recipients[[$0]] },
            rule.asset.map { tokens[[$0]] },
        ])
    }

    private static func addresses(of rule: Policy.Rule) -> Set<Destination>? {
        guard let set = rule.condition(RecipientCondition.self)?.recipients, set.isLiteral else { return nil }
        return set.addresses.count <= mostFiled ? set.addresses : nil
    }
}

/// The places of some rules, in order and once each. They are merged from sorted lists only as far as they are read.
struct Candidates: Sequence, IteratorProtocol {
    private var lists: [ArraySlice<Int>]
    /// At least as many as there are.
    let count: Int

    fileprivate static let few: Int = 4

    fileprivate init(_ lists: [[Int]]) {
        (self.lists, count) = (lists.map { $0[...] }, lists.reduce(0) { $0 + $1.count })
    }

    fileprivate init(fewestOf choices: [Candidates?]) {
        self = choices.compactMap { $0 }.min { $0.count < $1.count } ?? Candidates([])
    }

    /// The fewest of these and some other choices. If these are few, trying them costs less than looking further.
    fileprivate func narrowed(by others: () -> [Candidates?]) -> Candidates {
        count > Self.few ? Candidates(fewestOf: [self] + others()) : self
    }

    mutating func next() -> Int? {
        guard let least = lists.lazy.compactMap({ $0.first }).min() else { return nil }
        for index in lists.indices { lists[index] = lists[index].drop { $0 == least } }
        return least
    }
}

/// Rules by the values that they list, and apart from them those that take any value.
private struct Shelf<Value: Hashable & Sendable> {
    private var listed: [Value: [Int]] = [:]
    private var open: [Int] = []

    mutating func file(_ rule: Int, under values: (some Sequence<Value>)?) {
        guard let values else { return open.append(rule) }
        for value in values { listed[value, default: []].append(rule) }
    }

    subscript(values: [Value]) -> Candidates { Candidates(values.compactMap { listed[$0] } + [open]) }
}

/// Rules by the names that they list. A pattern is filed under what stands before its first star, with that star.
private struct NameShelf {
    private var shelf: Shelf<String> = Shelf()
    private var prefixLengths: Set<Int> = []

    mutating func file(_ rule: Int, under patterns: [NamePattern]) {
        shelf.file(rule, under: patterns.map { $0.isExact ? $0.text : $0.prefix + "*" })
        prefixLengths.formUnion(patterns.filter { !$0.isExact }.map(\.prefix.count))
    }

    subscript(name: String) -> Candidates { shelf[[name] + prefixLengths.map { name.prefix($0) + "*" }] }
}
