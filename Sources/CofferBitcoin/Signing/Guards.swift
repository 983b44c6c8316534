import CofferCrypto
import CofferEncoding

// The safety checks that a hardware wallet makes before it signs. Each error says what is wrong, and how to override
// the check if that is possible.

extension BitcoinReview {
    /// The error that signing would end in, if there is one.
    package func refusal(under options: BitcoinSigningOptions) -> CofferError? {
        do {
            _ = try BitcoinSigningPlan(self, options: options)
            return nil
        } catch {
            return CofferError(error)
        }
    }

    /// The error of the first safety check that fails, or nil if all pass.
    func violation(under options: BitcoinSigningOptions) -> CofferError? {
        if let violation = nothingToSign ?? missingCoin ?? networkViolation(options) { return violation }
        return sighashViolation(options) ?? amountViolation(options) ?? feeViolation(options) ?? burnViolation(options)
    }

    /// The error that explains why the PSBT has nothing for this key to sign, or nil if it has something.
    var nothingToSign: CofferError? {
        guard inputs.allSatisfy({ $0.owner == nil }) else {
            return psbt.outputs.isEmpty ? .malformed("the PSBT has no outputs") : nil
        }
        if inputs.contains(where: \.namesOurKey), let missingCoin { return missingCoin }
        func reject(_ detail: String, hint: Phrase) -> CofferError {
            CofferError(.badInput, "the PSBT has nothing of this key's to sign\(detail)", advice: hint)
        }
        if let index = inputs.firstIndex(where: { $0.mismatch != nil }), let mismatch = inputs[index].mismatch {
            return reject(": input \(index) \(mismatch)", hint: "check the descriptor in the wallet that made it")
        }
        if let index = psbt.inputs.firstIndex(where: { $0.coin == nil }) {
            return reject(": input \(index) does not give its coin", hint: "\(Self.addParents)")
        }
        if psbt.transaction != nil { return reject(": every input is final", hint: "it needs no more signatures") }
        let roots = Set(psbt.inputs.lazy.flatMap(\.derivations).prefix(100).map(\.origin.fingerprint.description))
        guard !roots.isEmpty else {
            return reject("", hint: "check the key; for an hd key, the PSBT must give each input's derivation path")
        }
        return reject(
            ": its inputs are from \(Array(roots.sorted().prefix(5)).listed())",
            hint: "\(.keyList) shows which key has such a fingerprint")
    }

    private static let addParents: String =
        "have the wallet that made the PSBT include each input's whole parent transaction (non-witness UTXO)"

    private var missingCoin: CofferError? {
        psbt.inputs.firstIndex { $0.coin == nil }.map {
            CofferError(.refused, "input \($0) does not give its coin, so the fee is unknown", hint: Self.addParents)
        }
    }

    private func networkViolation(_ options: BitcoinSigningOptions) -> CofferError? {
        guard options.network != nil, let mismatch = intent.networkMismatch else { return nil }
        return CofferError(
            .refused, mismatch, hint: "check the wallet that made the PSBT, and name the network that its coins are on")
    }

    private func burnViolation(_ options: BitcoinSigningOptions) -> CofferError? {
        guard !options.allowsBurn, let burn = intent.burn else { return nil }
        return CofferError(.refused, burn, advice: "check the output; if the burn is meant, \(.allowBurn)")
    }

    private func sighashViolation(_ options: BitcoinSigningOptions) -> CofferError? {
        for (index, input) in intent.inputs.enumerated() {
            guard let type = input.sighash, type != .all, type != .default else { continue }
            func refuse(_ problem: String, hint: Phrase) -> CofferError {
                CofferError(.refused, "input \(index) asks for sighash \(type), \(problem)", advice: hint)
            }
            guard type.isDefined else { return refuse("which Bitcoin does not define", hint: "ask for ALL") }
            guard !type.coversOneOutput || index < intent.outputs.count else {
                return refuse(
                    "but there is no output \(index) for it to cover", hint: "add that output, or ask for ALL")
            }
            guard options.allowedSighashes.contains(type) else {
                return refuse(
                    "which lets others change the transaction after it is signed",
                    hint: "if that is meant, \(.allowSighash, "\(type)")")
            }
        }
        return nil
    }

    private func amountViolation(_ options: BitcoinSigningOptions) -> CofferError? {
        let unproven = inputs.indices.filter { !intent.inputs[$0].isAmountProven }
        if let index = unproven.first(where: { !inputs[$0].signers.isEmpty && inputs[$0].spend?.isLegacy == true }) {
            return CofferError(
                .refused, "input \(index) lacks its parent transaction, and a legacy signature covers no amount",
                hint: Self.addParents)
        }
        guard let index = unproven.first, !options.trustsWitnessUTXO else { return nil }
        return CofferError(
            .refused, "nothing proves the amount of input \(index), so the real fee could be higher",
            advice: "\(Self.addParents), or \(.trustWitnessUTXO)")
    }

    private func feeViolation(_ options: BitcoinSigningOptions) -> CofferError? {
        if let fee = intent.fee, let cap = options.maxFee, fee > cap {
            return CofferError(
                .refused, "the fee of \(fee) is over the cap of \(cap)", advice: "if it is meant, \(.raiseFeeCap)")
        }
        if let rate = intent.highestFeeRate, let cap = options.maxFeeRate, rate > cap {
            return CofferError(
                .refused, "the fee rate could reach \(rate), over the cap of \(cap)",
                advice: "if it is meant, \(.raiseFeeRateCap)")
        }
        return nil
    }
}
