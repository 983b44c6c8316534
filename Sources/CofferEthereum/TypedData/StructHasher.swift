import CofferCrypto
import CofferEncoding

/// Computes EIP-712's `hashStruct`, and checks each value against its type while doing so.
struct StructHasher {
    private let schema: Schema
    private var typeHashes: [Int: Digest32] = [:]
    /// A stack of the 32-byte words that are not yet hashed, for every struct and array in progress, outermost first.
    private var words: [UInt8] = []
    private var path: TypedPath = TypedPath()
    /// The remaining budget for encoded types. Each type's hash covers every type that it refers to, so without a
    /// budget a long chain of types would take quadratic time.
    private var typeBytesLeft: Int = SizeLimit.json.bytes

    init(_ schema: Schema) {
        self.schema = schema
    }

    mutating func hash(_ source: some TypedSource, as index: Int, named name: String) throws -> [UInt8] {
        (words, path) = ([], TypedPath(name))
        try appendStruct(source, index)
        return words
    }

    /// Returns the struct followed by every struct that it refers to, directly or not, sorted by name.
    func references(of index: Int) -> [Int] {
        var found: Set<Int> = [index]
        var pending = [index]
        while let next = pending.popLast() {
            for member in schema.structs[next].members {
                if case .structure(let other) = member.base, found.insert(other).inserted { pending.append(other) }
            }
        }
        return [index] + found.filter { $0 != index }.sorted()
    }

    private mutating func typeHash(_ index: Int) throws -> Digest32 {
        if let known = typeHashes[index] { return known }
        let encoded = references(of: index).flatMap { schema.structs[$0].signature }
        typeBytesLeft -= encoded.count
        guard typeBytesLeft >= 0 else {
            throw CofferError(
                .badInput, "the field \"types\" is too large: spelt out, they pass \(SizeLimit.json.mebibytes) MiB",
                hint: "use fewer types that refer to each other")
        }
        let hash = Keccak256.hash(encoded)
        typeHashes[index] = hash
        return hash
    }

    private mutating func appendStruct(_ source: some TypedSource, _ index: Int) throws {
        let type = schema.structs[index]
        guard var values = source.members else {
            throw reject("is not an object", hint: "give the members of \(type.name.quoted) in { and }")
        }
        let start = words.count
        words += try typeHash(index).bytes
        for member in type.members {
            path.steps.append(.member(member.name))
            guard let value = values.removeValue(forKey: ExactName(member.name)) else {
                throw reject("is missing", hint: "give every member that \(type.name.quoted) declares")
            }
            try append(value, member.base, member.dimensions[...])
            path.steps.removeLast()
        }
        if let stray = values.keys.lazy.map(\.text).min() {
            path.steps.append(.member(stray))
            throw reject(
                "is not declared in \(type.name.quoted), so it would not be signed", hint: "declare it or drop it")
        }
        replaceWithHash(from: start)
    }

    private mutating func append(_ source: some TypedSource, _ base: Schema.Base, _ dimensions: ArraySlice<Int?>) throws
    {
        guard path.steps.count <= JSON.depthLimit else {
            throw reject("is more than \(JSON.depthLimit) levels deep", hint: "flatten the message")
        }
        guard let fixedCount = dimensions.last else {
            switch base {
            case .structure(let index): return try appendStruct(source, index)
            case .atom(let atom): return try appendAtom(source, atom)
            }
        }
        guard let elements = source.elements else { throw reject("is not an array", hint: "put it in [ and ]") }
        if let fixedCount, fixedCount != elements.count {
            throw reject("has \(elements.count.counted("element")), not \(fixedCount)", hint: "match its declared type")
        }
        let start = words.count
        // Two bytes of JSON can become a 32-byte word, so a long array is hashed in pieces to save memory.
        var stream = Keccak256.Stream()
        for (index, element) in elements.enumerated() {
            path.steps.append(.element(index))
            try append(element, base, dimensions.dropLast())
            path.steps.removeLast()
            if words.count - start >= 4096 {
                let taken = words[start...].withUnsafeBytes { stream.absorb($0) }
                words.removeSubrange(start..<start + taken)
            }
        }
        replaceWithHash(from: start, after: stream)
    }

    private mutating func appendAtom(_ source: some TypedSource, _ atom: Schema.Atom) throws {
        let value = try locating("the field \(path.description.quoted)") { try source.atom(atom) }
        guard let word = value.flatMap(atom.word) else { throw reject("is not \(atom.name)", hint: atom.hint) }
        words += word
    }

    private mutating func replaceWithHash(from start: Int, after stream: Keccak256.Stream = .init()) {
        let hash = words[start...].withUnsafeBytes { stream.digest(endingWith: $0) }
        words.replaceSubrange(start..., with: hash.bytes)
    }

    private func reject(_ problem: String, hint: String) -> CofferError {
        JSONField(.null, path: path.description).reject(problem, hint: hint)
    }
}

extension Schema.Atom {
    /// The 32 bytes that stand for `value`, or nil if it is not of this type.
    fileprivate func word(_ value: EthereumTypedData.Value) -> [UInt8]? {
        switch (self, value) {
        case (.bool, .bool(let flag)): UInt256(flag ? 1 : 0).bigEndianBytes
        case (.address, .address(let address)): repeatElement(0, count: 12) + address.bytes
        case (.string, .string(let text)): Keccak256.hash(Array(text.utf8)).bytes
        case (.bytes(nil), .bytes(let bytes)): Keccak256.hash(bytes).bytes
        case (.bytes(let count), .bytes(let bytes)) where bytes.count == count:
            bytes + repeatElement(0, count: 32 - bytes.count)
        case (.integer(let bits, let isSigned), .uint(let number))
        where number.significantBits <= bits - (isSigned ? 1 : 0):
            number.bigEndianBytes
        case (.integer(let bits, isSigned: true), .negative(let magnitude))
        where (magnitude.subtracting(1) ?? .zero).significantBits < bits:
            magnitude.negated.bigEndianBytes
        default: nil
        }
    }

    fileprivate var name: String {
        switch self {
        case .bool: "a bool"
        case .address: "an address"
        case .string: "a string"
        case .bytes(let count): count.map { "a bytes\($0)" } ?? "bytes"
        case .integer(let bits, let isSigned): isSigned ? "an int\(bits)" : "a uint\(bits)"
        }
    }

    fileprivate var hint: String {
        switch self {
        case .bool: "write true or false, without quotes"
        case .address: "write 0x and 40 hex digits"
        case .string: "put it in double quotes"
        case .bytes(let count): "write 0x and \(count.map { "\(2 * $0) hex digits" } ?? "two hex digits for each byte")"
        case .integer: "give a whole number in its range, with no fraction or exponent"
        }
    }
}
