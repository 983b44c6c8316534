import Coffer

/// Where each field lies in a signed transaction, a PSBT or a message's signature.
///
/// Unlike the chains' own parsers it validates no value, since a wrong expectation is often not a valid transaction.
struct Layout {
    enum Format {
        case psbt, bitcoinTransaction, ethereumTransaction, signature
    }

    struct Field {
        enum Style {
            case bytes, bigEndian, littleEndian, reversedBytes
        }

        let name: String
        /// The field's bytes, including its length prefix.
        let range: Range<Int>
        let value: Range<Int>
        let style: Style

        func text(in bytes: [UInt8]) -> String {
            let value =
                style == .littleEndian || style == .reversedBytes ? bytes[value].reversed() : Array(bytes[value])
            let number = style == .bigEndian || style == .littleEndian ? UInt256(bigEndian: value) : nil
            return number?.description ?? (value.isEmpty ? "no bytes" : value.hex)
        }
    }

    static let lengthName: String = "the length"

    let format: Format
    let fields: [Field]

    init?(_ bytes: [UInt8]) {
        let readers: [(Format, (inout Cursor) throws -> Void)] = [
            (.psbt, { try $0.psbt() }), (.ethereumTransaction, { try $0.ethereumTransaction() }),
            (.bitcoinTransaction, { try $0.bitcoinTransaction() }), (.signature, { try $0.signature() }),
        ]
        for (format, read) in readers {
            var cursor = Cursor(bytes: bytes)
            guard (try? read(&cursor)) != nil, cursor.offset == bytes.count else { continue }
            (self.format, fields) = (format, cursor.fields)
            return
        }
        return nil
    }
}

private struct Cursor {
    struct Mismatch: Error {}

    let bytes: [UInt8]
    var offset: Int = 0
    var fields: [Layout.Field] = []

    mutating func skip(_ count: Int) throws -> ArraySlice<UInt8> {
        guard count <= bytes.count - offset else { throw Mismatch() }
        offset += count
        return bytes[offset - count..<offset]
    }

    /// Records a value of `count` bytes, whose prefix began at `start`.
    @discardableResult
    mutating func field(_ name: String, _ count: Int, _ style: Layout.Field.Style = .bytes, from start: Int? = nil)
        throws -> ArraySlice<UInt8>
    {
        let value = try skip(count)
        fields.append(
            Layout.Field(name: name, range: (start ?? value.startIndex)..<offset, value: value.indices, style: style))
        return value
    }

    /// Reads a length, which must not exceed the size of the input.
    func length(_ bigEndian: some Sequence<UInt8>) throws -> Int {
        guard let count = UInt256(bigEndian: Array(bigEndian))?.uint64, count <= bytes.count else { throw Mismatch() }
        return Int(count)
    }

    mutating func signature() throws {
        try field("r", 32)
        try field("s", 32)
        try field("v", 1, .bigEndian)
    }
}

// MARK: Ethereum

extension Cursor {
    mutating func ethereumTransaction() throws {
        let type = bytes.first.flatMap { $0 < 0xC0 ? $0 : nil }
        if type != nil { try field("type", 1, .bigEndian) }
        let fees = type ?? 0 < 2 ? ["gasPrice"] : ["maxPriorityFeePerGas", "maxFeePerGas"]
        var names = (type == nil ? [] : ["chainId"]) + ["nonce"] + fees + ["gas", "to", "value", "data"]
        if type != nil { names.append("accessList") }
        if type == 3 { names += ["maxFeePerBlobGas", "blobVersionedHashes"] }
        if type == 4 { names.append("authorizationList") }
        names += [type == nil ? "v" : "yParity", "r", "s"]

        let start = offset
        guard type ?? 1 <= 4, bytes.dropFirst(offset).first ?? 0 >= 0xC0, try rlpLength() == bytes.count - offset else {
            throw Mismatch()
        }
        fields.append(
            Layout.Field(name: Layout.lengthName, range: start..<offset, value: start..<offset, style: .bytes))
        for name in names {
            let start = offset
            let isNumber = !["to", "data", "accessList", "blobVersionedHashes", "authorizationList", "r", "s"].contains(
                name)
            try field(name, rlpLength(), isNumber ? .bigEndian : .bytes, from: start)
        }
    }

    private mutating func rlpLength() throws -> Int {
        if bytes.dropFirst(offset).first ?? 0x80 < 0x80 { return 1 }
        let size = Int(try skip(1).first ?? 0) & 0x3F
        return size <= 55 ? size : try length(skip(size - 55))
    }
}

// MARK: Bitcoin

