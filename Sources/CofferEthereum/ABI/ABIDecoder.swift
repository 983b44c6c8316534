import CofferEncoding

/// A decoded value. A tuple is an `array` of its members.
package typealias ABIValue = EthereumTypedData.Value

/// Why data is not the canonical encoding of a function's arguments.
package enum ABIError: Error, Hashable, CustomStringConvertible {
    case tooLarge, otherFunction, tooShort
    case misplacedOffset(at: Int)
    case strayBits(at: Int)
    case notUTF8(at: Int)
    case trailingBytes(Int)

    package var description: String {
        switch self {
        case .tooLarge: "it has more than \(ABIFunction.dataLimit >> 20) MiB"
        case .otherFunction: "it calls another function"
        case .tooShort: "it ends too soon"
        case .misplacedOffset(let place): "the offset at byte \(place) does not lead to the next value"
        case .strayBits(let place): "the value at byte \(place) has bits outside its type"
        case .notUTF8(let place): "the string at byte \(place) is not UTF-8"
        case .trailingBytes(let count): "it goes on for \(count.counted("byte")) after the arguments"
        }
    }
}

/// Decodes only the canonical encoding, which every contract reads alike.
///
/// Contracts accept offsets that overlap or leave gaps, and some read a value from a fixed place whatever its offset
/// says. So this decoder never follows an offset: it reads the data once from left to right, and requires each offset to
/// say where it has got to. No type is empty, so time and memory are bounded by the length of the data.
struct ABIDecoder {
    let data: [UInt8]
    var position: Int

    mutating func value(of type: ABIType) throws(ABIError) -> ABIValue {
        let start = position
        switch type {
        case .tuple(let members): return .array(try sequence(count: members.count) { members[$0].type })
        case .array(let element, let count?): return .array(try sequence(count: count) { _ in element })
        case .array(let element, nil): return .array(try sequence(count: length()) { _ in element })
        case .bytes(let count?): return .bytes(Array(try padded(count)))
        case .bytes(nil): return .bytes(Array(try padded(length())))
        case .function: return .bytes(Array(try padded(24)))
        case .string:
            guard let text = String(validating: try padded(length()), as: UTF8.self) else { throw .notUTF8(at: start) }
            return .string(text)
        case .bool: return .bool(try unsigned(bits: 1) == 1)
        case .address:
            guard let address = EthereumAddress(exactly: try unsigned(bits: 160).bigEndianBytes.suffix(20)) else {
                throw .strayBits(at: start)
            }
            return .address(address)
        case .integer(let bits, isSigned: false): return .uint(try unsigned(bits: bits))
        case .integer(let bits, isSigned: true):
            let word = try unsigned(bits: 256)
            if word.significantBits < bits { return .uint(word) }
            guard (word.negated.subtracting(1) ?? .zero).significantBits < bits else { throw .strayBits(at: start) }
            return .negative(word.negated)
        }
    }

    /// First come the static values and the offsets of the dynamic ones, and then the dynamic values in order.
    private mutating func sequence(count: Int, typeAt: (Int) -> ABIType) throws(ABIError) -> [ABIValue] {
        let start = position
        guard count <= (data.count - start) / 32 else { throw .tooShort }
        var values: [ABIValue] = []
        var offsets: [(index: Int, place: Int, offset: UInt256)] = []
        for index in 0..<count {
            let type = typeAt(index)
            if type.isDynamic {
                offsets.append((index, position, try unsigned(bits: 256)))
                values.append(.array([]))
            } else {
                values.append(try value(of: type))
            }
        }
        for (index, place, offset) in offsets {
            guard offset == UInt256(UInt64(position - start)) else { throw .misplacedOffset(at: place) }
            values[index] = try value(of: typeAt(index))
        }
        return values
    }

    private mutating func length() throws(ABIError) -> Int {
        guard let length = try unsigned(bits: 256).uint64, length <= data.count else { throw .tooShort }
        return Int(length)
    }

    private mutating func unsigned(bits: Int) throws(ABIError) -> UInt256 {
        let start = position
        guard let word = UInt256(bigEndian: try padded(32)), word.significantBits <= bits else {
            throw .strayBits(at: start)
        }
        return word
    }

    /// Takes `count` bytes, and the zeros that fill their last word.
    private mutating func padded(_ count: Int) throws(ABIError) -> ArraySlice<UInt8> {
        let (start, end) = (position, position + (count + 31) / 32 * 32)
        guard end <= data.count else { throw .tooShort }
        guard data[(start + count)..<end].allSatisfy({ $0 == 0 }) else { throw .strayBits(at: start) }
        position = end
        return data[start..<start + count]
    }
}

/// The decoded arguments of a call.
package struct ABIArguments: PathSource {
    let type: ABIType
    package let value: ABIValue

    package var scalar: ABIValue? { if case .array = value { nil } else { value } }

    package func children(at step: ValuePath.Step) -> [ABIArguments]? {
        guard case .array(let values) = value, let (index, child) = type.child(at: step) else { return nil }
        guard let index else { return values.map { ABIArguments(type: child, value: $0) } }
        return index < values.count ? [ABIArguments(type: child, value: values[index])] : nil
    }
}

extension ABIFunction {
    /// The type of the values at a path, or nil if no call of the function has any there.
    package func type(at path: ValuePath) -> ABIType? {
        path.steps.reduce(Optional(ABIType.tuple(parameters))) { $0?.child(at: $1)?.type }
    }
}

extension ABIType {
    /// Where a step leads. The index is nil for every element.
    fileprivate func child(at step: ValuePath.Step) -> (index: Int?, type: ABIType)? {
        switch (self, step) {
        case (.tuple(let members), .member(let name)):
            members.firstIndex { $0.name == name }.map { ($0, members[$0].type) }
        case (.tuple(let members), .element(let index)) where index < members.count: (index, members[index].type)
        case (.array(let element, let count), .element(let index)) where index < count ?? .max: (index, element)
        case (.array(let element, _), .everyElement): (nil, element)
        default: nil
        }
    }
}

extension EthereumTypedData.Value {
    /// A single value as a policy file has it.
    package var written: JSON {
        switch self {
        case .bool(let flag): .bool(flag)
        case .uint(let number): .string(number.description)
        case .negative(let magnitude): .string("-\(magnitude)")
        case .address(let address): .address(address)
        case .bytes(let bytes): .prefixedHex(bytes)
        case .string(let text): .string(text)
        case .array, .struct: .null
        }
    }
}
