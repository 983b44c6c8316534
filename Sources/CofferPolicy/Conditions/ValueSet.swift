import CofferEncoding
import CofferEthereum

/// The sorts of single value that `where` can compare.
enum ValueSort: CaseIterable {
    case bool, integer, address, bytes, string

    init?(_ type: ABIType) {
        switch type {
        case .bool: self = .bool
        case .integer: self = .integer
        case .address: self = .address
        case .bytes, .function: self = .bytes
        case .string: self = .string
        case .array, .tuple: return nil
        }
    }

    init?(_ value: ABIValue) {
        switch value {
        case .bool: self = .bool
        case .uint, .negative: self = .integer
        case .address: self = .address
        case .bytes: self = .bytes
        case .string: self = .string
        case .array, .struct: return nil
        }
    }
}

/// The values of `in` or `notIn`. JSON does not say what type `"0x01"` is, so each is kept in every way it can be read.
struct ValueSet: Sendable {
    /// The sorts as which all of the values can be read.
    private(set) var sorts: Set<ValueSort> = Set(ValueSort.allCases)
    private(set) var addresses: AddressSet = AddressSet()
    private var values: Set<ABIValue> = []
    /// Strings are compared by their bytes, as a contract compares them.
    private var texts: Set<[UInt8]> = []

    init(_ field: JSONField) throws {
        for element in try field.some({ $0 }) { sorts.formIntersection(try insert(element)) }
        guard !sorts.isEmpty else { throw field.reject("mixes values of different types", hint: "give one type") }
    }

    func membership(of value: ABIValue, account: EthereumAddress?, in book: any AddressBook) throws
        -> AddressSet.Membership
    {
        switch value {
        case .address(let address): try addresses.membership(of: .ethereum(address), account: account, in: book)
        case .string(let text): texts.contains(Array(text.utf8)) ? .member : .outsider
        default: values.contains(value) ? .member : .outsider
        }
    }

    func hasBytes(notOf count: Int) -> Bool {
        values.contains { if case .bytes(let bytes) = $0 { bytes.count != count } else { false } }
    }

    func covers(_ other: ValueSet) -> Bool {
        addresses.covers(other.addresses) && other.values.isSubset(of: values)
            && (other.sorts.contains(.address) || other.texts.isSubset(of: texts))
    }

    /// Returns the sorts as which the value was read.
    private mutating func insert(_ field: JSONField) throws -> Set<ValueSort> {
        if case .bool(let flag) = field.value {
            values.insert(.bool(flag))
            return [.bool]
        }
        guard let text = field.value.string else {
            values.insert(try ABIValue(integer: field))
            return [.integer]
        }
        if text == "self" || ["key:", "list:"].contains(where: text.hasPrefix) {
            try field.parsed { try addresses.insert(ethereum: $0) }
            return [.address]
        }
        var sorts: Set<ValueSort> = [.string]
        texts.insert(Array(text.utf8))
        if let integer = try? ABIValue(integer: field) {
            values.insert(integer)
            sorts.insert(.integer)
        }
        if text.hasPrefix("0x"), let bytes = Hex.decode(text) {
            values.insert(.bytes(bytes))
            sorts.insert(.bytes)
            guard bytes.count == 20 else { return sorts }
            try field.parsed { try addresses.insert(ethereum: $0) }
            sorts.insert(.address)
        }
        return sorts
    }
}

extension ABIValue {
    /// Reads a whole number, which may be negative or have a unit of ether.
    init(integer field: JSONField) throws {
        switch field.value {
        case .number(let text) where text.hasPrefix("-"), .string(let text) where text.hasPrefix("-"):
            let magnitude = try JSONField(.string(String(text.dropFirst())), path: field.path).quantity()
            self = magnitude == .zero ? .uint(.zero) : .negative(magnitude)
        default: self = .uint(try Policy.Asset.units.amount(in: field))
        }
    }

    /// Compares two integers.
    func isLess(than other: ABIValue) -> Bool {
        switch (self, other) {
        case (.uint(let left), .uint(let right)): left < right
        case (.negative(let left), .negative(let right)): left > right
        case (.negative, .uint): true
        default: false
        }
    }

    /// A single value in a message: short and printable.
    var text: String {
        switch self {
        case .string(let text): text.quoted
        case .bytes(let bytes) where bytes.count > 32: bytes.count.counted("byte")
        default: written.string ?? written.description
        }
    }
}