extension Cursor {
    /// Returns how many inputs and outputs there are.
    @discardableResult
    mutating func bitcoinTransaction() throws -> (inputs: Int, outputs: Int) {
        try field("version", 4, .littleEndian)
        let hasWitness = bytes.dropFirst(offset).starts(with: [0, 1])
        if hasWitness { try field("the witness marker", 2) }
        let inputs = try count("inputs")
        for index in 0..<inputs {
            try field("inputs[\(index)].txid", 32, .reversedBytes)
            try field("inputs[\(index)].vout", 4, .littleEndian)
            try sized("inputs[\(index)].scriptSig")
            try field("inputs[\(index)].sequence", 4, .littleEndian)
        }
        let outputs = try count("outputs")
        for index in 0..<outputs {
            try field("outputs[\(index)].amount", 8, .littleEndian)
            try sized("outputs[\(index)].script")
        }
        for index in 0..<(hasWitness ? inputs : 0) {
            for item in 0..<(try count("inputs[\(index)].witness")) { try sized("inputs[\(index)].witness[\(item)]") }
        }
        try field("lockTime", 4, .littleEndian)
        return (inputs, outputs)
    }

    mutating func psbt() throws {
        guard try field("the magic", 5).elementsEqual("psbt".utf8 + [0xFF]) else { throw Mismatch() }
        var counts = (inputs: 0, outputs: 0)
        try map("global", names: [0x01: "xpub", 0x02: "txVersion", 0x03: "fallbackLockTime", 0xFB: "version"]) {
            cursor, type in
            switch type {
            case 0x00: counts = try cursor.bitcoinTransaction()
            case 0x04: counts.inputs = try cursor.count("inputs")
            case 0x05: counts.outputs = try cursor.count("outputs")
            default: return false
            }
            return true
        }
        for index in 0..<counts.inputs { try map("inputs[\(index)]", names: Self.inputNames) }
        for index in 0..<counts.outputs { try map("outputs[\(index)]", names: Self.outputNames) }
    }

    /// Reads one key-value map of a PSBT. `expand` returns true if it has read a value itself, as several fields.
    private mutating func map(
        _ name: String, names: [UInt8: String], expand: (inout Cursor, UInt8) throws -> Bool = { _, _ in false }
    ) throws {
        while case (let start, let key) = (offset, try skip(compactSize())), let type = key.first {
            let count = try compactSize()
            let end = offset + count
            if try !expand(&self, type) {
                let subject =
                    key.count > 1 ? "[\(Array(key.dropFirst().prefix(8)).hex)\(key.count > 9 ? "…" : "")]" : ""
                let twins = fields.reversed().prefix { $0.name.hasPrefix(name) }.count {
                    $0.name.hasPrefix("\(name).\(names[type] ?? "field \(type)")\(subject)")
                }
                try field(
                    "\(name).\(names[type] ?? "field \(type)")\(subject)\(twins > 0 ? " \(twins + 1)" : "")", count,
                    from: start)
            }
            guard offset == end else { throw Mismatch() }
        }
    }

    private mutating func compactSize() throws -> Int {
        let first = Int(try skip(1).first ?? 0)
        return first < 0xFD ? first : try length(skip(1 << (first - 0xFC)).reversed())
    }

    private mutating func count(_ name: String) throws -> Int {
        let start = offset
        let count = try compactSize()
        fields.append(
            Layout.Field(
                name: "the number of \(name)", range: start..<offset, value: start..<offset,
                style: offset == start + 1 ? .bigEndian : .bytes))
        return count
    }

    private mutating func sized(_ name: String) throws {
        let start = offset
        try field(name, compactSize(), from: start)
    }

    private static let inputNames: [UInt8: String] = [
        0x00: "parent", 0x01: "witnessUtxo", 0x02: "partialSignature", 0x03: "sighashType", 0x04: "redeemScript",
        0x05: "witnessScript", 0x06: "derivation", 0x07: "finalScriptSig", 0x08: "finalWitness", 0x0E: "txid",
        0x0F: "vout",
        0x10: "sequence", 0x11: "requiredTime", 0x12: "requiredHeight", 0x13: "tapKeySignature",
        0x14: "tapScriptSignature",
        0x15: "tapLeafScript", 0x16: "tapDerivation", 0x17: "tapInternalKey", 0x18: "tapMerkleRoot",
    ]
    private static let outputNames: [UInt8: String] = [
        0x00: "redeemScript", 0x01: "witnessScript", 0x02: "derivation", 0x03: "amount", 0x04: "script",
        0x05: "tapInternalKey",
        0x06: "tapTree", 0x07: "tapDerivation",
    ]
}
