import Coffer

@testable import CofferBitcoin

/// A PSBT is written back byte for byte, and signing and finalizing it change nothing of what it pays.
struct PSBTTarget: FuzzTarget {
    static let name = "psbt"

    private let keys: SampleKeys

    init(folder: String) throws {
        keys = try SampleKeys()
    }

    func seeds() throws -> [[UInt8]] {
        let unsigned = try Seeds.psbts()
        let signed = try unsigned.prefix(12).flatMap { try [sign($0, .signOnly), sign($0, .finalize)] }.compactMap {
            $0?.psbt
        }
        return (unsigned + signed).map(\.bytes)
            + [unsigned[0].description, unsigned[1].bytes.hex].map { Array($0.utf8) }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let psbt = try unlessRefused({ try PSBT(bytes: input) }) else { return false }
        let bytes = psbt.bytes
        if input.starts(with: PSBT.magic) {
            try require(input.starts(with: bytes), "it is written as it was read")
        } else {
            try require(PSBT(parsing: psbt.description).bytes == bytes, "its Base64 reads back")
        }
        guard let signed = try sign(psbt, .signOnly) else { return true }
        let reread = try PSBT(bytes: signed.psbt.bytes)
        try require(reread.unsigned == psbt.unsigned, "signing leaves the transaction alone")

        guard let final = try sign(reread, .finalize) else { throw Fault(description: "what was signed is refused") }
        try require(final.signedInputs.isEmpty, "its signatures are found to hold")
        try require(
            final.intent.outputs == signed.intent.outputs && final.intent.fee == signed.intent.fee, "it pays the same")
        try require(final.transactionID == signed.transactionID, "finalizing keeps the id")
        try require(PSBT(bytes: final.psbt.bytes).unsigned == psbt.unsigned, "finalizing leaves the transaction alone")
        try require(sign(reread, .extract)?.transaction == final.transaction, "just what is complete can be extracted")
        if let transaction = final.transaction {
            try require(BitcoinTransaction(bytes: transaction.bytes[...]) == transaction, "the transaction reads back")
        }
        return true
    }

    /// Signs with every guard loosened, so that as much as can be gets through.
    private func sign(_ psbt: PSBT, _ completion: BitcoinSigningOptions.Completion) throws -> SignedPSBT? {
        guard let review = try unlessRefused({ try keys.review(psbt) }) else {
            return nil
        }
        if completion == .signOnly {
            try requirePrintable(review.intent.description)
            _ = try JSON(parsing: review.intent.report.bytes)
        }
        let options = BitcoinSigningOptions(
            completion: completion, maxFee: nil, maxFeeRate: nil, trustsWitnessUTXO: true,
            allowedSighashes: Set(
                [.all, .noOutputs, .single].flatMap { (type: BitcoinSighash) in [type, type.anyoneCanPay] }),
            allowsBurn: true)
        let codes: [CofferError.Code] = completion == .extract ? [.failed] : [.badInput, .refused]
        let plan = try unlessRefused(as: codes) { try BitcoinSigningPlan(review, options: options) }
        return try plan.map { try $0.assemble(keys.signatures(for: $0)) }
    }
}
