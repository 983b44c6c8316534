import Coffer
import CofferSystem

/// The options that the `btc` commands share.
enum BitcoinOption {
    static let key: Parameter = Parameter.option("--key", "NAME", "The key, as NAME or NAME@VERSION").required
    static let network: Parameter = .option(
        "--network", "NETWORK", "The network; the default is mainnet", choices: BitcoinNetwork.allCases.map(\.rawValue))
    static let type: Parameter = .option(
        "--type", "T", "The address type; the default is p2wpkh", choices: BitcoinAddressType.allCases.map(\.rawValue))
    static let account: Parameter = .option("--account", "N", "For an hd key, the account (default 0)")
    static let change: Parameter = .flag("--change", "Use the change branch")
    static let index: Parameter = .option("--index", "N", "The address's index in its branch (default 0)")

    static let maxFee: Parameter = .option("--max-fee", "AMOUNT", "Refuse a fee over this, or `none` (default 0.1 btc)")
    static let maxFeeRate: Parameter = .option(
        "--max-fee-rate", "SAT_PER_VB", "Refuse a fee rate over this, or `none` (default 1000)")
    static let trustWitnessUTXO: Parameter = .flag(
        "--trust-witness-utxo", "Believe segwit amounts that no parent transaction proves")
    static let allowSighash: Parameter = .option(
        "--allow-sighash", "LIST", "Also sign these sighash types, such as 'SINGLE|ANYONECANPAY,NONE'")
    static let allowBurn: Parameter = .flag("--allow-burn", "Sign even if coins go to an OP_RETURN or an empty script")
    static let networkOfCoins: Parameter = network.described(
        as: "Refuse coins of another network; by default the inputs' paths tell the network")

    /// The options that loosen a safety check.
    static let guards: [Parameter] = [maxFee, maxFeeRate, trustWitnessUTXO, allowSighash, allowBurn]
    /// The values of an unhardened step.
    static let steps: ClosedRange<UInt32> = 0...DerivationPath.hardened - 1
}

extension Invocation {
    /// Nil if none was named.
    var namedBitcoinNetwork: BitcoinNetwork? { self[BitcoinOption.network].flatMap(BitcoinNetwork.init) }
    var bitcoinNetwork: BitcoinNetwork { namedBitcoinNetwork ?? .mainnet }

    func bitcoinIndex() throws -> Int { Int(try integer(BitcoinOption.index, in: BitcoinOption.steps) ?? 0) }

    func bitcoinBranch(ofKey reference: String) throws -> BitcoinBranch {
        .key(
            reference, type: self[BitcoinOption.type].flatMap(BitcoinAddressType.init),
            account: try integer(BitcoinOption.account, in: BitcoinOption.steps) ?? 0, change: has(BitcoinOption.change)
        )
    }

    func bitcoinOptions() throws -> BitcoinSigningOptions {
        func cap<Value>(_ parameter: Parameter, by parse: (String) throws -> Value) throws -> Value? {
            self[parameter]?.lowercased() == "none" ? nil : try parsed(parameter, by: parse)
        }
        var options = BitcoinSigningOptions(
            network: namedBitcoinNetwork, trustsWitnessUTXO: has(BitcoinOption.trustWitnessUTXO),
            allowsBurn: has(BitcoinOption.allowBurn))
        if has(BitcoinOption.maxFee) {
            options.maxFee = try cap(BitcoinOption.maxFee, by: BitcoinAmount.init(parsing:))
        }
        if has(BitcoinOption.maxFeeRate) {
            options.maxFeeRate = try cap(BitcoinOption.maxFeeRate, by: BitcoinFeeRate.init(parsing:))
        }
        let allowed = try parsed(BitcoinOption.allowSighash) { list in
            try list.split(separator: ",").map { try BitcoinSighash(parsing: String($0)) }
        }
        options.allowedSighashes = Set(allowed ?? [])
        return options
    }

    func psbt() throws -> PSBT { try PSBT(bytes: input().readAll(limit: .psbt)) }
}
