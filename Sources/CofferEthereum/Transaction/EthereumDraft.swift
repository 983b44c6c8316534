import CofferCrypto
import CofferEncoding

/// What a node says that sending costs now. Prices are in wei for one unit of gas.
package protocol EthereumMarket {
    /// Nil on a chain without EIP-1559.
    func baseFee() throws -> UInt256?
    func tip() throws -> UInt256
    func gasPrice() throws -> UInt256
    func blobBaseFee() throws -> UInt256
    /// The gas that a call would use. It is given as `eth_estimateGas` takes it.
    func gas(for call: JSON) throws -> UInt256
}

/// The object of `eth_sendTransaction`: a transaction that may still lack its nonce, gas and fees.
package struct EthereumDraft: Sendable {
    package let from: EthereumAddress
    package let hasNonce: Bool
    /// The transaction with zero for whatever is missing.
    package let outline: EthereumTransaction
    private let fields: JSONFields

    /// Finds all that is wrong with the object before a node is asked anything.
    package init(json: JSONField) throws {
        fields = try json.object()
        from = try fields.required("from").address()
        hasNonce = fields["nonce"] != nil
        outline = try Self.fill(fields, from: FreeMarket()) { .zero }
    }

    /// The transaction with its gas and fees. What was given is kept, and a nonce that was not is zero.
    package func filled(from market: some EthereumMarket) throws -> EthereumTransaction {
        try Self.fill(fields, from: market) { try market.gas(for: call) }
    }

    /// It has no prices, since a node would then ask for the funds to pay for its whole gas limit.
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

    private static func fill(_ fields: JSONFields, from market: some EthereumMarket, gas: () throws -> UInt256) throws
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
        let baseFee = isLegacy || fields["maxFeePerGas"] != nil ? nil : try market.baseFee()
        if isLegacy || baseFee == nil && stated == nil && !hasNewFields {
            try fill("gasPrice", with: market.gasPrice)
        } else {
            let tip = try fill("maxPriorityFeePerGas") {
                try min(market.tip(), fields["maxFeePerGas"]?.quantity() ?? .max)
            }
            // Twice the base fee lasts for five full blocks. What is not needed is not charged.
            try fill("maxFeePerGas") { doubled(baseFee ?? .zero).adding(tip) ?? .max }
            if hasBlobs { try fill("maxFeePerBlobGas") { doubled(try market.blobBaseFee()) } }
        }
        if fields["gasLimit"] == nil { try fill("gas", with: gas) }
        try fill("nonce") { .zero }
        return try EthereumTransaction(json: JSONField(json))
    }
}

private struct FreeMarket: EthereumMarket {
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
