import CofferEncoding

/// A description of what a request would do if it were signed. The guards and the policy decide on it, and the journal
/// records it.
public struct EthereumIntent: Hashable, Sendable {
    /// The kinds of request, one for each kind of rule.
    package enum Action: Hashable, Sendable {
        /// A transaction with a recipient and no data.
        case transfer(to: EthereumAddress)
        /// Exactly an ERC-20 `transfer`: no ether, and not a byte more or less. The amount is in the token's smallest unit.
        case tokenTransfer(token: EthereumAddress, to: EthereumAddress, amount: UInt256)
        /// Any other transaction with a recipient and data. The selector is nil if the data is too short to have one.
        case call(contract: EthereumAddress, selector: EthereumSelector?)
        /// A transaction that creates a contract.
        case deploy
        /// A personal message of EIP-191.
        case message
        /// Typed data of EIP-712. A permit lets another account move tokens with no transaction from this one.
        case typedData(primaryType: String, verifyingContract: EthereumAddress?, isPermit: Bool)
        /// An authorization of EIP-7702.
        case authorization(delegate: EthereumAddress)
        /// Bytes that Coffer cannot read.
        case digest
    }

    /// How funds move.
    package enum Via: Hashable, Sendable, CustomStringConvertible {
        case transaction
        /// By a signed authorization that anyone can hand to the token.
        case eip3009
        /// Out of the Safe at this address, by the signature of one of its owners.
        case safe(EthereumAddress)

        package var description: String {
            switch self {
            case .transaction: "transaction"
            case .eip3009: "eip3009"
            case .safe(let address): "safe:\(address)"
            }
        }
    }

    /// The kind of request, and whom it concerns.
    package let action: Action
    /// The account that signs, if it is known. In a call that typed data holds, it is the account that pays.
    package var from: EthereumAddress?
    /// The chain that the signature is bound to; nil if there is none, or its id is zero.
    package let chainID: UInt256?
    /// The nonce of a transaction or an authorization.
    package let nonce: UInt64?
    /// The ether that is sent.
    package let value: EthereumAmount
    /// The most that can be charged in fees.
    package let greatestFee: EthereumAmount
    /// The delegate of each authorization that a set-code transaction carries, whoever signed it.
    package let delegates: [EthereumAddress]
    /// The ether or tokens that would be lost for good, if there are any.
    package let burn: EthereumBurn?
    /// A call's data, or a personal message. It is kept undecoded, since it then shares the request's storage and a long
    /// batch stays small.
    package let data: [UInt8]
    /// The bytes of a signed transaction without its blobs, or of the data of a Safe's call.
    package let size: Int
    package let via: Via
    /// Nil for anything but typed data.
    package let typed: TypedIntent?

    init(
        action: Action, from: EthereumAddress?, chainID: UInt256 = .zero, nonce: UInt64? = nil,
        value: EthereumAmount = .zero, greatestFee: EthereumAmount = .zero, delegates: [EthereumAddress] = [],
        burn: EthereumBurn? = nil, data: [UInt8] = [], size: Int = 0, via: Via = .transaction, typed: TypedIntent? = nil
    ) {
        self.action = action
        self.from = from
        self.chainID = chainID == .zero ? nil : chainID
        self.nonce = nonce
        self.value = value
        self.greatestFee = greatestFee
        self.delegates = delegates
        self.burn = burn
        self.data = data
        self.size = size
        self.via = via
        self.typed = typed
    }

    /// A call that a contract makes on the strength of a signature. The signer pays no fee for it.
    init(from: EthereumAddress, to: EthereumAddress, value: EthereumAmount, data: [UInt8], chainID: UInt256, via: Via) {
        self.init(
            action: Action(to: to, value: value, data: data), from: from, chainID: chainID, value: value,
            burn: EthereumBurn(to: to, value: value, data: data), data: data, size: data.count, via: via)
    }

    /// The coin in which the value and the fee are counted.
    package var coin: EthereumCoin { EthereumCoin(ofChain: chainID) }

    /// Every address that would be paid, called, approved or delegated to, as far as Coffer can tell.
    package var counterparties: [EthereumAddress] {
        var addresses = delegates + (to.map { [$0] } ?? [])
        switch action {
        case .tokenTransfer(let token, _, _): addresses.append(token)
        case .call: addresses += TokenCall(data).map { [$0.beneficiary, $0.token].compactMap { $0 } } ?? []
        default: break
        }
        return addresses + (typed.map { $0.beneficiaries + $0.calls.flatMap(\.counterparties) } ?? [])
    }

