import CofferCrypto

/// What a PSBT would do if signed: which coins it spends, who is paid what, what comes back, and at what fee.
public struct BitcoinIntent: Hashable, Sendable {
    /// A coin that is spent.
    public struct Input: Hashable, Sendable {
        /// Which coin it is.
        public let outpoint: BitcoinOutpoint
        /// The coin's script; nil if the PSBT does not give the coin.
        public let script: [UInt8]?
        /// The coin's amount; nil if the PSBT does not give the coin.
        public let amount: BitcoinAmount?
        /// Whether the amount can be trusted: either the parent transaction shows it, or our signatures would be
        /// invalid if it were false.
        public let isAmountProven: Bool
        /// Whether the coin's script holds our key, alone or with others.
        public let isMine: Bool
        /// The path of that key, if it is under an hd key.
        public let path: DerivationPath?
        /// The type of our signatures; nil if the input is not ours, or is final.
        public let sighash: BitcoinSighash?
        /// The coin types in the paths of our keys: 0 for a single key, and nil for a path that has none.
        package let coinTypes: Set<UInt32?>
    }

    /// A coin that is made.
    public struct Output: Hashable, Sendable {
        /// Its script. `BitcoinAddress(script:network:)` gives the address, if it has one.
        public let script: [UInt8]
        /// Its amount.
        public let amount: BitcoinAmount
        /// Whether the output provably returns to an account or registered descriptor that one of our inputs spends
        /// from. Change to a descriptor, to an older version of the key or to a distant index counts only up to the
        /// amount that the inputs took from there. Any other output is a payment.
        public var isChange: Bool { changeAddress != nil }
        /// Where in the wallet the change goes, or nil for a payment.
        package let changeAddress: ChangeAddress?

        /// Whether it pays coins to a script that nobody can spend, by Bitcoin Core's test, or to an empty script,
        /// which anyone can.
        var isBurn: Bool {
            amount > .zero && (script.isEmpty || script.first == Opcode.return || script.count > 10_000)
        }
    }

    /// The network for which addresses are written: the one that was named, or else that of our inputs' paths.
    public let network: BitcoinNetwork
    /// The coins that are spent, in the transaction's order.
    public let inputs: [Input]
    /// The coins that are made, in the transaction's order.
    public let outputs: [Output]
    /// The inputs less the outputs; nil if an input's amount is not given, in which case nothing is signed.
    public let fee: BitcoinAmount?
    /// The expected size of the signed transaction, in virtual bytes.
    public let virtualSize: Int
    /// The smallest plausible virtual size, if everything that our signatures do not cover were made as small as
    /// possible.
    package let leastVirtualSize: Int
    /// The block height or time before which it cannot be mined; zero for none.
    public let lockTime: UInt32

    /// The fee divided by the expected size.
    public var feeRate: BitcoinFeeRate? { fee.map { BitcoinFeeRate(fee: $0, virtualSize: virtualSize) } }

    /// The fee divided by the smallest plausible size. The cap applies to this rate, because padding cannot lower it.
    package var highestFeeRate: BitcoinFeeRate? { fee.map { BitcoinFeeRate(fee: $0, virtualSize: leastVirtualSize) } }

    /// The outputs that are not proven change.
    public var payments: [Output] { outputs.filter { !$0.isChange } }

    /// The sum of the payments.
    public var amount: BitcoinAmount { BitcoinAmount.total(of: payments.map(\.amount)) ?? .supply }

    /// Whether it has the shape of BIP-322's `to_sign`, whose signatures prove a message that the PSBT does not show.
    ///
    /// Its version and its further inputs do not matter: the full form and proofs of funds may have any.
    package var provesMessage: Bool {
        inputs.first?.amount == .zero && outputs.count == 1 && outputs[0].amount == .zero
            && outputs[0].script.first == Opcode.return
    }

    /// Whether our signatures authorize this spend and nothing else: every amount is proven, each signature covers all
    /// inputs and outputs, and the PSBT is not a BIP-322 proof. Otherwise, whoever holds the signatures could pay
    /// someone else, raise the fee, or pose as us.
    public var isBinding: Bool {
        !provesMessage && inputs.allSatisfy { $0.isAmountProven && [nil, .all, .default].contains($0.sighash) }
    }

    /// The network that the journal records. A signature is valid on any network, so the caller cannot declare coins to
    /// be test coins. They count as mainnet's unless their paths have the test coin type, and the caller only chooses
    /// among the test networks.
    var networkOfCoins: BitcoinNetwork { inputs.spendTestCoinsOnly ? (network.isTest ? network : .testnet) : .mainnet }

    /// Whether every input of ours lies on a path with `network`'s coin type. A single key counts as mainnet's.
    package func spends(on network: BitcoinNetwork) -> Bool {
        inputs.allSatisfy { !$0.isMine || $0.coinTypes == [network.coinType] }
    }
}

extension [BitcoinIntent.Input] {
    /// Whether some inputs are ours, and all of those lie on paths with the test networks' coin type.
    var spendTestCoinsOnly: Bool {
        Set(lazy.filter(\.isMine).flatMap(\.coinTypes)) == [BitcoinNetwork.testnet.coinType]
    }
}
