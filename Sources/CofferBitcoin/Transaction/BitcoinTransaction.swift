import CofferCrypto
import CofferEncoding

/// A coin: one output of an earlier transaction.
public struct BitcoinOutpoint: Hashable, Sendable, CustomStringConvertible {
    /// The transaction's hash as it is serialized, which is its id reversed.
    let hash: [UInt8]
    /// The output's place in that transaction.
    public let index: UInt32

    /// The id of the transaction, in hex as block explorers show it.
    public var transactionID: String { Array(hash.reversed()).hex }
    /// The id and the index, with a colon between.
    public var description: String { "\(transactionID):\(index)" }

    /// The 36 bytes by which a transaction names the coin.
    package var bytes: [UInt8] { .written(by: write) }

    func write(to bytes: inout [UInt8]) {
        bytes += hash
        bytes.append(littleEndian: index)
    }
}

/// A Bitcoin transaction.
public struct BitcoinTransaction: Hashable, Sendable, CustomStringConvertible {
    struct Input: Hashable {
        var outpoint: BitcoinOutpoint
        var sequence: UInt32
        var solution: Solution = Solution()
    }

    struct Output: Hashable {
        var amount: BitcoinAmount
        var script: Script

        func write(to bytes: inout [UInt8]) {
            bytes.append(littleEndian: amount.satoshis)
            bytes.append(sized: script.bytes)
        }
    }

    var version: UInt32
    var inputs: [Input]
    var outputs: [Output]
    var lockTime: UInt32

    /// A transaction's greatest size in bytes, since no block could hold a larger one.
    static let sizeLimit: Int = 4_000_000

    /// The transaction as the network takes it.
    public var bytes: [UInt8] { serialized(withWitness: hasWitness) }
    /// The id, in hex as block explorers show it.
    public var id: String { Array(hash.reversed()).hex }
    /// The bytes in hex, as `sendrawtransaction` takes them.
    public var description: String { bytes.hex }

    var hash: [UInt8] { SHA256.hashTwice(serialized(withWitness: false)).bytes }
    private var hasWitness: Bool { inputs.contains { !$0.solution.witness.isEmpty } }

    func serialized(withWitness: Bool) -> [UInt8] {
        .written { bytes in
            bytes.append(littleEndian: version)
            if withWitness { bytes += [0, 1] }
            bytes.append(compactSize: inputs.count)
            for input in inputs {
                input.outpoint.write(to: &bytes)
                bytes.append(sized: input.solution.scriptSig.bytes)
                bytes.append(littleEndian: input.sequence)
            }
            bytes.append(compactSize: outputs.count)
            for output in outputs { output.write(to: &bytes) }
            if withWitness { for input in inputs { bytes += input.solution.serializedWitness } }
            bytes.append(littleEndian: lockTime)
        }
    }
}

extension BitcoinTransaction {
    /// Reads a transaction. If `allowsWitness` is false, a zero after the version is read as the number of inputs, and
    /// not as the segwit marker.
    init(bytes: ArraySlice<UInt8>, allowsWitness: Bool = true) throws {
        try Self.checkSize(bytes.count)
        self = try ByteReader.whole(bytes) { reader in
            let version: UInt32 = try reader.integer()
            let hasWitness = allowsWitness && reader.rest.starts(with: [0, 1])
            if hasWitness { _ = try reader.take(2) }
            var inputs = try reader.list { reader in
                let outpoint = BitcoinOutpoint(hash: Array(try reader.take(32)), index: try reader.integer())
                let solution = Solution(scriptSig: Script(Array(try reader.sized())))
                return Input(outpoint: outpoint, sequence: try reader.integer(), solution: solution)
            }
            let outputs = try reader.list { try $0.output() }
            if hasWitness { for index in inputs.indices { inputs[index].solution.witness = try reader.witness() } }
            return BitcoinTransaction(
                version: version, inputs: inputs, outputs: outputs, lockTime: try reader.integer())
        }
    }

    static func checkSize(_ count: Int) throws {
        guard count <= sizeLimit else {
            throw CofferError(
                .badInput, "the transaction is larger than a block, at \(count) bytes", hint: "split it into several")
        }
    }
}

/// The data that unlocks an input: its scriptSig and its witness. Miniscript calls this a satisfaction.
struct Solution: Hashable {
    var scriptSig: Script = Script([])
    var witness: [[UInt8]] = []

    var serializedWitness: [UInt8] {
        .written { bytes in
            bytes.append(compactSize: witness.count)
            for item in witness { bytes.append(sized: item) }
        }
    }

    /// The weight that this adds to a segwit transaction, compared with an empty scriptSig and witness.
    var weight: Int {
        let script = [UInt8].written { $0.append(sized: scriptSig.bytes) }
        return 4 * (script.count - 1) + serializedWitness.count - 1
    }
}

extension ByteReader {
    mutating func output() throws -> BitcoinTransaction.Output {
        BitcoinTransaction.Output(amount: BitcoinAmount(satoshis: try integer()), script: Script(Array(try sized())))
    }

    mutating func witness() throws -> [[UInt8]] {
        try BitcoinTransaction.checkSize(rest.count)
        return try list { Array(try $0.sized()) }
    }
}
