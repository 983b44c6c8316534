import CofferCrypto
import CofferEncoding

/// An unsigned transaction of any of the five types. Every value of this type is well formed.
///
/// ```swift
/// let transaction = try EthereumTransaction(
///     chainID: 1, nonce: 9, to: recipient, value: .ether(1), gas: 21_000,
///     kind: .dynamicFee(maxFee: .gwei(30), maxTip: .gwei(1)))
/// ```
public struct EthereumTransaction: Hashable, Sendable {
    /// The type of a transaction, with the fields that only that type has. Prices are for one unit of gas.
    @nonexhaustive
    public enum Kind: Hashable, Sendable {
        /// Type 0.
        case legacy(gasPrice: EthereumAmount)
        /// Type 1, of EIP-2930.
        case accessList(gasPrice: EthereumAmount, accessList: [Access])
        /// Type 2, of EIP-1559.
        case dynamicFee(maxFee: EthereumAmount, maxTip: EthereumAmount, accessList: [Access] = [])
        /// Type 3, of EIP-4844.
        case blob(maxFee: EthereumAmount, maxTip: EthereumAmount, accessList: [Access] = [], blobs: EthereumBlobs)
        /// Type 4, of EIP-7702.
        case setCode(
            maxFee: EthereumAmount, maxTip: EthereumAmount, accessList: [Access] = [],
            authorizations: [EthereumSignedAuthorization])
    }

    /// One entry of an access list. Order and repeats are kept as given.
    public struct Access: Hashable, Sendable {
        /// The account that will be touched.
        public let address: EthereumAddress
        /// The slots of its storage that will be touched.
        public let storageKeys: [Digest32]

        /// Makes an entry.
        public init(address: EthereumAddress, storageKeys: [Digest32] = []) {
            self.address = address
            self.storageKeys = storageKeys
        }
    }

    /// The chain that the signature is bound to. Zero names none: a legacy transaction is then signed without EIP-155.
    public let chainID: UInt256
    /// The account that must sign, if the transaction says. It is no part of the signed bytes.
    public internal(set) var from: EthereumAddress?
    /// How many transactions the sender has had mined before this one.
    public let nonce: UInt64
    /// The recipient, or nil to create a contract from `data`.
    public let to: EthereumAddress?
    /// The ether that is sent.
    public let value: EthereumAmount
    /// The call's data, or the new contract's code.
    public let data: [UInt8]
    /// The most gas that may be used.
    public let gas: UInt64
    /// The type, with its prices and lists.
    public let kind: Kind

    /// Makes a transaction. A tip over the fee, an empty list of authorizations, and a blob or set-code transaction
    /// with no recipient are `badInput`.
    public init(
        chainID: UInt256, from: EthereumAddress? = nil, nonce: UInt64, to: EthereumAddress?,
        value: EthereumAmount = .zero, data: [UInt8] = [], gas: UInt64, kind: Kind
    ) throws {
        if let maxTip = kind.maxTip, maxTip > kind.gasPrice {
            throw CofferError(
                .badInput, "the field \"maxPriorityFeePerGas\" is over \"maxFeePerGas\"",
                hint: "the fee includes the tip: lower the tip, or raise the fee")
        }
        guard kind.authorizations?.isEmpty != true else {
            throw CofferError(
                .badInput, "the field \"authorizationList\" is empty", hint: "add an authorization, or use type 2")
        }
        guard to != nil || kind.type < 3 else {
            throw CofferError(
                .badInput, "the field \"to\" is missing, and a type \(kind.type) transaction cannot create a contract",
                hint: "give the recipient")
        }
        self.chainID = chainID
        self.from = from
        self.nonce = nonce
        self.to = to
        self.value = value
        self.data = data
        self.gas = gas
        self.kind = kind
    }

    /// Reads the JSON object of `eth_signTransaction` in any client's spelling, or an unsigned transaction in hex.
    ///
    /// What is unknown, repeated, contradictory or out of range is `badInput`, and the error names the field.
    public init(parsing text: [UInt8]) throws {
        do {
            try self.init(EthereumInput(text))
        } catch let error as CofferError where EthereumInput.isBatch(text) {
            throw CofferError(.badInput, error.message, advice: "for a transaction on each line, \(.signBatch)")
        }
    }

    /// Reads one line of a batch, and names it in any error.
    package init(line: [UInt8], number: Int) throws {
        self = try locating("line \(number)") {
            guard line.first != UInt8(ascii: "[") else {
                throw CofferError(
                    .badInput, "the batch is a JSON array",
                    hint: "put each transaction on a line, as `jq -c '.[]'` does")
            }
            return try EthereumTransaction(EthereumInput(line, firstLine: number))
        }
    }

    private init(_ input: EthereumInput) throws {
        switch input {
        case .json(let json): try self.init(json: JSONField(json))
        case .bytes(let bytes): try self.init(unsignedBytes: bytes)
        }
    }

    /// The hash that is signed.
    package var digest: Digest32 { Keccak256.hash(unsignedBytes) }

    /// The most that the sender can be charged, blob gas included. The result saturates at 2²⁵⁶ − 1 wei, since no node
    /// accepts a transaction that costs more.
    package var greatestFee: EthereumAmount {
        let blobFee = kind.blobs.map { $0.maxFee.wei.multiplied(by: $0.gas) } ?? UInt256.zero
        return .wei(blobFee.flatMap { kind.gasPrice.wei.multiplied(by: gas)?.adding($0) } ?? .max)
    }
}

extension EthereumTransaction.Kind {
    /// The transaction's type number under EIP-2718.
    var type: UInt8 {
        switch self {
        case .legacy: 0
        case .accessList: 1
        case .dynamicFee: 2
        case .blob: 3
        case .setCode: 4
        }
    }

    /// The most that one unit of gas can cost.
    var gasPrice: EthereumAmount {
        switch self {
        case .legacy(let price), .accessList(let price, _): price
        case .dynamicFee(let price, _, _), .blob(let price, _, _, _), .setCode(let price, _, _, _): price
        }
    }

    var maxTip: EthereumAmount? {
        switch self {
        case .legacy, .accessList: nil
        case .dynamicFee(_, let tip, _), .blob(_, let tip, _, _), .setCode(_, let tip, _, _): tip
        }
    }

    var accesses: [EthereumTransaction.Access]? {
        switch self {
        case .legacy: nil
        case .accessList(_, let list), .dynamicFee(_, _, let list): list
        case .blob(_, _, let list, _), .setCode(_, _, let list, _): list
        }
    }

    var blobs: EthereumBlobs? { if case .blob(_, _, _, let blobs) = self { blobs } else { nil } }

    var authorizations: [EthereumSignedAuthorization]? {
        if case .setCode(_, _, _, let authorizations) = self { authorizations } else { nil }
    }
}

extension EthereumTransaction: EthereumSignable {
    package static let journalAction: String = "eth.sign"

    package static func hash(of signed: EthereumSignedTransaction) -> Digest32? { signed.hash }

    package func intent(from signer: EthereumAddress?) -> EthereumIntent {
        EthereumIntent(
            action: EthereumIntent.Action(to: to, value: value, data: data), from: signer ?? from, chainID: chainID,
            nonce: nonce, value: value,
            greatestFee: greatestFee, delegates: kind.authorizations?.map(\.authorization.delegate) ?? [],
            burn: EthereumBurn(self), data: data, size: blankSignedBytes.count + 64)
    }

    package func signed(with signature: EthereumSignature, by signer: EthereumAddress) -> EthereumSignedTransaction {
        EthereumSignedTransaction(self, signature: signature, sender: signer)
    }
}
