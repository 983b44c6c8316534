import CofferEncoding

/// The struct types of one EIP-712 message, with every name resolved.
struct Schema {
    /// A member as it is declared.
    struct Declaration: Equatable {
        let name: String
        let type: String
    }

    typealias Definition = (name: String, members: [Declaration])

    enum Atom: Equatable {
        case bool, address, string
        case bytes(count: Int?)
        case integer(bits: Int, isSigned: Bool)
    }

    enum Base {
        case atom(Atom)
        case structure(Int)
    }

    struct Member {
        let name: String
        let base: Base
        /// The length of each array around the base, innermost first; nil where it is not fixed.
        let dimensions: [Int?]
    }

    struct Struct {
        let name: String
        let members: [Member]
        fileprivate let declarations: [Declaration]

        /// The struct's own part of `encodeType`, such as `Person(string name,address wallet)`.
        var signature: [UInt8] {
            Array("\(name)(\(declarations.map { "\($0.type) \($0.name)" }.joined(separator: ",")))".utf8)
        }
    }

    /// The structs, sorted by name as `encodeType` requires.
    let structs: [Struct]

    private static let nameLimit: Int = 256

    /// No two of `types` may have the same name.
    init(_ types: consuming [Definition]) throws {
        var sorted = types
        for type in sorted { try Self.check(typeName: type.name) }
        sorted.sort { ExactName($0.name) < ExactName($1.name) }
        structs = try sorted.map { name, declarations in
            var seen: Set<ExactName> = []
            let members = try declarations.map { declaration in
                try locating("the member \(declaration.name.quoted) of the type \(name.quoted)") {
                    guard seen.insert(ExactName(declaration.name)).inserted else {
                        throw CofferError(.badInput, "it is declared twice", hint: "declare each member once")
                    }
                    return try Self.member(declaration, structs: sorted)
                }
            }
            return Struct(name: name, members: members, declarations: declarations)
        }
    }

    func index(of name: String) -> Int? { Self.search(for: name, count: structs.count) { structs[$0].name } }

    /// A binary search. It is used in place of a dictionary, which for a document full of types would take many times
    /// the document's size.
    private static func search(for name: String, count: Int, nameAt: (Int) -> String) -> Int? {
        var (low, high) = (0, count)
        while low < high {
            let middle = (low + high) / 2
            if ExactName(nameAt(middle)) < ExactName(name) { low = middle + 1 } else { high = middle }
        }
        return low < count && ExactName(nameAt(low)) == ExactName(name) ? low : nil
    }

    static func atom(named name: String) -> Atom? { atoms[name] }

    /// Refuses a name that contains the punctuation of `encodeType`, because one type could then hash like another and
    /// evade the policy. Other punctuation is allowed, since real names such as `HyperliquidTransaction:Withdraw` have
    /// it.
    static func check(typeName name: String) throws {
        let isPlain = isName(name, forbidding: "(),[] ") && name.utf8.allSatisfy { $0 < 0x7F }
        guard isPlain, atoms[name] == nil, name != "uint", name != "int" else {
            throw CofferError(
                .badInput, "\(name.quoted) in the field \"types\" cannot be the name of a struct",
                hint: "use at most \(nameLimit) ASCII characters with no space, comma or bracket, and no built-in name")
        }
    }

    private static func isName(_ name: String, forbidding punctuation: String) -> Bool {
        (1...nameLimit).contains(name.utf8.count)
            && name.utf8.allSatisfy { $0 >= 0x20 && !punctuation.utf8.contains($0) }
    }

    private static func member(_ declaration: Declaration, structs: [Definition]) throws -> Member {
        guard isName(declaration.name, forbidding: "(),") else {
            throw CofferError(
                .badInput, "the name is not allowed",
                hint: "use 1 to \(nameLimit) bytes with no comma, parenthesis or control character")
        }
        let unknown = {
            CofferError(
                .badInput, "the type \(declaration.type.quoted) is unknown",
                hint: "use a struct from \"types\", or a type with its width, such as uint256 or bytes32[]")
        }
        let parts = declaration.type.utf8.split(
            separator: UInt8(ascii: "["), maxSplits: JSON.depthLimit, omittingEmptySubsequences: false)
        let baseName = String(decoding: parts[0], as: UTF8.self)
        let base =
            atoms[baseName].map(Base.atom)
            ?? search(for: baseName, count: structs.count) { structs[$0].name }.map(Base.structure)
        guard let base else { throw unknown() }
        let dimensions = try parts.dropFirst().map { part -> Int? in
            let digits = String(decoding: part.dropLast(), as: UTF8.self)
            guard part.last == UInt8(ascii: "]") else { throw unknown() }
            guard !digits.isEmpty else { return nil }
            guard let count = Int(digits), count >= 0, String(count) == digits else { throw unknown() }
            return count
        }
        return Member(name: declaration.name, base: base, dimensions: dimensions)
    }

    /// `uint` and `int` are not here: EIP-712 has no aliases, and libraries that allow them hash them differently.
    private static let atoms: [String: Atom] = (1...32).reduce(
        into: ["bool": .bool, "address": .address, "string": .string, "bytes": .bytes(count: nil)]
    ) { atoms, count in
        atoms["bytes\(count)"] = .bytes(count: count)
        atoms["uint\(8 * count)"] = .integer(bits: 8 * count, isSigned: false)
        atoms["int\(8 * count)"] = .integer(bits: 8 * count, isSigned: true)
    }
}
