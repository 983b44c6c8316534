import CofferEncoding

/// Safety checks that catch costly mistakes before a key is unwrapped. Unlike the policy, they also apply to the
/// operator.
///
/// A client must pass both the guards and the policy. To use a rule whose `maxFee` is over the default, raise `maxFee`
/// here too.
public struct EthereumGuards: Hashable, Sendable {
    /// The most that a transaction may be able to cost in fees, blob gas included; nil for no cap.
    public var maxFee: EthereumAmount?
    /// Whether to sign a transaction or authorization that names no chain, and so may be replayed on any.
    public var allowsUnprotected: Bool
    /// Whether to sign a known burn: ether or tokens to the zero address, a token to its own contract, or ether with
    /// no recipient and no code. For a client the policy alone decides this.
    public var allowsBurn: Bool
    /// The only chain to sign for; nil for any. Messages, and typed data that names no chain, are signed all the same.
    package var onlyChain: UInt256?

    /// Makes guards. By default they refuse a fee over 1 ether, a chain id of zero, and a known burn.
    public init(maxFee: EthereumAmount? = .ether(1), allowsUnprotected: Bool = false, allowsBurn: Bool = false) {
        self.maxFee = maxFee
        self.allowsUnprotected = allowsUnprotected
        self.allowsBurn = allowsBurn
    }

    /// The guards for a client that sets none. They leave the fee cap and the chain id check to the policy, which
    /// applies the defaults unless a rule has its own fee cap.
    package static func leftToPolicy(onlyChain: UInt256?) -> EthereumGuards {
        var guards = EthereumGuards(maxFee: nil, allowsUnprotected: true)
        guards.onlyChain = onlyChain
        return guards
    }

    /// Throws `refused` if the intent fails one of the checks.
    package func check(_ intent: EthereumIntent) throws {
        if let onlyChain, intent.isUnprotected || intent.chainID ?? onlyChain != onlyChain {
            throw CofferError(
                .refused,
                "the request is for chain \(intent.chainID ?? .zero), but this signer is for chain \(onlyChain)",
                hint: "send it to that chain's signer")
        }
        if intent.isUnprotected && !allowsUnprotected {
            throw CofferError(
                .refused, "the \"chainId\" is missing or zero, so the signature would not be bound to one chain",
                advice: "give the chain's id, or \(.allowUnprotected)")
        }
        if let maxFee, intent.greatestFee > maxFee {
            throw CofferError(
                .refused,
                "the fee could reach \(intent.greatestFeeInWords), which is over the cap of \(intent.coin.format(maxFee.wei))",
                advice: "check that the prices are in wei, or \(.raiseGasCap)")
        }
        if let burn = intent.burn, !allowsBurn {
            throw CofferError(
                .refused, burn.description, advice: "check the recipient; if the burn is meant, \(.allowBurn)")
        }
    }
}
