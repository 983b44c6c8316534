import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// `to`. A known burn meets it only if the address that gets the funds is written out in it.
struct RecipientCondition: Condition {
    /// Nil for anyone. An empty set admits nobody, which leaves a Bitcoin rule its change.
    let recipients: AddressSet?
    /// The token of a rule for one. Other rules list a token's contract in order to call it, which is no consent to pay it.
    private let token: EthereumAddress?

    init(_ terms: Terms) throws {
        token = terms.token
        recipients = try terms["to"].map { field in
            var set = AddressSet()
            _ = try field.map { element in
                try element.parsed {
                    try terms.kind == .bitcoinSpend
                        ? set.insert(bitcoin: $0, network: terms.network) : set.insert(ethereum: $0)
                }
            }
            return set
        }
    }

    func mismatch(of action: Action) throws -> Mismatch? {
        if let spend = action.intent.bitcoin { return try mismatch(of: spend, in: action.book) }
        guard let intent = action.intent.ethereum else { return nil }
        if let burn = intent.burn, !allows(burn) { return .burn(burn.description) }
        guard let recipients else { return nil }
        guard case .ethereum(let to) = action.payments.first?.to else { return .noContract }
        let membership = try recipients.membership(of: .ethereum(to), account: intent.from, in: action.book)
        return Mismatch(membership, ifOutsider: .recipient(to.description))
    }

    func covers(_ other: RecipientCondition) -> Bool {
        guard let recipients else { return ![.zero, token].contains(where: other.writesOut) }
        return other.recipients.map(recipients.covers) ?? false
    }

    func excludes(_ other: RecipientCondition) -> Bool {
        guard let ours = recipients, let theirs = other.recipients, ours.isLiteral, theirs.isLiteral else {
            return false
        }
        return ours.addresses.isDisjoint(with: theirs.addresses)
    }

    private func mismatch(of spend: BitcoinIntent, in book: any AddressBook) throws -> Mismatch? {
        guard let recipients else { return nil }
        // The client names the network, so only the inputs count here, and one that does not tell may be mainnet's.
        let coinTypes = Set(
            spend.inputs.filter(\.isMine).flatMap(\.coinTypes).map { $0 ?? BitcoinNetwork.mainnet.coinType })
        for (index, output) in spend.outputs.enumerated() where !output.isChange {
            let membership = try recipients.membership(
                of: .bitcoin(script: output.script), coinTypes: coinTypes, in: book)
            guard membership != .member else { continue }
            let address = BitcoinAddress(script: output.script, network: spend.network)
            return Mismatch(
                membership, ifOutsider: .recipient("\(address?.description ?? "the script") of output \(index)"))
        }
        return nil
    }

    private func allows(_ burn: EthereumBurn) -> Bool {
        switch burn {
        case .etherToNobody: false
        case .etherToZeroAddress, .tokensToZeroAddress: writesOut(.zero)
        case .tokensToTheirContract: writesOut(token)
        }
    }

    private func writesOut(_ address: EthereumAddress?) -> Bool {
        address.flatMap { recipients?.addresses.contains(.ethereum($0)) } ?? false
    }
}

/// `lists`, in a rule that lets a client edit some.
struct ListCondition: Condition {
    let names: [NamePattern]

    init(_ terms: Terms) throws {
        names = try terms.fields.required("lists").some { try $0.parsed(by: NamePattern.init(client:)) }
    }

    func mismatch(of action: Action) -> Mismatch? {
        guard case .editList(let name) = action.intent, !names.contains(where: { $0.matches(name) }) else { return nil }
        return .list(name)
    }

    func covers(_ other: ListCondition) -> Bool { names.covers(other.names) }
}
