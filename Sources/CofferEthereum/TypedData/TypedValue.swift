import CofferEncoding

extension EthereumTypedData {
    /// A message or one of its members. Literals serve for strings, integers, Booleans, arrays and structs.
    @nonexhaustive
    public enum Value: Hashable, Sendable {
        /// A `bool`.
        case bool(Bool)
        /// An integer from zero up, for a `uint` or `int` of any width that holds it.
        case uint(UInt256)
        /// The integer this far below zero, for an `int` of any width that holds it.
        case negative(UInt256)
        /// An `address`.
        case address(EthereumAddress)
        /// `bytes`, or `bytes1` to `bytes32` of this very length.
        case bytes([UInt8])
        /// A `string`.
        case string(String)
        /// An array, fixed or not.
        case array([Value])
        /// A struct, by the names of its members.
        case `struct`([String: Value])

        /// A signed integer.
        public static func int(_ value: Int64) -> Value {
            value < 0 ? .negative(UInt256(value.magnitude)) : .uint(UInt256(value.magnitude))
        }
    }
}

extension EthereumTypedData.Value: ExpressibleByStringLiteral, ExpressibleByIntegerLiteral, ExpressibleByBooleanLiteral
{
    /// A `string`.
    public init(stringLiteral value: String) { self = .string(value) }
    /// An integer of up to 64 bits. Write a wider one with ``uint(_:)``.
    public init(integerLiteral value: Int64) { self = .int(value) }
    /// A `bool`.
    public init(booleanLiteral value: Bool) { self = .bool(value) }
}

extension EthereumTypedData.Value: ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral {
    /// An array.
    public init(arrayLiteral elements: Self...) { self = .array(elements) }
    /// A struct. As in any dictionary literal, no name may be repeated.
    public init(dictionaryLiteral members: (String, Self)...) {
        self = .struct(Dictionary(uniqueKeysWithValues: members))
    }
}

/// A name that is compared by its bytes, because its bytes are what is hashed. `String` compares by Unicode
/// equivalence, under which the Kelvin sign equals the letter K.
struct ExactName: Hashable, Comparable {
    let text: String

    init(_ text: String) {
        self.text = text
    }

    static func == (left: Self, right: Self) -> Bool { left.text.utf8.elementsEqual(right.text.utf8) }
    static func < (left: Self, right: Self) -> Bool { left.text.utf8.lexicographicallyPrecedes(right.text.utf8) }
}

/// What a message is read from: Swift values, which carry their own types, or JSON, which is read by the declared ones.
protocol TypedSource {
    var elements: [Self]? { get }
    var members: [ExactName: Self]? { get }
    var json: JSON { get }
    /// Reads the value as `type`, or returns nil if that is impossible. The caller still checks its range and length.
    func atom(_ type: Schema.Atom) throws -> EthereumTypedData.Value?
}

extension EthereumTypedData.Value: TypedSource {
    var elements: [Self]? { if case .array(let elements) = self { elements } else { nil } }

    var members: [ExactName: Self]? {
        guard case .struct(let members) = self else { return nil }
        return members.reduce(into: [:]) { $0[ExactName($1.key)] = $1.value }
    }

    var json: JSON {
        switch self {
        case .bool(let flag): .bool(flag)
        case .uint(let value): .number(value.description)
        case .negative(let magnitude): .number("-\(magnitude)")
        case .address(let address): .address(address)
        case .bytes(let bytes): .prefixedHex(bytes)
        case .string(let text): .string(text)
        case .array(let elements): .array(elements.map(\.json))
        case .struct(let members): .object(members.sorted { $0.key < $1.key }.map { JSON.Member($0, $1.json) })
        }
    }

    func atom(_ type: Schema.Atom) -> Self? { self }
}

extension JSON: TypedSource {
    var elements: [JSON]? { array }
    var json: JSON { self }

    var members: [ExactName: JSON]? {
        guard case .object(let members) = self else { return nil }
        return members.reduce(into: Dictionary(minimumCapacity: members.count)) {
            $0[ExactName($1.name)] = $1.value == .null ? nil : $1.value
        }
    }

    func atom(_ type: Schema.Atom) throws -> EthereumTypedData.Value? {
        switch (type, self) {
        case (.bool, .bool(let flag)): .bool(flag)
        case (.string, .string(let text)): .string(text)
        case (.address, .string(let text)): .address(try EthereumAddress(parsing: text))
        // Without the prefix, some libraries would sign the text and others the bytes that it spells.
        case (.bytes, .string(let text)) where text.hasPrefix("0x"): Hex.decode(text).map { .bytes($0) }
        case (.integer, .number(let text)), (.integer, .string(let text)):
            text.hasPrefix("-")
                ? UInt256(String(text.dropFirst())).map { .negative($0) } : UInt256(text).map { .uint($0) }
        default: nil
        }
    }
}
