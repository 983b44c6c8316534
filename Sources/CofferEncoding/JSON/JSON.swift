/// A JSON value that loses nothing: a number keeps its digits, and an object the order of its members.
package enum JSON: Equatable, Sendable {
    case null
    case bool(Bool)
    /// The number as it was written, so that 256 bits stay exact.
    case number(String)
    case string(String)
    case array([JSON])
    case object([Member])

    package struct Member: Equatable, Sendable {
        package var name: String
        package var value: JSON

        package init(_ name: String, _ value: JSON) {
            self.name = name
            self.value = value
        }

        /// It compares lengths first, which is far cheaper than comparing strings.
        package func isNamed(_ other: String) -> Bool { name.utf8.count == other.utf8.count && name == other }
    }

    @specialized(where Value == Int) @specialized(where Value == UInt64)
    package static func integer<Value: BinaryInteger>(_ value: Value) -> JSON { .number(String(value)) }

    package static func strings(_ values: [String]) -> JSON { .array(values.map(JSON.string)) }

    /// An object of those members that have a value.
    package static func members(_ members: KeyValuePairs<String, JSON?>) -> JSON {
        var present: [Member] = []
        present.reserveCapacity(members.count)
        for case (let name, let value?) in members { present.append(Member(name, value)) }
        return .object(present)
    }

    /// The member of an object. Setting one keeps its place, or adds it at the end.
    package subscript(name: String) -> JSON? {
        get {
            guard case .object(let members) = self else { return nil }
            return members.index(named: name).map { members[$0].value }
        }
        set {
            guard case .object(var members) = self else { return }
            self = .null
            let index = members.index(named: name)
            let place = index.map { $0..<$0 + 1 } ?? members.count..<members.count
            members.replaceSubrange(place, with: newValue.map { [Member(name, $0)] } ?? [])
            self = .object(members)
        }
    }

    package var string: String? { if case .string(let text) = self { text } else { nil } }
    package var array: [JSON]? { if case .array(let elements) = self { elements } else { nil } }

    /// The `0x` or `-0x` text inside a `BigNumber` of ethers 5, as its `toJSON` writes it or as a plain copy has it.
    package var bigNumberHex: String? {
        guard case .object(let members) = self, members.count == 2 else { return nil }
        let hex = self["type"] == "BigNumber" ? self["hex"] : self["_isBigNumber"] == true ? self["_hex"] : nil
        return hex?.string.flatMap { $0.hasPrefix("0x") || $0.hasPrefix("-0x") ? $0 : nil }
    }
}

extension [JSON.Member] {
    /// Searching by index avoids copying each member that is passed over.
    func index(named name: String) -> Int? { indices.first { self[$0].isNamed(name) } }
}

extension JSON: ExpressibleByStringInterpolation, ExpressibleByIntegerLiteral, ExpressibleByBooleanLiteral {
    package init(stringLiteral value: String) { self = .string(value) }
    package init(integerLiteral value: Int) { self = .integer(value) }
    package init(booleanLiteral value: Bool) { self = .bool(value) }
}

extension JSON: ExpressibleByArrayLiteral, ExpressibleByDictionaryLiteral {
    package init(arrayLiteral elements: JSON...) { self = .array(elements) }
    package init(dictionaryLiteral members: (String, JSON)...) { self = .object(members.map { Member($0, $1) }) }
}
