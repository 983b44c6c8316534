import CofferCrypto
import CofferEncoding

/// A source of current fees and gas estimates, normally a node. Prices are in wei for one unit of gas.
package protocol FeeOracle {
    /// Returns the base fee, or nil on a chain without EIP-1559.
    func baseFee() throws -> UInt256?
    func tip() throws -> UInt256
    func gasPrice() throws -> UInt256
    func blobBaseFee() throws -> UInt256
    /// Estimates the gas of `call`, which is the object that `eth_estimateGas` takes.
    func gas(for call: JSON) throws -> UInt256
}

/// The object of `eth_sendTransaction`: a transaction that may still lack its nonce, gas and fees.
public struct EthereumDraft: Sendable {
    package let from: EthereumAddress
    package let hasNonce: Bool
    /// The transaction with zero for whatever is missing.
    package let outline: EthereumTransaction
    private let fields: JSONFields

    /// A payment or a call whose nonce, gas and fees are left to the node.
    public init(
        chainID: UInt256, from: EthereumAddress, to: EthereumAddress?, value: EthereumAmount = .zero, data: [UInt8] = []
    ) throws {
        let json = JSON.members([
            "chainId": .quantity(chainID), "from": .address(from), "to": to.map(JSON.address),
            "value": .quantity(value.wei), "data": .prefixedHex(data),
        ])
        try self.init(json: JSONField(json))
    }

    /// Reads the JSON object, which must have `from` and `chainId`.
    public init(parsing json: [UInt8]) throws {
        try self.init(json: JSONField(JSON(parsing: json)))
    }

    /// Validates the whole object, so that a malformed request is refused before any call to a node.
    package init(json: JSONField) throws {
        fields = try json.object()
        from = try fields.required("from").address()
        hasNonce = fields["nonce"] != nil
        outline = try Self.fill(fields, from: ZeroFeeOracle()) { .zero }
    }

    /// Fills in the missing gas and fees, and keeps those that were given. A missing nonce becomes zero.
    package func filled(from oracle: some FeeOracle) throws -> EthereumTransaction {
        try Self.fill(fields, from: oracle) { try oracle.gas(for: call) }
    }

    /// The argument of `eth_estimateGas`. It leaves out the prices, because with them a node would require the sender
    /// to afford the node's whole gas limit.
    private var call: JSON {
        let kind = outline.kind
        return .members([
            "from": .address(from), "to": outline.to.map(JSON.address), "value": .quantity(outline.value.wei),
            "data": .prefixedHex(outline.data), "nonce": hasNonce && kind.type == 4 ? .quantity(outline.nonce) : nil,
            "accessList": kind.accesses.flatMap { $0.isEmpty ? nil : .array($0.map(\.json)) },
            "authorizationList": kind.authorizations.map { .array($0.map(\.json)) },
            "blobVersionedHashes": kind.blobs.map { .array($0.hashes.map { .prefixedHex($0.bytes) }) },
        ])
    }

    private static func fill(_ fields: JSONFields, from oracle: some FeeOracle, gas: () throws -> UInt256) throws
        -> EthereumTransaction
    {
        var json = JSON.object(fields.members)
        @discardableResult func fill(_ name: String, with find: () throws -> UInt256) throws -> UInt256 {
            if let given = fields[name] { return try given.quantity() }
            let value = try find()
            json[name] = .quantity(value)
            return value
        }
        func doubled(_ price: UInt256) -> UInt256 { price.multiplied(by: 2) ?? .max }

        let stated = try fields["type"].map(EthereumTransaction.Kind.statedType)
        let hasBlobs = stated == 3 || ["blobVersionedHashes", "blobs"].contains { fields[$0] != nil }
        let hasNewFields =
            hasBlobs || ["maxFeePerGas", "maxPriorityFeePerGas", "authorizationList"].contains { fields[$0] != nil }
        let isLegacy = stated.map { $0 < 2 } ?? (fields["gasPrice"] != nil)
        let baseFee = isLegacy || fields["maxFeePerGas"] != nil ? nil : try oracle.baseFee()
        if isLegacy || baseFee == nil && stated == nil && !hasNewFields {
            try fill("gasPrice", with: oracle.gasPrice)
        } else {
            let tip = try fill("maxPriorityFeePerGas") {
                try min(oracle.tip(), fields["maxFeePerGas"]?.quantity() ?? .max)
            }
            // The base fee rises by at most an eighth in each block, so twice the fee is enough for five full blocks.
            // The sender is charged only the actual base fee.
            try fill("maxFeePerGas") { doubled(baseFee ?? .zero).adding(tip) ?? .max }
            if hasBlobs { try fill("maxFeePerBlobGas") { doubled(try oracle.blobBaseFee()) } }
        }
        if fields["gasLimit"] == nil { try fill("gas", with: gas) }
        try fill("nonce") { .zero }
        return try EthereumTransaction(json: JSONField(json))
    }
}

private struct ZeroFeeOracle: FeeOracle {
    func baseFee() -> UInt256? { .zero }
    func tip() -> UInt256 { .zero }
    func gasPrice() -> UInt256 { .zero }
    func blobBaseFee() -> UInt256 { .zero }
    func gas(for call: JSON) -> UInt256 { .zero }
}

extension EthereumTransaction {
    package func with(nonce: UInt64) throws -> EthereumTransaction {
        try EthereumTransaction(
            chainID: chainID, from: from, nonce: nonce, to: to, value: value, data: data, gas: gas, kind: kind)
    }
}
