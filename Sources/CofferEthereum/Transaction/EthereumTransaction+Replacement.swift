import CofferEncoding

/// What a transaction must offer to be mined soon. Prices are in wei for one unit of gas, and zero if they are unknown.
package struct MarketFees: Sendable {
    package var baseFee: UInt256 = .zero
    package var tip: UInt256 = .zero
    package var blobBaseFee: UInt256 = .zero

    package init(baseFee: UInt256) {
        self.baseFee = baseFee
    }

    package init(from oracle: some FeeOracle, for transaction: EthereumTransaction) throws {
        let baseFee = try oracle.baseFee()
        (self.baseFee, tip) = (baseFee ?? .zero, try baseFee == nil ? oracle.gasPrice() : oracle.tip())
        if transaction.kind.blobs != nil { blobBaseFee = try oracle.blobBaseFee() }
    }
}

// Transactions that take the place of one that is waiting to be mined.
extension EthereumTransaction {
    /// The most that one unit of gas can cost.
    package var feeCap: UInt256 { kind.gasPrice.wei }
    /// The most that the block's builder gets for one unit of gas.
    package var tipCap: UInt256 { (kind.maxTip ?? kind.gasPrice).wei }

    /// Whether the two differ in nothing but nonce, gas and fees.
    package func doesSame(as other: EthereumTransaction) -> Bool {
        (to, value, data) == (other.to, other.value, other.data) && kind.authorizations == other.kind.authorizations
            && kind.blobs?.hashes == other.kind.blobs?.hashes
    }

    /// Whether nodes would accept this transaction in place of `other`. They require each price to be a tenth higher,
    /// or doubled in a blob transaction.
    package func outbids(_ other: EthereumTransaction) -> Bool {
        func isRaised(_ new: UInt256, over old: UInt256) -> Bool {
            new > old && new >= old.adding(other.kind.blobs == nil ? old.divided(by: 10).quotient : old) ?? .max
        }
        return isRaised(feeCap, over: other.feeCap) && isRaised(tipCap, over: other.tipCap)
    }

    /// The same transaction at prices that outbid it, and that are no lower than the market's.
    package func spedUp(to market: MarketFees) throws -> EthereumTransaction {
        try EthereumTransaction(
            chainID: chainID, from: from, nonce: nonce, to: to, value: value, data: data, gas: gas,
            kind: raisedKind(to: market, isCancel: false))
    }

    /// A transfer of nothing to the sender that outbids this. It keeps any blobs, since nodes let only a blob
    /// transaction replace one.
    package func cancellation(to market: MarketFees, gas: UInt64) throws -> EthereumTransaction {
        try EthereumTransaction(
            chainID: chainID, from: from, nonce: nonce, to: from, gas: gas, kind: raisedKind(to: market, isCancel: true)
        )
    }

    private func raisedKind(to market: MarketFees, isCancel: Bool) throws -> Kind {
        // Nodes ask for a tenth more, but Besu and others round that differently. Adding an eighth satisfies them all.
        func raised(_ old: UInt256, atLeast floor: UInt256?) -> EthereumAmount {
            let step = kind.blobs == nil ? old.divided(by: 8).quotient : old
            return .wei(max(old.adding(max(step.adding(kind.blobs == nil ? 1 : 0) ?? step, 1)) ?? .max, floor ?? .max))
        }
        let accesses = isCancel ? [] : kind.accesses ?? []
        guard kind.maxTip != nil else {
            // A legacy price is paid in full, with no refund. So it covers only the rise in the base fee that one full
            // block can cause.
            let price = raised(
                feeCap, atLeast: market.baseFee.adding(market.baseFee.divided(by: 8).quotient)?.adding(market.tip))
            return kind.type == 0 ? .legacy(gasPrice: price) : .accessList(gasPrice: price, accessList: accesses)
        }
        let tip = raised(tipCap, atLeast: market.tip)
        let cap = raised(feeCap, atLeast: market.baseFee.multiplied(by: 2)?.adding(tip.wei))
        if let blobs = kind.blobs {
            let fee = raised(blobs.maxFee.wei, atLeast: market.blobBaseFee.multiplied(by: 2))
            return .blob(
                maxFee: cap, maxTip: tip, accessList: accesses,
                blobs: try EthereumBlobs(maxFee: fee, hashes: blobs.hashes, sidecar: blobs.sidecar))
        }
        guard let authorizations = kind.authorizations, !isCancel else {
            return .dynamicFee(maxFee: cap, maxTip: tip, accessList: accesses)
        }
        return .setCode(maxFee: cap, maxTip: tip, accessList: accesses, authorizations: authorizations)
    }
}
