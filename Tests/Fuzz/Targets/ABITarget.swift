import Coffer

@testable import CofferEthereum

/// Only the canonical encoding of a call is read, so whatever is read is encoded as the same bytes.
///
/// An input is a function's signature, a line feed, and the arguments.
struct ABITarget: FuzzTarget {
    static let name = "abi"

    init(folder: String) {}

    func seeds() throws -> [[UInt8]] {
        let calls: [(signature: String, values: [ABIValue])] = [
            ("transfer(address to,uint256 amount)", [.address(.zero), .uint(5)]),
            ("f(int8[2],bool,bytes3)", [.array([.negative(128), .uint(127)]), .bool(true), .bytes([1, 2, 3])]),
            ("g((string,uint16[])[],bytes)", [.array([.array([.string("é"), .array([.uint(7)])])]), .bytes([9])]),
        ]
        return try calls.map { signature, values in
            Array((signature + "\n").utf8)
                + encode(.array(values), as: .tuple(try ABIFunction(signature: signature).parameters))
        }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        let signature = input.prefix { $0 != UInt8(ascii: "\n") }
        guard let function = try unlessRefused({ try ABIFunction(signature: String(text: Array(signature))) }) else {
            return false
        }
        let data = Array(input.dropFirst(signature.count + 1))
        guard let arguments = try? function.arguments(in: function.selector.bytes + data) else { return false }
        try require(encode(arguments.value, as: .tuple(function.parameters)) == data, "it is encoded as it was read")
        return true
    }

    private func encode(_ value: ABIValue, as type: ABIType) -> [UInt8] {
        func padded(_ bytes: [UInt8]) -> [UInt8] { bytes + Array(repeating: 0, count: -bytes.count & 31) }
        switch (value, type) {
        case (.bool(let flag), _): return word(flag ? 1 : 0)
        case (.uint(let number), _): return number.bigEndianBytes
        case (.negative(let magnitude), _): return magnitude.negated.bigEndianBytes
        case (.address(let address), _): return Array(repeating: 0, count: 12) + address.bytes
        case (.string(let text), _): return word(text.utf8.count) + padded(Array(text.utf8))
        case (.bytes(let bytes), _): return (type.isDynamic ? word(bytes.count) : []) + padded(bytes)
        case (.array(let values), .tuple(let members)): return encode(Array(zip(values, members.map(\.type))))
        case (.array(let values), .array(let element, let count)):
            return (count == nil ? word(values.count) : []) + encode(values.map { ($0, element) })
        default: return []
        }
    }

    private func encode(_ sequence: [(ABIValue, ABIType)]) -> [UInt8] {
        let parts = sequence.map { (bytes: encode($0, as: $1), isDynamic: $1.isDynamic) }
        let headSize = parts.reduce(0) { $0 + ($1.isDynamic ? 32 : $1.bytes.count) }
        var (head, tail) = ([UInt8](), [UInt8]())
        for part in parts {
            head += part.isDynamic ? word(headSize + tail.count) : part.bytes
            if part.isDynamic { tail += part.bytes }
        }
        return head + tail
    }

    private func word(_ number: Int) -> [UInt8] { UInt256(UInt64(number)).bigEndianBytes }
}
