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

    /// The kind of request, and whom it concerns.
    package let action: Action
    /// The account that signs, if it is known.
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
    /// A transaction's data. It is kept undecoded, since it then shares the transaction's storage and a long batch
    /// stays small.
    private let data: [UInt8]

    init(
        action: Action, from: EthereumAddress?, chainID: UInt256 = .zero, nonce: UInt64? = nil,
        value: EthereumAmount = .zero, greatestFee: EthereumAmount = .zero, delegates: [EthereumAddress] = [],
        burn: EthereumBurn? = nil, data: [UInt8] = []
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

    /// Whether this is a transaction or an authorization without a chain id, and so without replay protection.
    package var isUnprotected: Bool { nonce != nil && chainID == nil }

    var greatestFeeInWords: String {
        greatestFee.wei == .max ? "more ether than 256 bits can count" : greatestFee.description
    }

    /// The intent as the journal records it, in a bounded size. Amounts are decimal strings, so that no JSON reader
    /// rounds them.
    package var json: JSON {
        var json = JSON.members([
            "kind": .string(name), "chain": chainID.map { .number($0.description) }, "from": from.map(JSON.address),
            "to": to.map(JSON.address), "amount": isTransaction ? .string(amount.description) : nil,
            "fee": isTransaction ? .string(greatestFee.wei.description) : nil, "nonce": nonce.map(JSON.integer),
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
        if !delegates.isEmpty {
            json["delegates"] = .array(delegates.prefix(8).map(JSON.address))
            json["delegateCount"] = .integer(delegates.count)
        }
        return json
    }
}

extension EthereumIntent.Action {
    init(_ transaction: EthereumTransaction) {
        guard let to = transaction.to else {
            self = .deploy
            return
        }
        if transaction.data.isEmpty {
            self = .transfer(to: to)
        } else if transaction.value == .zero, let (recipient, amount) = TokenCall(transaction.data)?.exactTransfer {
            self = .tokenTransfer(token: to, to: recipient, amount: amount)
        } else {
            self = .call(contract: to, selector: EthereumSelector(data: transaction.data))
        }
    }
}
