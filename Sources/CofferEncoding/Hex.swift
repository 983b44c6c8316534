/// Hexadecimal text. Digits are converted without tables or branches, so that timing does not reveal a key's digits.
package enum Hex {
    /// Lower-case digits, with no prefix.
    package static func encode(_ bytes: UnsafeRawBufferPointer, prefix: StaticString = "") -> String {
        let start = prefix.utf8CodeUnitCount
        return String(unsafeUninitializedCapacity: start + 2 * bytes.count) { text in
            for index in 0..<start { text[index] = prefix.utf8Start[index] }
            encode(bytes, into: UnsafeMutableRawBufferPointer(rebasing: UnsafeMutableRawBufferPointer(text)[start...]))
            return start + 2 * bytes.count
        }
    }

    /// Writes two digits for each byte.
    package static func encode(_ bytes: UnsafeRawBufferPointer, into text: UnsafeMutableRawBufferPointer) {
        precondition(text.count >= 2 * bytes.count)
        for index in 0..<bytes.count {
            text[2 * index] = digit(bytes[index] >> 4)
            text[2 * index + 1] = digit(bytes[index] & 0xF)
        }
    }

    /// The bytes that `text` spells, in either case and after an optional `0x`; nil if it is not whole hex bytes.
    package static func decode(_ text: String) -> [UInt8]? {
        var text = text
        return text.withUTF8 { decode(UnsafeRawBufferPointer($0)) }
    }

    package static func decode(_ text: UnsafeRawBufferPointer) -> [UInt8]? {
        let digits = droppingPrefix(text)
        var bytes = [UInt8](repeating: 0, count: digits.count / 2)
        return bytes.withUnsafeMutableBytes { decode(digits, into: $0) } ? bytes : nil
    }

    /// Fills `output` from exactly twice as many digits, and says whether they all were digits.
    package static func decode(_ digits: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) -> Bool {
        guard digits.count == 2 * output.count else { return false }
        var faults: Int32 = 0
        for index in 0..<output.count {
            let high = nibble(digits[2 * index])
            let low = nibble(digits[2 * index + 1])
            faults |= high | low
            output[index] = UInt8(truncatingIfNeeded: high << 4 | low)
        }
        return faults >= 0
    }

    package static func droppingPrefix(_ text: UnsafeRawBufferPointer) -> UnsafeRawBufferPointer {
        let hasPrefix = text.count >= 2 && text[0] == UInt8(ascii: "0") && text[1] | 0x20 == UInt8(ascii: "x")
        return hasPrefix ? UnsafeRawBufferPointer(rebasing: text[2...]) : text
    }

    /// The value of one digit, or nil.
    package static func value(of character: UInt8) -> UInt8? {
        UInt8(exactly: nibble(character))
    }

    private static func digit(_ nibble: UInt8) -> UInt8 {
        let letterMask = UInt8(truncatingIfNeeded: (9 &- Int32(nibble)) >> 8)
        return nibble &+ UInt8(ascii: "0") &+ (letterMask & 39)
    }

    /// The digit's value, or -1.
    private static func nibble(_ character: UInt8) -> Int32 {
        maskedOffset(character, from: "0", through: "9", plus: 1)
            &+ maskedOffset(character | 0x20, from: "a", through: "f", plus: 11) &- 1
    }
}

/// The distance of `character` from `first`, plus `base`, if it lies in the range; otherwise zero. Takes no branch.
@inline(__always)
private func maskedOffset(
    _ character: UInt8, from first: Unicode.Scalar, through last: Unicode.Scalar, plus base: Int32
)
    -> Int32
{
    let offset = Int32(character) &- Int32(truncatingIfNeeded: first.value)
    let remaining = Int32(truncatingIfNeeded: last.value) &- Int32(character)
    return ~((offset | remaining) >> 31) & (offset &+ base)
}

extension Array where Element == UInt8 {
    /// Lower-case hex, with no prefix.
    package var hex: String { withUnsafeBytes { Hex.encode($0) } }
    /// Lower-case hex, after `0x`.
    package var prefixedHex: String { withUnsafeBytes { Hex.encode($0, prefix: "0x") } }
}
