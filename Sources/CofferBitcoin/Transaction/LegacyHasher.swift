import CofferCrypto
import CofferEncoding

/// The signature hash from before segwit.
///
/// Each input's digest covers the whole transaction, so the total work is quadratic in its size for any signer. Saving
/// the hash's state before each input halves that work.
struct LegacyHasher: Sendable {
    /// All inputs with empty scripts, and the state of the hash before each.
    private struct BlankInputs {
        static let size: Int = 41
        var bytes: [UInt8] = []
        var midstates: [SHA256] = []

        init(of transaction: BitcoinTransaction, keepingSequences: Bool) {
            var hasher = LegacyHasher.start(version: transaction.version, inputCount: transaction.inputs.count)
            for input in transaction.inputs {
                let blank = [UInt8].written { blank in
                    input.outpoint.write(to: &blank)
                    blank.append(0)
                    blank.append(littleEndian: keepingSequences ? input.sequence : 0)
                }
                midstates.append(hasher)
                hasher.update(blank)
                bytes += blank
            }
        }
    }

    private let transaction: BitcoinTransaction
    private let withSequences: BlankInputs
    private let withoutSequences: BlankInputs
    private let outputs: [UInt8]

    /// The limit on the number of legacy inputs times the transaction's size. No transaction that fits in a block
    /// reaches it.
    private static let workLimit: Int = 1 << 35

    init(_ transaction: BitcoinTransaction, legacyInputs: Int) throws {
        self.transaction = transaction
        withSequences = BlankInputs(of: transaction, keepingSequences: true)
        withoutSequences = BlankInputs(of: transaction, keepingSequences: false)
        outputs = .written { bytes in
            bytes.append(compactSize: transaction.outputs.count)
            for output in transaction.outputs { output.write(to: &bytes) }
        }
        guard legacyInputs * (withSequences.bytes.count + outputs.count) <= Self.workLimit else {
            throw CofferError(
                .badInput, "the transaction is too large for its \(legacyInputs) legacy inputs, and for a block",
                hint: "split it into several")
        }
    }

    /// Returns nil for SIGHASH_SINGLE with no matching output. Bitcoin's digest is then the constant 1, and a signature
    /// of that could spend the key's other coins too.
    func digest(input index: Int, code: Script, type: BitcoinSighash) -> Digest32? {
        guard !type.coversOneOutput || index < transaction.outputs.count else { return nil }
        let others = type.coversAllOutputs ? withSequences : withoutSequences
        var hasher = type.coversOtherInputs ? others.midstates[index] : Self.start(version: transaction.version)
        hasher.update(
            .written { bytes in
                transaction.inputs[index].outpoint.write(to: &bytes)
                bytes.append(sized: code.withoutCodeSeparators.bytes)
                bytes.append(littleEndian: transaction.inputs[index].sequence)
            })
        if type.coversOtherInputs {
            let next = (index + 1) * BlankInputs.size
            others.bytes.withUnsafeBytes { hasher.update(UnsafeRawBufferPointer(rebasing: $0[next...])) }
        }
        hasher.update(type.coversAllOutputs ? outputs : type.coversOneOutput ? outputs(through: index) : [0])
        let ending = [UInt8].written { bytes in
            bytes.append(littleEndian: transaction.lockTime)
            bytes.append(littleEndian: type.value)
        }
        return SHA256.hash(hasher.finalized(after: ending).bytes)
    }

    /// Serializes the outputs for SIGHASH_SINGLE: a blank for each output before `index`, and then the one at `index`.
    private func outputs(through index: Int) -> [UInt8] {
        let blank = BitcoinTransaction.Output(amount: BitcoinAmount(satoshis: .max), script: Script([]))
        return .written { bytes in
            bytes.append(compactSize: index + 1)
            for _ in 0..<index { blank.write(to: &bytes) }
            transaction.outputs[index].write(to: &bytes)
        }
    }

    private static func start(version: UInt32, inputCount: Int = 1) -> SHA256 {
        var hasher = SHA256()
        hasher.update(.written { $0.append(littleEndian: version) })
        hasher.update(.written { $0.append(compactSize: inputCount) })
        return hasher
    }
}
