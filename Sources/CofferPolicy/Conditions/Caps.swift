import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// `maxAmount`.
struct AmountCap: Condition {
    private let cap: UInt256?
    private let asset: Policy.Asset

    init(_ terms: Terms) throws {
        asset = terms.asset ?? .ether
        cap = try terms.fields["maxAmount"].map(asset.amount(in:))
    }

    func mismatch(of action: Action) -> Mismatch? {
        guard let cap, action.amount > cap else { return nil }
        return .amount(action.amount, cap: cap, asset(of: action))
    }

    func covers(_ other: AmountCap) -> Bool { cap ?? .max >= other.cap ?? .max }

    /// A rule may be for chains whose coins differ, so the request's own chain names the coin.
    private func asset(of action: Action) -> Policy.Asset {
        asset == .ether ? action.intent.ethereum.map { Policy.Asset($0.coin) } ?? asset : asset
    }
}

/// `maxOutput`.
struct OutputCap: Condition {
    private let cap: UInt256

    init(_ terms: Terms) throws {
        cap = try terms.fields["maxOutput"].map(Policy.Asset.bitcoin.amount(in:)) ?? .max
    }

    func mismatch(of action: Action) -> Mismatch? {
        action.payments.first { $0.amount > cap }.map { .output($0.amount, cap: cap) }
    }

    func covers(_ other: OutputCap) -> Bool { cap >= other.cap }
}

/// `maxFee`, or without one the default guards on the fee and its rate.
struct FeeCap: Condition {
    static let bindsCancels: Bool = true

    let own: UInt256?
    private let cap: UInt256
    private let rateCap: BitcoinFeeRate?

    init(_ terms: Terms) throws {
        own = try terms.fields["maxFee"].flatMap { try terms.coin?.amount(in: $0) }
        let (isBitcoin, guards) = (terms.kind == .bitcoinSpend, BitcoinSigningOptions())
        cap = own ?? (isBitcoin ? guards.maxFee.map { UInt256($0.satoshis) } : EthereumGuards().maxFee?.wei) ?? .max
        rateCap = own == nil && isBitcoin ? guards.maxFeeRate : nil
    }

    func mismatch(of action: Action) -> Mismatch? {
        if let (asset, fee) = action.intent.fee, fee > cap { return .fee(fee, cap: cap, asset, isDefault: own == nil) }
        guard let rateCap, let rate = action.intent.bitcoin?.highestFeeRate, rate > rateCap else { return nil }
        return .feeRate(rate, cap: rateCap)
    }

    func covers(_ other: FeeCap) -> Bool { cap >= other.cap && (rateCap == nil || other.rateCap != nil) }
}

/// `maxBytes`. Some chains charge for a transaction's size on top of its gas, and nothing else bounds that fee.
struct SizeCap: Condition {
    static let bindsCancels: Bool = true

    private let cap: Int

    init(_ terms: Terms) throws {
        cap =
            try terms.fields["maxBytes"].map { Int(try $0.integer(UInt32.self)) }
            ?? (terms.kind == .ethereumDeploy ? 128 : 16) << 10
    }

    func mismatch(of action: Action) -> Mismatch? {
        action.intent.ethereum.flatMap { $0.size > cap ? .size($0.size, cap: cap) : nil }
    }

    func covers(_ other: SizeCap) -> Bool { cap >= other.cap }
}
