/// A type of Solidity's contract ABI.
package indirect enum ABIType: Hashable, Sendable, CustomStringConvertible {
    /// An argument of a function, or a member of a tuple.
    package struct Parameter: Hashable, Sendable {
        package let name: String?
        package let type: ABIType
    }

    case bool, address, string
    /// An address and a selector, encoded as `bytes24`.
    case function
    /// The count is nil for `bytes`.
    case bytes(count: Int?)
    case integer(bits: Int, isSigned: Bool)
    /// The count is nil for a list of any length, and otherwise at least 1.
    case array(ABIType, count: Int?)
    /// It has at least one member, unless it stands for a function's arguments.
    case tuple([Parameter])

    /// The canonical spelling, from which a selector is made.
    package var description: String {
        switch self {
        case .bool: "bool"
        case .address: "address"
        case .string: "string"
        case .function: "function"
        case .bytes(let count): "bytes\(count.map(String.init) ?? "")"
        case .integer(let bits, let isSigned): "\(isSigned ? "" : "u")int\(bits)"
        case .array(let element, let count): "\(element)[\(count.map(String.init) ?? "")]"
        case .tuple(let members): "(\(members.map(\.type.description).joined(separator: ",")))"
        }
    }

    /// Whether a value stands after its neighbours, with an offset in its place among them.
    var isDynamic: Bool {
        switch self {
        case .string, .bytes(nil), .array(_, nil): true
        case .array(let element, _): element.isDynamic
        case .tuple(let members): members.contains { $0.type.isDynamic }
        case .bool, .address, .function, .bytes, .integer: false
        }
    }

    /// How many arrays and tuples lie inside one another.
    var depth: Int {
        switch self {
        case .array(let element, _): 1 + element.depth
        case .tuple(let members): 1 + (members.map(\.type.depth).max() ?? 0)
        default: 0
        }
    }
}
