import CofferCrypto
import CofferEncoding

/// A PSBT that has been checked against the wallet's keys. The PSBT's claims about ownership, amounts and change are
/// verified, because the host that made it may lie.
///
/// Making a review throws `badInput` only if the PSBT contradicts itself. `BitcoinSigningPlan` refuses one that is
/// consistent but unsafe.
package struct BitcoinReview: Sendable {
    package let intent: BitcoinIntent
    let psbt: PSBT
    let inputs: [InputReview]
    private let outputKeys: [OwnKey]

    /// The hardened paths, for each version, under which a key of the PSBT has proven to be ours.
    package var matchedAccounts: [Int: Set<DerivationPath>] {
        (inputs.flatMap(\.keys) + outputKeys).reduce(into: [:]) { accounts, key in
            if let path = key.path { accounts[key.version, default: []].insert(path.hardenedPrefix) }
        }
    }

    /// With no `network`, the intent takes its network from the paths of our inputs.
    package init(_ given: PSBT, network: BitcoinNetwork?, keys source: some BitcoinKeySource) throws {
        try Self.checkDistinct(given.unsigned.inputs)
        let fee = try Self.fee(of: given)
        let psbt = try AccountSearch(source: source).underRoots(given)
        let derivations = psbt.inputs.map(\.derivations) + psbt.outputs.map(\.derivations)
        let finder = try KeyFinder(source, origins: derivations.joined().lazy.map(\.origin))
        // A coin belongs to the first descriptor that produces its script. Descriptors may overlap, so the one with the
        // most addresses goes first.
        let descriptors = try source.descriptors().sorted { $0.descriptor.breadth > $1.descriptor.breadth }

        let examined = try psbt.inputs.mapOnAllCores(naming: "input") { _, input in
            let review = try InputReview(input, finder: finder)
            return (review: review, sizes: review.sizes(of: input, isSoleInput: psbt.inputs.count == 1))
        }
        var inputs = examined.map(\.review)
        try PSBTLimits.require(
            inputs.reduce(0) { $0 + $1.signers.count } <= PSBTLimits.signatures,
            "the PSBT asks for more than \(PSBTLimits.signatures) signatures")
        if inputs.allSatisfy({ $0.owner == nil }) {
            let finished = psbt.inputs.map { $0.solution == nil ? nil : $0.coin?.script }
            let matches = try FinalInputSearch(source: source, network: network ?? .mainnet)
                .matches(for: Set(finished.compactMap { $0 }), descriptors: descriptors)
            for (index, script) in finished.enumerated() {
                if let match = script.flatMap({ matches[$0] }) { inputs[index].adopt(match) }
            }
        }
        let outputs = try psbt.outputs.mapOnAllCores(naming: "output") { index, output in
            try OutputReview(
                output, script: psbt.unsigned.outputs[index].script, finder: finder, descriptors: descriptors)
        }
        let change = try ChangeProof(psbt, inputs: inputs, outputs: outputs, descriptors: descriptors, finder: finder)
            .changeAddresses(asking: source)

        (self.psbt, self.inputs, outputKeys) = (psbt, inputs, outputs.compactMap(\.owner))
        let described = Self.describe(inputs, of: psbt)
        intent = BitcoinIntent(
            network: network ?? (described.spendTestCoinsOnly ? .testnet : .mainnet), inputs: described,
            outputs: zip(psbt.unsigned.outputs, change).map { output, address in
                BitcoinIntent.Output(script: output.script.bytes, amount: output.amount, changeAddress: address)
            },
            fee: fee, virtualSize: psbt.unsigned.virtualSize(with: examined.map(\.sizes.expected)),
            leastVirtualSize: psbt.unsigned.virtualSize(with: examined.map(\.sizes.least)),
            lockTime: psbt.unsigned.lockTime)
    }

    private static func describe(_ inputs: [InputReview], of psbt: PSBT) -> [BitcoinIntent.Input] {
        // A segwit v0 signature covers only its own input's amount, so two rounds of signing, each with a lie about
        // another input, could burn coins as fee. A Taproot signature covers every amount: any lie makes it worthless.
        let signing = inputs.filter { !$0.signers.isEmpty }
        let signaturesProveAmounts =
            !signing.isEmpty
            && signing.allSatisfy { input in
                input.spend?.isTaproot == true && input.sighash.coversOtherInputs
                    || inputs.count == 1 && input.spend?.isLegacy == false
            }
        return inputs.indices.map { index in
            let (review, input) = (inputs[index], psbt.inputs[index])
            return BitcoinIntent.Input(
                outpoint: psbt.unsigned.inputs[index].outpoint, script: input.coin?.script.bytes,
                amount: input.coin?.amount,
                isAmountProven: input.parent != nil || input.coin != nil && signaturesProveAmounts,
                isMine: review.owner != nil, path: review.owner?.path,
                sighash: review.signers.isEmpty ? nil : review.sighash,
                coinTypes: Set(review.keys.map(\.coinType)))
        }
    }

    private static func checkDistinct(_ inputs: [BitcoinTransaction.Input]) throws {
        var places: [BitcoinOutpoint: Int] = Dictionary(minimumCapacity: inputs.count)
        for (index, input) in inputs.enumerated() {
            guard let earlier = places.updateValue(index, forKey: input.outpoint) else { continue }
            throw CofferError(
                .badInput, "input \(index) spends the same coin as input \(earlier), \(input.outpoint)",
                hint: "no node takes such a transaction; check the wallet that made it")
        }
    }

    /// Returns the fee, or nil if the PSBT does not give the amount of every input.
    private static func fee(of psbt: PSBT) throws -> BitcoinAmount? {
        let amounts = psbt.inputs.compactMap(\.coin?.amount)
        guard let spent = BitcoinAmount.total(of: amounts),
            let paid = BitcoinAmount.total(of: psbt.unsigned.outputs.map(\.amount))
        else { throw CofferError.malformed("the PSBT's amounts come to more than 21000000 btc, or one is negative") }
        guard amounts.count == psbt.inputs.count else { return nil }
        guard paid <= spent else {
            throw CofferError(
                .badInput, "the outputs come to \(paid), which is more than the \(spent) of the inputs",
                hint: "add an input, or pay less")
        }
        return BitcoinAmount(satoshis: spent.satoshis - paid.satoshis)
    }
}

extension BitcoinDescriptor {
    fileprivate var breadth: Int { isRanged ? branchCount : 0 }
}

extension OwnKey {
    /// A single key has no path, and counts as mainnet's.
    fileprivate var coinType: UInt32? { path == nil ? BitcoinNetwork.mainnet.coinType : path?.coinType }
}
