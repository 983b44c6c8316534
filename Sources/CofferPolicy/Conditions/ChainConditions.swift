import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// `chainIds`. Even under `"any"`, a call or an authorization must name a chain.
struct ChainCondition: Condition {
    static let bindsCancels: Bool = true

    private let ids: Set<UInt256>?

    init(_ terms: Terms) {
        ids = terms.chainIDs
    }

    func mismatch(of action: Action) -> Mismatch? {
        guard let intent = action.intent.ethereum else { return nil }
        guard let id = intent.chainID else { return intent.isUnprotected || ids != nil ? .noChain : nil }
        return ids?.contains(id) == false ? .chain(id) : nil
    }

    func covers(_ other: ChainCondition) -> Bool { ids.map { other.ids?.isSubset(of: $0) ?? false } ?? true }
    func excludes(_ other: ChainCondition) -> Bool { ids.flatMap { other.ids?.isDisjoint(with: $0) } ?? false }
}

/// `token`.
struct TokenCondition: Condition {
    private let token: EthereumAddress?

    init(_ terms: Terms) {
        token = terms.token
    }

    func mismatch(of action: Action) -> Mismatch? {
        guard case .tokenTransfer(let asked, _, _) = action.intent.ethereum?.action, asked != token else { return nil }
        return .token(asked)
    }

    func covers(_ other: TokenCondition) -> Bool { token == other.token }
    func excludes(_ other: TokenCondition) -> Bool { token != other.token }
}

/// `via`.
struct ViaCondition: Condition {
    static let bindsCancels: Bool = true

    let ways: Set<EthereumIntent.Via>

    init(_ terms: Terms) throws {
        let ways = try terms.fields["via"]?.some { field -> EthereumIntent.Via in
            switch try field.string() {
            case "transaction": return .transaction
            case "eip3009" where terms.kind == .ethereumToken: return .eip3009
            case let text where text.hasPrefix("safe:"):
                return .safe(try field.parsed { try EthereumAddress(parsing: String($0.dropFirst("safe:".count))) })
            case let text:
                throw field.reject(
                    "cannot be \(text.quoted)", hint: "use transaction, safe:ADDRESS or, in a rule for a token, eip3009"
                )
            }
        }
        self.ways = Set(ways ?? [.transaction])
    }

    func mismatch(of action: Action) -> Mismatch? {
        action.intent.ethereum.flatMap { ways.contains($0.via) ? nil : .via($0.via) }
    }

    func covers(_ other: ViaCondition) -> Bool { other.ways.isSubset(of: ways) }
    func excludes(_ other: ViaCondition) -> Bool { other.ways.isDisjoint(with: ways) }
}

/// `network`, and what every spend of a client must be: binding, and no burn.
struct SpendCondition: Condition {
    private let network: BitcoinNetwork?

    init(_ terms: Terms) {
        network = terms.network
    }

    func mismatch(of action: Action) -> Mismatch? {
        guard let spend = action.intent.bitcoin else { return nil }
        guard !spend.provesMessage else { return .provesMessage }
        guard spend.isBinding, spend.fee != nil else { return .notBinding }
        // An output that burns coins has no address, so no rule can list it.
        if let burn = spend.burn { return .burn(burn) }
        return network.flatMap { spend.spends(on: $0) ? nil : .network($0) }
    }

    func covers(_ other: SpendCondition) -> Bool { network == nil || network?.coinType == other.network?.coinType }
    func excludes(_ other: SpendCondition) -> Bool { network != nil && other.network != nil && !covers(other) }
}
