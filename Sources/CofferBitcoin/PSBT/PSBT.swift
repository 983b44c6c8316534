import CofferEncoding
import CofferSystem

/// A partially signed Bitcoin transaction, of version 0 (BIP-174) or 2 (BIP-370), with the Taproot fields of BIP-371.
///
/// Every known field is well formed, and each parent transaction is the one that its input names. Unknown and
/// proprietary fields are kept, and a PSBT that is not changed is written back byte for byte.
public struct PSBT: Sendable, Equatable, CustomStringConvertible {
    var header: PSBTHeader
    var inputs: [PSBTInput]
    var outputs: [PSBTOutput]
    /// The transaction with no signatures.
    let unsigned: BitcoinTransaction

    static let magic: [UInt8] = Array("psbt".utf8) + [0xFF]

    /// Reads a PSBT in binary, Base64 or hex, as a file or a clipboard holds it.
    public init(bytes: [UInt8]) throws {
        try SizeLimit.psbt.check(bytes.count)
        let binary = bytes.starts(with: Self.magic) ? bytes : try PSBTText.decode(bytes)
        self = try locating("the PSBT") { try PSBT(fields: binary.dropFirst(Self.magic.count)) }
    }

    /// Reads a PSBT in Base64 or hex. Line breaks and spaces are passed over.
    public init(parsing text: String) throws {
        try self.init(bytes: Array(text.utf8))
    }

    private init(fields: ArraySlice<UInt8>) throws {
        var reader = ByteReader(fields)
        var allowance = PSBTLimits.fields
        func maps(_ count: Int, _ name: String) throws -> [PSBTMap] {
            try (0..<count).map { index in
                try locating("\(name) \(index)") { try PSBTMap(from: &reader, allowance: &allowance) }
            }
        }
        header = try PSBTHeader(PSBTMap(from: &reader, allowance: &allowance))
        let (inputMaps, outputMaps) = (try maps(header.inputCount, "input"), try maps(header.outputCount, "output"))
        guard reader.rest.allSatisfy(\.isASCIISpace) else {
            throw CofferError(.badInput, "there is more data after its last output", hint: "give one PSBT at a time")
        }
        try PSBTLimits.check(inputs: inputMaps, outputs: outputMaps)
        let version = header.version
        inputs = try inputMaps.mapOnAllCores(naming: "input") { try PSBTInput($1, version: version) }
        outputs = try outputMaps.mapOnAllCores(naming: "output") { try PSBTOutput($1, version: version) }
        unsigned = try header.transaction(inputs: inputs, outputs: outputs)
        for (index, coin) in try provenCoins() { inputs[index].coin = coin }
        try PSBTLimits.require(
            inputs.reduce(0) { $0 + ($1.coin?.script.bytes.count ?? 0) } <= BitcoinTransaction.sizeLimit,
            "the scripts of its coins come to more than \(BitcoinTransaction.sizeLimit) bytes")
    }

    /// The binary form.
    public var bytes: [UInt8] {
        let maps = maps
        var bytes = Self.magic
        bytes.reserveCapacity(maps.reduce(bytes.count) { $0 + $1.sizeBound })
        for map in maps { map.write(to: &bytes) }
        return bytes
    }

    /// The Base64 form.
    public var description: String { bytes.base64 }

    /// Calls `body` with consecutive pieces of the Base64 form, so that a large PSBT is never held as one string.
    package func forEachBase64Piece(_ body: (String) throws -> Void) throws {
        // The size is a multiple of three, so that only the last piece has Base64 padding.
        let size = 3 << 14
        var pending = Self.magic
        func add(sized bytes: ArraySlice<UInt8>) throws {
            pending.append(compactSize: bytes.count)
            var rest = bytes
            repeat {
                pending += rest.prefix(size)
                rest = rest.dropFirst(size)
                while pending.count >= size {
                    try body(Array(pending.prefix(size)).base64)
                    pending.removeFirst(size)
                }
            } while !rest.isEmpty
        }
        for map in maps {
            for field in map.fields {
                try add(sized: field.key)
                try add(sized: field.value)
            }
            try add(sized: [])
        }
        try body(pending.base64)
    }

    private var maps: [PSBTMap] { [header.map] + inputs.map(\.map) + outputs.map(\.map) }

    /// The finished transaction, or nil until every input is final.
    public var transaction: BitcoinTransaction? {
        guard !inputs.isEmpty, inputs.allSatisfy({ $0.solution != nil }) else { return nil }
        return unsigned.with(inputs.map(\.solution))
    }

    /// Whether two PSBTs have the same bytes.
    public static func == (left: PSBT, right: PSBT) -> Bool { left.bytes == right.bytes }

    /// The coin of each input that has a parent. A parent that several inputs carry is read and hashed once.
    private func provenCoins() throws -> [(index: Int, coin: BitcoinTransaction.Output)] {
        var parents: [(parent: ArraySlice<UInt8>, spenders: [Int])] = []
        var positionOf: [[UInt8]: Int] = [:]
        for (index, input) in inputs.enumerated() {
            guard let parent = input.parent else { continue }
            let hash = unsigned.inputs[index].outpoint.hash
            if let position = positionOf[hash], parents[position].parent == parent {
                parents[position].spenders.append(index)
            } else {
                positionOf[hash] = parents.count
                parents.append((parent, [index]))
            }
        }
        return try Parallel.map(parents) { bytes, spenders in
            let parent = try locating("input \(spenders[0]): its parent") { try BitcoinTransaction(bytes: bytes) }
            let hash = parent.hash
            return try spenders.map { index in
                try locating("input \(index)") { (index, try coin(ofInput: index, in: parent, hash: hash)) }
            }
        }.flatMap { $0 }
    }

    private func coin(ofInput index: Int, in parent: BitcoinTransaction, hash: [UInt8]) throws
        -> BitcoinTransaction.Output
    {
        func reject(_ problem: String) -> CofferError {
            CofferError(.badInput, problem, hint: "the wallet that made the PSBT is faulty, or lies about an amount")
        }
        let outpoint = unsigned.inputs[index].outpoint
        guard hash == outpoint.hash else {
            throw reject("it spends from \(outpoint.transactionID), but the parent given is \(parent.id)")
        }
        guard outpoint.index < parent.outputs.count else { throw reject("its parent has no output \(outpoint.index)") }
        let coin = parent.outputs[Int(outpoint.index)]
        guard inputs[index].coin ?? coin == coin else { throw reject("its witness UTXO contradicts its parent") }
        return coin
    }
}

extension BitcoinTransaction {
    /// The transaction with a solution, where there is one, in each input.
    func with(_ solutions: [Solution?]) -> BitcoinTransaction {
        var transaction = self
        for (index, solution) in solutions.enumerated() { transaction.inputs[index].solution = solution ?? Solution() }
        return transaction
    }
}

extension Array where Element: Sendable {
    /// Transforms the inputs or outputs of a transaction, each with its index, and names the one that fails.
    func mapOnAllCores<Result: Sendable>(naming name: String, _ transform: @Sendable (Int, Element) throws -> Result)
        throws -> [Result]
    {
        try Parallel.flatMap(count: count, size: 32) { range in
            try range.map { index in try locating("\(name) \(index)") { try transform(index, self[index]) } }
        }
    }
}
