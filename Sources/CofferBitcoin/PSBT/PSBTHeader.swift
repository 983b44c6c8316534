import CofferCrypto
import CofferEncoding

/// The global fields of a PSBT.
struct PSBTHeader: Sendable {
    enum Kind: UInt8 {
        case unsignedTransaction = 0x00
        case xpub, transactionVersion, fallbackLockTime, inputCount, outputCount, modifiable
        case version = 0xFB

        var isOfVersion2: Bool { (Kind.transactionVersion.rawValue...Kind.modifiable.rawValue).contains(rawValue) }
    }

    private(set) var map: PSBTMap
    private(set) var version: UInt32 = 0
    private(set) var inputCount: Int = 0
    private(set) var outputCount: Int = 0
    private var unsigned: BitcoinTransaction?
    private var transactionVersion: UInt32?
    private var fallbackLockTime: UInt32 = 0
    private var modifiable: UInt8 = 0

    /// The most inputs, and the most outputs.
    static let countLimit: Int = 25_000

    init(_ map: PSBTMap) throws {
        self.map = map
        try map.forEach(Kind.self) { if $0 == .version { version = try $1.integer() } }
        guard version == 0 || version == 2 else {
            throw CofferError(.badInput, "version \(version) is unknown", hint: "export a PSBT of version 0 or 2")
        }
        var counts: (inputs: UInt64?, outputs: UInt64?)
        try map.forEach(Kind.self) { kind, field in
            if kind.isOfVersion2 { try field.require(version: 2, in: version) }
            switch kind {
            case .unsignedTransaction:
                try field.require(version: 0, in: version)
                let transaction = try Self.unsignedTransaction(in: field)
                counts = (UInt64(transaction.inputs.count), UInt64(transaction.outputs.count))
                unsigned = transaction
            case .xpub:
                _ = try ExtendedPublicKey(serialized: Array(field.keyData))
                _ = try ByteReader.whole(field.value) { try $0.origin() }
            case .transactionVersion: transactionVersion = try field.integer()
            case .fallbackLockTime: fallbackLockTime = try field.integer()
            case .inputCount: counts.inputs = try field.read { try $0.compactSize() }
            case .outputCount: counts.outputs = try field.read { try $0.compactSize() }
            case .modifiable: modifiable = try field.integer()
            case .version: break
            }
        }
        if version == 0 { _ = try required(unsigned, "unsigned transaction") }
        inputCount = try Self.limited(required(counts.inputs, "count of inputs"), "inputs")
        outputCount = try Self.limited(required(counts.outputs, "count of outputs"), "outputs")
    }

    /// The transaction that is to be signed.
    func transaction(inputs: [PSBTInput], outputs: [PSBTOutput]) throws -> BitcoinTransaction {
        if let unsigned { return unsigned }
        let transaction = BitcoinTransaction(
            version: try required(transactionVersion, "transaction's version"),
            inputs: try inputs.map(\.txFields).enumerated().map { index, txFields in
                try locating("input \(index)") {
                    let outpoint = BitcoinOutpoint(
                        hash: try required(txFields.hash, "previous transaction's id"),
                        index: try required(txFields.index, "output index"))
                    return BitcoinTransaction.Input(outpoint: outpoint, sequence: txFields.sequence ?? .max)
                }
            },
            outputs: try outputs.enumerated().map { index, output in
                try locating("output \(index)") {
                    BitcoinTransaction.Output(
                        amount: try required(output.amount, "amount"), script: try required(output.script, "script"))
                }
            },
            lockTime: try lockTime(of: inputs.map(\.txFields)))
        try BitcoinTransaction.checkSize(transaction.bytes.count)
        return transaction
    }

    /// Records what may no longer be added now that there are signatures of these types, as BIP-370 asks of a signer.
    mutating func noteSignatures(of types: Set<BitcoinSighash>) {
        let (inputsMayChange, outputsMayChange, hasSingle): (UInt8, UInt8, UInt8) = (1, 2, 4)
        var flags = modifiable
        for type in types {
            if type.coversOtherInputs { flags &= ~inputsMayChange }
            if !type.coversNoOutput { flags &= ~outputsMayChange }
            if type.coversOneOutput { flags |= hasSingle }
        }
        guard version == 2, flags != modifiable else { return }
        modifiable = flags
        map.set([PSBTField(Kind.modifiable, value: [flags])])
    }

    /// Chooses the lock time as BIP-370 does: the greatest required value, in the unit that all inputs with a
    /// requirement accept. If they accept both units, block heights are used.
    private func lockTime(of inputs: [PSBTInput.TransactionFields]) throws -> UInt32 {
        let timeOnly = inputs.firstIndex { $0.requiredTime != nil && $0.requiredHeight == nil }
        let heightOnly = inputs.firstIndex { $0.requiredHeight != nil && $0.requiredTime == nil }
        if let timeOnly, let heightOnly {
            throw CofferError(
                .badInput, "input \(timeOnly) needs a lock time in seconds and input \(heightOnly) one in blocks",
                hint: "spend them in separate transactions")
        }
        return inputs.compactMap { timeOnly == nil ? $0.requiredHeight : $0.requiredTime }.max() ?? fallbackLockTime
    }

    private static func unsignedTransaction(in field: PSBTField) throws -> BitcoinTransaction {
        try field.checkKeyData(count: 0)
        let transaction = try BitcoinTransaction(bytes: field.value, allowsWitness: false)
        if let signed = transaction.inputs.firstIndex(where: { $0.solution != Solution() }) {
            throw CofferError.malformed("input \(signed) has a script, so the transaction is not unsigned")
        }
        return transaction
    }

    private static func limited(_ count: UInt64, _ name: String) throws -> Int {
        guard count <= countLimit else {
            throw CofferError.tooLarge(
                "there are \(count) \(name), and the limit is \(countLimit)", hint: "split the transaction")
        }
        return Int(count)
    }
}

private func required<Value>(_ value: Value?, _ name: String) throws -> Value {
    guard let value else { throw CofferError.malformed("the \(name) is missing") }
    return value
}
