import CofferCrypto
import CofferEncoding

extension EthereumInspection {
    /// Describes a transaction.
    public init(_ transaction: EthereumTransaction) {
        self.init(of: transaction)
        let kind = transaction.kind
        add("to", transaction.to?.description ?? "a new contract")
        add("amount", intent.coin.format(transaction.value.wei))
        add("greatest fee", intent.greatestFeeInWords)
        add("gas", "\(transaction.gas) at up to \(kind.gasPrice.inGwei)")
        add("tip", kind.maxTip.map { "up to \($0.inGwei)" })
        add("blobs", kind.blobs.map { "\($0.hashes.count), using \($0.gas) blob gas at up to \($0.maxFee.inGwei)" })
        add("nonce", String(transaction.nonce))
        add("type", "\(kind.type) (\(["legacy", "EIP-2930", "EIP-1559", "EIP-4844", "EIP-7702"][Int(kind.type)]))")
        if let accesses = kind.accesses, !accesses.isEmpty {
            add("access list", accesses.count.counted("entry", "entries"))
        }
        if !transaction.data.isEmpty { add("data", Self.abridged(transaction.data)) }
        describeEffect()
        describeAuthorizations(of: transaction)
        warnings += transaction.losses.map(\.description)
        if intent.isUnprotected {
            warnings.append(
                kind.type == 0 ? Self.replayable : "there is no chain id, so no chain will take this transaction")
        }
        if transaction.gas < 21_000 {
            warnings.append("the gas is below the 21000 that the simplest transaction needs")
        }
        if let cap = EthereumGuards().maxFee, intent.greatestFee > cap {
            warnings.append("the fee could pass \(intent.coin.format(cap.wei))")
        }
    }

    /// Describes a transaction without its type, nonce, gas, fees and data.
    init(unpriced transaction: EthereumTransaction) {
        self.init(of: transaction)
        add("to", transaction.to?.description ?? "a new contract")
        add("amount", intent.coin.format(transaction.value.wei))
        add("blobs", transaction.kind.blobs.map { String($0.hashes.count) })
        describeEffect()
        describeAuthorizations(of: transaction)
        warnings += transaction.losses.map(\.description) + (intent.isUnprotected ? [Self.replayable] : [])
    }

    private static let replayable: String = "there is no chain id, so anyone can replay this transaction on every chain"

    /// Describes a signed transaction, with its sender and hash.
    public init(_ signed: EthereumSignedTransaction) {
        self.init(signed.transaction)
        add("signed, hash", signed.hash.bytes.prefixedHex)
    }

    /// Describes one call: that of a transaction, or one that typed data holds.
    package init(call: EthereumIntent) {
        self.init(intent: call)
        describeEffect()
    }

    private mutating func describeEffect() {
        let (value, data) = (intent.coin.format(intent.value.wei), intent.data)
        if case .tokenTransfer(let token, let to, let amount) = intent.action {
            add("function", TokenCall(data)?.signature)
            return describe(.transfer(.units(amount), owner: nil, to: to), token: token)
        }
        guard let to = intent.to else {
            summary = "Deploy a contract from \(data.count.counted("byte")) of code, with \(value)."
            return
        }
        guard !data.isEmpty else {
            summary = "Send \(value) to \(to)."
            return
        }
        let selector = EthereumSelector(data: data)
        let signature = selector.flatMap { TokenCall.functions[$0]?.signature }
        add("function", signature ?? selector?.description)
        if let call = TokenCall(data) {
            describe(call.effect, token: call.token ?? to)
            if call.extraBytes > 0 {
                warnings.append(
                    "the data has \(call.extraBytes.counted("extra byte")) at its end, which most contracts pass over")
            }
            if call.hasStrayBits { warnings.append("an argument has stray bits, which only old contracts take") }
        } else {
            summary = "Call the contract \(to), with \(value)."
            if let signature {
                warnings.append("the data starts like \(signature), so it may move or approve tokens")
            }
        }
    }

    private mutating func describe(_ effect: TokenCall.Effect, token: EthereumAddress) {
        switch effect {
        case .transfer(let tokens, let owner, let to):
            summary = "Transfer \(tokens.inWords(of: token))\(owner.map { " from \($0)" } ?? "") to \(to)."
        case .approve(.units(let amount), let spender) where amount.isUnlimited,
            .approve(.unitsOrID(let amount), let spender) where amount.isUnlimited:
            summary = "Approve \(spender) to spend any amount of \(token)."
            add("allowance", amount.description)
            warnings.append("unlimited approval: \(spender) could take all of this token, now and later")
        case .approve(let tokens, let spender):
            summary = "Approve \(spender) to spend \(tokens.inWords(of: token))."
        case .approveAll(let spender, isApproved: true):
            summary = "Approve \(spender) to move every token of \(token)."
            warnings.append("unlimited approval: \(spender) could take every such token, now and later")
        case .approveAll(let spender, isApproved: false):
            summary = "Revoke the approval of \(spender) to move every token of \(token)."
        }
    }

    private mutating func describeAuthorizations(of transaction: EthereumTransaction) {
        let authorizations = transaction.kind.authorizations ?? []
        for signed in authorizations.prefix(Self.rowLimit) {
            let authorization = signed.authorization
            let account = signed.signer?.description
            add(
                "delegation", "\(account ?? "no account") to \(authorization.delegate), at nonce \(authorization.nonce)"
            )
            if let account { warn(of: authorization, by: account) }
        }
        if authorizations.count > Self.rowLimit {
            warnings.append("only the first \(Self.rowLimit) of \(authorizations.count) delegations are shown")
        }
    }

    static func abridged(_ bytes: [UInt8]) -> String {
        "\(bytes.count.counted("byte")): \(Array(bytes.prefix(132)).prefixedHex)\(bytes.count > 132 ? "…" : "")"
    }
}

extension TokenCall.Tokens {
    fileprivate func inWords(of token: EthereumAddress) -> String {
        switch self {
        case .units(let amount): "\(amount) units of the ERC-20 token \(token)"
        case .unitsOrID(let number): "\(number) units (ERC-20) or token #\(number) (ERC-721) of \(token)"
        case .id(let id): "the ERC-721 token #\(id) of \(token)"
        case .unitsOfID(let amount, let id): "\(amount) units of the ERC-1155 token #\(id) of \(token)"
        case .several: "a batch of ERC-1155 tokens of \(token)"
        }
    }
}

extension UInt256 {
    /// Whether this is more of a token than anyone holds: 2¹²⁸ or more, or all ones in the 96 bits of tokens like UNI.
    var isUnlimited: Bool {
        self >= 0xFFFF_FFFF_FFFF_FFFF_FFFF_FFFF_FFFF_FFFF || self == 0xFFFF_FFFF_FFFF_FFFF_FFFF_FFFF
    }
}
