import CofferBitcoin
import CofferEncoding
import CofferEthereum

// A rule's terms, held against an intent. Each function lists what fails, in words; nothing means that all is met.
extension Policy.Rule {
    /// Whether the request is of the kind that the rule is about.
    func covers(_ intent: Intent) -> Bool {
        // An exact transfer is data that starts like a transfer too, so a rule that names the function takes it.
        if kind == .ethereumCall, intent.kind == .ethereumToken { return functions?.contains(.erc20Transfer) == true }
        return intent.kind == kind
    }

    /// What a limit counts of a request: its amount and its greatest fee, or of a token the amount alone.
    func cost(of intent: Intent) -> UInt256 {
        switch (intent, asset) {
        case (.ethereum(let intent), .token): intent.amount
        case (.ethereum(let intent), _): intent.value.wei.adding(intent.greatestFee.wei) ?? .max
        case (.bitcoin(let intent), _): UInt256(intent.amount.satoshis + (intent.fee?.satoshis ?? 0))
        default: .zero
        }
    }

    func failures(of intent: Intent, book: AddressBook) throws -> [String] {
        switch intent {
        case .ethereum(let intent): try failures(of: intent, book: book)
        case .bitcoin(let intent): try failures(of: intent, book: book)
        case .createKey, .deriveAddresses, .bitcoinMessage: []
        }
    }

    // MARK: Ethereum

    private func failures(of intent: EthereumIntent, book: AddressBook) throws -> [String] {
        var (to, amount) = (intent.to, intent.amount)
        var failures: [String?] = []
        switch intent.action {
        case .tokenTransfer(let contract, _, _) where kind == .ethereumCall: (to, amount) = (contract, .zero)
        case .tokenTransfer(let token, _, _) where asset != .token(token):
            failures = ["it is not for the token \(token)"]
        case .call(_, let selector): failures = [failure(ofCall: selector)]
        case .typedData(let type, _, let isPermit): failures = [failure(ofType: type, isPermit: isPermit)]
        default: break
        }
        if let recipients, try !(to.map { try recipients.admits(.ethereum($0), book: book) } ?? false) {
            failures.append("its \"to\" does not list \(to?.description ?? "a request with no verifying contract")")
        }
        if let burn = intent.burn, try !allows(burn, book: book) { failures.append(burn.description) }
        failures.append(failure(ofAmount: amount))
        return failures.compactMap { $0 } + failuresOfChainAndFee(intent)
    }

    /// A rule allows a burn only if its `to` lists the address that would get the funds.
    private func allows(_ burn: EthereumBurn, book: AddressBook) throws -> Bool {
        let recipient: EthereumAddress? =
            switch burn {
            case .etherToNobody: nil
            case .etherToZeroAddress, .tokensToZeroAddress: .zero
            // The other kinds of rule list a token's contract in order to call it, which is no consent to pay it.
            case .tokensToTheirContract(let token): kind == .ethereumToken ? token : nil
            }
        guard let recipient, let recipients else { return false }
        return try recipients.admits(.ethereum(recipient), book: book)
    }

    /// The terms that even a cancel must meet.
    func failuresOfChainAndFee(_ intent: EthereumIntent) -> [String] {
        var failures: [String] = []
        if intent.isUnprotected || chainIDs != nil && intent.chainID == nil {
            failures.append("the request is bound to no chain")
        } else if let id = intent.chainID, chainIDs?.contains(id) == false {
            failures.append("its \"chainIds\" do not list \(id)")
        }
        if let failure = failure(ofFee: intent.greatestFee.wei, defaultCap: EthereumGuards().maxFee?.wei) {
            failures.append(failure)
        }
        return failures
    }

    private func failure(ofCall selector: EthereumSelector?) -> String? {
        guard let selector else { return functions == nil ? nil : "the data is too short to name a function" }
        if functions?.contains(selector) ?? !selector.movesTokens { return nil }
        return "its \"functions\" do not list \(selector)\(selector.movesTokens ? ", which moves tokens" : "")"
    }

    private func failure(ofType type: String, isPermit: Bool) -> String? {
        if primaryTypes?.contains(where: { $0.utf8.elementsEqual(type.utf8) }) ?? !isPermit { return nil }
        return "its \"primaryTypes\" do not list \(type.quoted)\(isPermit ? ", which is a permit" : "")"
    }

    // MARK: Bitcoin

    private func failures(of intent: BitcoinIntent, book: AddressBook) throws -> [String] {
        guard !intent.provesMessage else { return ["the PSBT is no spend, but proves a message (BIP-322)"] }
        guard intent.isBinding, let fee = intent.fee else {
            return ["an input's amount is not proven, or its sighash would let the transaction be changed"]
        }
        // An output that burns coins has no address, so no rule can list it.
        var failures: [String?] = [intent.burn]
        if let network, !intent.spends(on: network) {
            failures.append("an input's path is not one of its network, \(network.rawValue)")
        }
        // The client names the network, so only the inputs count here, and one that does not tell may be mainnet's.
        let coinTypes = Set(
            intent.inputs.filter(\.isMine).flatMap(\.coinTypes).map { $0 ?? BitcoinNetwork.mainnet.coinType })
        if let recipients,
            let stray = try intent.outputs.firstIndex(where: {
                try !$0.isChange && !recipients.admits(.bitcoin(script: $0.script), coinTypes: coinTypes, book: book)
            })
        {
            let address = BitcoinAddress(script: intent.outputs[stray].script, network: intent.network)
            failures.append("its \"to\" does not list \(address?.description ?? "the script") of output \(stray)")
        }
        let guards = BitcoinSigningOptions()
        failures.append(failure(ofAmount: UInt256(intent.amount.satoshis)))
        failures.append(failure(ofFee: UInt256(fee.satoshis), defaultCap: guards.maxFee.map { UInt256($0.satoshis) }))
        if maxFee == nil, let rate = intent.highestFeeRate, let cap = guards.maxFeeRate, rate > cap {
            failures.append(
                "it has no \"maxFee\", and the fee rate could reach \(rate), over the default cap of \(cap)")
        }
        return failures.compactMap { $0 }
    }

    // MARK: Caps

    private func failure(ofAmount amount: UInt256) -> String? {
        guard let asset, let maxAmount, amount > maxAmount else { return nil }
        return "the amount of \(asset.format(amount)) is over its \"maxAmount\" of \(asset.format(maxAmount))"
    }

    private func failure(ofFee fee: UInt256, defaultCap: UInt256?) -> String? {
        guard let asset = asset?.ofFees, let cap = maxFee ?? defaultCap, fee > cap else { return nil }
        let source = maxFee == nil ? "the default cap" : "its \"maxFee\""
        return "the fee could reach \(asset.format(fee)), over \(source) of \(asset.format(cap))"
    }
}