    /// The policy's name for this kind of request.
    package var name: String {
        switch action {
        case .transfer: "ethereum.transfer"
        case .tokenTransfer: "ethereum.token"
        case .call: "ethereum.call"
        case .deploy: "ethereum.deploy"
        case .message: "ethereum.message"
        case .typedData: "ethereum.typedData"
        case .authorization: "ethereum.authorization"
        case .digest: "digest"
        }
    }

    /// The address that a rule's `to` is compared with: the recipient of ether or tokens, the contract, or the
    /// delegate.
    package var to: EthereumAddress? {
        switch action {
        case .transfer(let to), .tokenTransfer(_, let to, _), .call(let to, _), .authorization(let to): to
        case .typedData(_, let contract, _): contract
        case .deploy, .message, .digest: nil
        }
    }

    /// The amount that a rule's `maxAmount` is compared with: a token transfer's amount, or else the ether sent, in
    /// wei.
    package var amount: UInt256 { if case .tokenTransfer(_, _, let amount) = action { amount } else { value.wei } }

    package var isTransaction: Bool {
        switch action {
        case .transfer, .tokenTransfer, .call, .deploy: true
        case .message, .typedData, .authorization, .digest: false
        }
    }

    /// Whether this is a transfer of zero to the sender itself, which is the usual way to cancel a pending transaction.
    package var isCancel: Bool {
        from.map { action == .transfer(to: $0) } == true && value == .zero && delegates.isEmpty
    }

    /// Whether this is a call or an authorization without a chain id, and so without replay protection.
    package var isUnprotected: Bool { (nonce != nil || via != .transaction) && chainID == nil }

    var greatestFeeInWords: String {
        greatestFee.wei == .max ? "more \(coin.symbol) than 256 bits can count" : coin.format(greatestFee.wei)
    }

    /// The intent as the journal records a refusal, in a bounded size.
    package var json: JSON { json(mostCalls: 20) }

    /// The intent as the journal records it. Amounts are decimal strings, so that no JSON reader rounds them.
    package func json(mostCalls: Int) -> JSON {
        var json = JSON.members([
            "kind": .string(name), "chain": chainID.map { .number($0.description) }, "from": from.map(JSON.address),
            "to": to.map(JSON.address), "amount": isTransaction ? .string(amount.description) : nil,
            "fee": isTransaction && via == .transaction ? .string(greatestFee.wei.description) : nil,
            "nonce": nonce.map(JSON.integer), "via": via == .transaction ? nil : .string(via.description),
            "coin": coin == .ether ? nil : .string(coin.symbol),
        ])
        switch action {
        case .tokenTransfer(let token, _, _): json["token"] = .address(token)
        case .call(_, let selector?):
            json["selector"] = .string(selector.description)
            json["tokenCall"] = TokenCall(data)?.json
        case .typedData(let primaryType, _, let isPermit):
            json["primaryType"] = .string(primaryType)
            json["permit"] = .bool(isPermit)
        default: break
        }
        if let calls = typed?.calls, !calls.isEmpty {
            json["calls"] = .array(calls.prefix(mostCalls).map(\.json))
            json["callCount"] = .integer(calls.count)
        }
        if let safe = typed?.safe {
            json["safeNonce"] = .string(safe.nonce.description)
            if !safe.hazards.isEmpty { json["hazards"] = .strings(safe.hazards.map(\.description)) }
        }
        if !delegates.isEmpty {
            json["delegates"] = .array(delegates.prefix(8).map(JSON.address))
            json["delegateCount"] = .integer(delegates.count)
        }
        return json
    }
}

extension EthereumIntent.Action {
    init(to: EthereumAddress?, value: EthereumAmount, data: [UInt8]) {
        guard let to else {
            self = .deploy
            return
        }
        if data.isEmpty {
            self = .transfer(to: to)
        } else if value == .zero, let (recipient, amount) = TokenCall(data)?.exactTransfer {
            self = .tokenTransfer(token: to, to: recipient, amount: amount)
        } else {
            self = .call(contract: to, selector: EthereumSelector(data: data))
        }
    }
}
