import CofferCrypto
import CofferEncoding

/// BIP-322: the signature is the witness of a spend from a transaction that commits to the message and cannot be mined.
struct BIP322 {
    static let prefix: String = "smp"

    let messageHash: Digest32
    let toSpend: BitcoinTransaction
    let toSign: BitcoinTransaction

    init(_ message: [UInt8], script: Script) {
        func transaction(spending outpoint: BitcoinOutpoint, with scriptSig: Script, to script: Script)
            -> BitcoinTransaction
        {
            let input = BitcoinTransaction.Input(
                outpoint: outpoint, sequence: 0, solution: Solution(scriptSig: scriptSig))
            return BitcoinTransaction(
                version: 0, inputs: [input], outputs: [BitcoinTransaction.Output(amount: .zero, script: script)],
                lockTime: 0)
        }
        messageHash = SHA256(tag: "BIP0322-signed-message").finalized(after: message)
        toSpend = transaction(
            spending: BitcoinOutpoint(hash: [UInt8](repeating: 0, count: 32), index: .max),
            with: Script([0]).pushing(messageHash.bytes), to: script)
        toSign = transaction(
            spending: BitcoinOutpoint(hash: toSpend.hash, index: 0), with: Script([]), to: Script([Opcode.return]))
    }

    static func encode(_ witness: [[UInt8]]) -> String { prefix + Solution(witness: witness).serializedWitness.base64 }

    func hasher() throws -> TransactionHasher { try TransactionHasher(toSign, coins: toSpend.outputs, legacyInputs: 0) }

    func isSolved(by witness: [[UInt8]]) throws -> Bool {
        let script = toSpend.outputs[0].script
        var solution = Solution(witness: witness)
        // Some wallets sign this way for P2SH-P2WPKH too, whose redeem script follows from the witness.
        if case .scriptHash = script.kind, let key = witness.last {
            solution.scriptSig = Script([]).pushing(Script.witnessKeyHash(of: key).bytes)
        }
        guard let spend = Spend(of: script, revealedBy: solution) else { return false }
        let hasher = try hasher()
        let verdict = spend.accepts(solution) { signature, slot in
            hasher.isValid(signature, input: 0, spend: spend, slot: slot) { $0 == .all || $0 == .default }
        }
        guard let verdict else {
            throw CofferError(
                .badInput, "the address has a script that asks for more than signatures",
                hint: "have a Bitcoin node check this signature")
        }
        return verdict
    }
}
