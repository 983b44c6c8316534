import CofferCrypto

/// The signature hashes of BIP-143 and BIP-341. What the inputs share is hashed once, so each digest costs the same
/// however large the transaction is.
struct SegwitHasher: Sendable {
    private let transaction: BitcoinTransaction
    private let outpoints: Digest32
    private let sequences: Digest32
    private let outputs: Digest32
    private let eachOutput: [Digest32]
    /// The hashes of all spent amounts and scripts, or nil unless the coin of every input is known.
    private let coins: (amounts: Digest32, scripts: Digest32)?

    private static let tapSighash: SHA256 = SHA256(tag: "TapSighash")
    private static let omitted: [UInt8] = [UInt8](repeating: 0, count: 32)

    init(_ transaction: BitcoinTransaction, coins: [BitcoinTransaction.Output?]) {
        func hash<Element>(_ elements: [Element], _ write: (Element, inout [UInt8]) -> Void) -> Digest32 {
            SHA256.hash(.written { bytes in for element in elements { write(element, &bytes) } })
        }
        self.transaction = transaction
        outpoints = hash(transaction.inputs) { $0.outpoint.write(to: &$1) }
        sequences = hash(transaction.inputs) { $1.append(littleEndian: $0.sequence) }
        outputs = hash(transaction.outputs) { $0.write(to: &$1) }
        eachOutput = transaction.outputs.prefix(transaction.inputs.count).map { SHA256.hash(.written(by: $0.write)) }
        let known = coins.compactMap { $0 }
        let amounts = hash(known) { $1.append(littleEndian: $0.amount.satoshis) }
        let scripts = hash(known) { $1.append(sized: $0.script.bytes) }
        self.coins = known.count == transaction.inputs.count ? (amounts, scripts) : nil
    }

    /// Returns the digest that a segwit version 0 input signs (BIP-143).
    func version0Digest(input index: Int, code: Script, amount: BitcoinAmount, type: BitcoinSighash) -> Digest32 {
        func again(_ digest: Digest32?) -> [UInt8] { digest.map { SHA256.hash($0.bytes).bytes } ?? Self.omitted }
        let input = transaction.inputs[index]
        return SHA256.hashTwice(
            .written { message in
                message.append(littleEndian: transaction.version)
                message += again(type.coversOtherInputs ? outpoints : nil)
                message += again(type.coversOtherInputs && type.coversAllOutputs ? sequences : nil)
                input.outpoint.write(to: &message)
                message.append(sized: code.bytes)
                message.append(littleEndian: amount.satoshis)
                message.append(littleEndian: input.sequence)
                message += again(type.coversAllOutputs ? outputs : type.coversOneOutput ? output(at: index) : nil)
                message.append(littleEndian: transaction.lockTime)
                message.append(littleEndian: type.value)
            })
    }

    /// Returns the digest that a Taproot input with no annex signs (BIP-341, and BIP-342 if there is a `leaf`), or nil
    /// if a coin or an output that it must cover is missing.
    func taprootDigest(input index: Int, coin: BitcoinTransaction.Output, leaf: Digest32?, type: BitcoinSighash)
        -> Digest32?
    {
        var message: [UInt8] = [0, UInt8(truncatingIfNeeded: type.value)]
        message.reserveCapacity(256)
        message.append(littleEndian: transaction.version)
        message.append(littleEndian: transaction.lockTime)
        if type.coversOtherInputs {
            guard let coins else { return nil }
            for part in [outpoints, coins.amounts, coins.scripts, sequences] { message += part.bytes }
        }
        if type.coversAllOutputs { message += outputs.bytes }
        message.append(leaf == nil ? 0 : 2)
        if type.coversOtherInputs {
            message.append(littleEndian: UInt32(index))
        } else {
            transaction.inputs[index].outpoint.write(to: &message)
            coin.write(to: &message)
            message.append(littleEndian: transaction.inputs[index].sequence)
        }
        if type.coversOneOutput {
            guard let output = output(at: index) else { return nil }
            message += output.bytes
        }
        // BIP-342 appends the leaf hash, the key version 0, and a position meaning that no OP_CODESEPARATOR ran.
        if let leaf { message += leaf.bytes + [0, 0xFF, 0xFF, 0xFF, 0xFF] }
        return Self.tapSighash.finalized(after: message)
    }

    private func output(at index: Int) -> Digest32? { index < eachOutput.count ? eachOutput[index] : nil }
}

extension SHA256 {
    /// Returns the hash of the input so far followed by `bytes`. The receiver is unchanged, so it can be reused.
    func finalized(after bytes: [UInt8]) -> Digest32 {
        var hasher = self
        hasher.update(bytes)
        return hasher.finalized()
    }
}
