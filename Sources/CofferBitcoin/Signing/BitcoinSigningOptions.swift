/// How far to take a PSBT, and which of the safety checks to loosen. The defaults loosen none.
public struct BitcoinSigningOptions: Hashable, Sendable {
    /// What is done once our signatures are in place.
    @nonexhaustive
    public enum Completion: Hashable, Sendable {
        /// Nothing more, so that others can sign or finalize.
        case signOnly
        /// Every input that has enough signatures is made final.
        case finalize
        /// Every input is made final. If one could not be, the request fails and nothing is signed.
        case extract
    }

    /// The network that the coins must be on: an input whose path has another coin type is refused. With nil, the
    /// network is taken from the inputs' paths.
    public var network: BitcoinNetwork?
    /// What is done once our signatures are in place.
    public var completion: Completion
    /// The highest fee that is signed; nil for no cap.
    public var maxFee: BitcoinAmount?
    /// The highest fee rate that is signed; nil for no cap.
    public var maxFeeRate: BitcoinFeeRate?
    /// Whether to believe the amounts of segwit inputs that nothing proves. A lie there can burn coins as fee.
    public var trustsWitnessUTXO: Bool
    /// The sighash types that are signed besides `all` and `default`.
    public var allowedSighashes: Set<BitcoinSighash>
    /// Whether to sign a PSBT that pays coins to an `OP_RETURN` or an empty script. No rule allows that to a client.
    public var allowsBurn: Bool

    /// Makes options. Unless told otherwise, the fee is capped at 0.1 btc and at 1,000 sat/vB.
    public init(
        network: BitcoinNetwork? = nil, completion: Completion = .signOnly,
        maxFee: BitcoinAmount? = BitcoinAmount(satoshis: 10_000_000),
        maxFeeRate: BitcoinFeeRate? = BitcoinFeeRate(satoshisPerVirtualByte: 1000), trustsWitnessUTXO: Bool = false,
        allowedSighashes: Set<BitcoinSighash> = [], allowsBurn: Bool = false
    ) {
        self.network = network
        self.completion = completion
        self.maxFee = maxFee
        self.maxFeeRate = maxFeeRate
        self.trustsWitnessUTXO = trustsWitnessUTXO
        self.allowedSighashes = allowedSighashes
        self.allowsBurn = allowsBurn
    }

    /// The options for a client that sets none. They leave fee caps and burns to the policy, which applies the default
    /// caps unless a rule has its own.
    package static func leftToPolicy(network: BitcoinNetwork?, completion: Completion = .signOnly)
        -> BitcoinSigningOptions
    {
        BitcoinSigningOptions(network: network, completion: completion, maxFee: nil, maxFeeRate: nil, allowsBurn: true)
    }
}
