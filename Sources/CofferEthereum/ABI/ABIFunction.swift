import CofferEncoding

/// A contract's function, by which the data of a call is decoded.
package struct ABIFunction: Hashable, Sendable, CustomStringConvertible {
    package let name: String
    package let parameters: [ABIType.Parameter]
    package let selector: EthereumSelector

    /// The most arrays and tuples that may lie inside one another in one argument.
    package static let depthLimit: Int = 16
    /// The most bytes in a signature.
    package static let signatureLimit: Int = 4096
    /// The most bytes of data that are decoded.
    package static let dataLimit: Int = 1 << 20

    /// Reads a signature whose arguments may have names, such as `transfer(address to,uint256 amount)`.
    ///
    /// A bare `uint` is `badInput`, since a selector is made from the full name of each type.
    package init(signature: String) throws {
        do throws(SignatureReader.Problem) {
            var reader = SignatureReader(rest: Array(signature.utf8)[...])
            (name, parameters) = try reader.function()
        } catch {
            throw CofferError(
                .badInput, "\(signature.quoted) is not a function's signature: \(error.text)",
                hint:
                    "give the name and the full types, each with its name or none: transfer(address to,uint256 amount)")
        }
        selector = EthereumSelector(hashing: name + ABIType.tuple(parameters).description)
    }

    /// The signature without the names of the arguments.
    package var description: String { name + ABIType.tuple(parameters).description }

    /// Decodes the data of a call of this function. It must be the one canonical encoding of the arguments, and may go
    /// on for at most `trailingBytes` after them.
    package func arguments(in data: [UInt8], trailingBytes: Int = 0) throws(ABIError) -> ABIArguments {
        guard data.count <= Self.dataLimit else { throw .tooLarge }
        guard EthereumSelector(data: data) == selector else { throw .otherFunction }
        var decoder = ABIDecoder(data: data, position: 4)
        let value = try decoder.value(of: .tuple(parameters))
        let extra = data.count - decoder.position
        guard extra <= trailingBytes else { throw .trailingBytes(extra) }
        return ABIArguments(type: .tuple(parameters), value: value)
    }
}

private struct SignatureReader {
    struct Problem: Error {
        let text: String
    }

    var rest: ArraySlice<UInt8>

    private static let tooDeep: Problem = Problem(text: "it nests more than \(ABIFunction.depthLimit) deep")

    mutating func function() throws(Problem) -> (String, [ABIType.Parameter]) {
        guard rest.count <= ABIFunction.signatureLimit else {
            throw Problem(text: "it has more than \(ABIFunction.signatureLimit) bytes")
        }
        guard let name = word(), take("(") else { throw Problem(text: "it does not begin with a name and (") }
        let parameters = try take(")") ? [] : parameters(depth: 0)
        guard rest.allSatisfy(\.isASCIISpace) else { throw Problem(text: "something follows its last )") }
        return (name, parameters)
    }

    /// Reads up to and including the closing parenthesis.
    private mutating func parameters(depth: Int) throws(Problem) -> [ABIType.Parameter] {
        var parameters: [ABIType.Parameter] = []
        repeat {
            let type = try type(depth: depth)
            var name = word()
            // A signature that is copied from Solidity has these between a type and its name.
            if ["calldata", "memory", "payable"].contains(name) { name = word() }
            if let name, parameters.contains(where: { $0.name == name }) {
                throw Problem(text: "it has the name \(name.quoted) twice")
            }
            parameters.append(ABIType.Parameter(name: name, type: type))
        } while take(",")
        guard take(")") else { throw Problem(text: "a comma or a ) is missing") }
        return parameters
    }

    private mutating func type(depth: Int) throws(Problem) -> ABIType {
        guard depth <= ABIFunction.depthLimit else { throw Self.tooDeep }
        var type = try take("(") ? .tuple(parameters(depth: depth + 1)) : elementaryType()
        while depth + type.depth <= ABIFunction.depthLimit {
            guard take("[") else { return type }
            let digits = word()
            let count = digits.flatMap { Int($0) }
            guard digits == count.map(String.init), count != 0, take("]") else {
                throw Problem(text: "an array's length is not a number from 1 up")
            }
            type = .array(type, count: count)
        }
        throw Self.tooDeep
    }

    private mutating func elementaryType() throws(Problem) -> ABIType {
        guard let name = word() else { throw Problem(text: "a type is missing") }
        switch Schema.atom(named: name) {
        case .bool: return .bool
        case .address: return .address
        case .string: return .string
        case .bytes(let count): return .bytes(count: count)
        case .integer(let bits, let isSigned): return .integer(bits: bits, isSigned: isSigned)
        case nil where name == "function": return .function
        case nil: throw Problem(text: "\(name.quoted) is not the full name of a type")
        }
    }

    private mutating func word() -> String? {
        rest = rest.drop(while: \.isASCIISpace)
        let word = rest.prefix { $0.isASCIILetter || $0.isASCIIDigit || "_$".utf8.contains($0) }
        rest = rest.dropFirst(word.count)
        return word.isEmpty ? nil : String(decoding: word, as: UTF8.self)
    }

    private mutating func take(_ mark: Unicode.Scalar) -> Bool {
        rest = rest.drop(while: \.isASCIISpace)
        guard rest.first == UInt8(ascii: mark) else { return false }
        rest = rest.dropFirst()
        return true
    }
}
