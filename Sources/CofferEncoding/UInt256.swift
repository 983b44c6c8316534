/// An unsigned integer of 256 bits, as Ethereum uses for amounts and chain ids.
///
/// It has no operators that trap: arithmetic returns nil when the result does not fit.
public struct UInt256: Hashable, Comparable, Sendable {
    private var high: UInt128
    private var low: UInt128

    /// Zero.
    public static let zero: UInt256 = UInt256(high: 0, low: 0)
    /// The greatest value, 2²⁵⁶ − 1.
    package static let max: UInt256 = UInt256(high: .max, low: .max)

    private init(high: UInt128, low: UInt128) {
        self.high = high
        self.low = low
    }

    /// Widens a 64-bit integer.
    public init(_ value: UInt64) {
        self.init(high: 0, low: UInt128(value))
    }

    /// Reads at most 32 bytes, most significant first.
    public init?(bigEndian bytes: [UInt8]) {
        self.init(bigEndian: bytes[...])
    }

    package init?(bigEndian bytes: ArraySlice<UInt8>) {
        guard bytes.count <= 32 else { return nil }
        self = .zero
        for byte in bytes {
            high = high << 8 | low >> 120
            low = low << 8 | UInt128(byte)
        }
    }

    /// The value in 32 bytes, most significant first.
    public var bigEndianBytes: [UInt8] {
        withUnsafeBytes(of: (high.bigEndian, low.bigEndian)) { Array($0) }
    }

    /// The value with no leading zero byte; empty for zero.
    package var minimalBytes: [UInt8] {
        withUnsafeBytes(of: (high.bigEndian, low.bigEndian)) { Array($0.suffix((significantBits + 7) / 8)) }
    }

    /// How many bits the value needs.
    package var significantBits: Int { high == 0 ? 128 - low.leadingZeroBitCount : 256 - high.leadingZeroBitCount }

    /// The value, if it fits in 64 bits.
    public var uint64: UInt64? { high == 0 ? UInt64(exactly: low) : nil }

    /// The two's complement: 2²⁵⁶ minus the value.
    package var negated: UInt256 { UInt256(high: ~high, low: ~low).adding(1) ?? .zero }

    /// Orders by value.
    public static func < (left: UInt256, right: UInt256) -> Bool {
        (left.high, left.low) < (right.high, right.low)
    }

    /// The sum, or nil if it needs more than 256 bits.
    package func adding(_ other: UInt256) -> UInt256? {
        let (low, carry) = low.addingReportingOverflow(other.low)
        let (partial, overflow) = high.addingReportingOverflow(other.high)
        let (high, carriedOut) = partial.addingReportingOverflow(carry ? 1 : 0)
        return overflow || carriedOut ? nil : UInt256(high: high, low: low)
    }

    /// The difference, or nil if it would be negative.
    package func subtracting(_ other: UInt256) -> UInt256? {
        guard other <= self else { return nil }
        let (low, borrow) = low.subtractingReportingOverflow(other.low)
        return UInt256(high: high - other.high - (borrow ? 1 : 0), low: low)
    }

    /// The product, or nil if it needs more than 256 bits.
    package func multiplied(by factor: UInt64) -> UInt256? {
        let lower = low.multipliedFullWidth(by: UInt128(factor))
        let (upper, overflow) = high.multipliedReportingOverflow(by: UInt128(factor))
        return overflow ? nil : UInt256(high: lower.high, low: lower.low).adding(UInt256(high: upper, low: 0))
    }

    /// The quotient and remainder for a divisor that is not zero.
    package func divided(by divisor: UInt64) -> (quotient: UInt256, remainder: UInt64) {
        var remainder: UInt64 = 0
        func divide(_ half: UInt128) -> UInt128 {
            let upper = divisor.dividingFullWidth((remainder, UInt64(truncatingIfNeeded: half >> 64)))
            let lower = divisor.dividingFullWidth((upper.remainder, UInt64(truncatingIfNeeded: half)))
            remainder = lower.remainder
            return UInt128(upper.quotient) << 64 | UInt128(lower.quotient)
        }
        let upper = divide(high)
        let lower = divide(low)
        return (UInt256(high: upper, low: lower), remainder)
    }
}

extension UInt256: ExpressibleByIntegerLiteral {
    /// Makes a value from a literal of up to 256 bits.
    public init(integerLiteral literal: StaticBigInt) {
        precondition(literal.signum() >= 0 && literal.bitWidth <= 257, "the literal does not fit in UInt256")
        self.init(
            high: UInt128(literal[3]) << 64 | UInt128(literal[2]), low: UInt128(literal[1]) << 64 | UInt128(literal[0]))
    }
}

extension UInt256: LosslessStringConvertible {
    /// Reads decimal digits, or hex digits after `0x`. Anything else, or a value past 256 bits, gives nil.
    public init?(_ text: String) {
        var text = text
        guard let number = text.withUTF8({ UInt256(utf8: UnsafeRawBufferPointer($0)) }) else { return nil }
        self = number
    }

    private init?(utf8 text: UnsafeRawBufferPointer) {
        let digits = Hex.droppingPrefix(text)
        let radix: UInt64 = digits.count < text.count ? 16 : 10
        guard !digits.isEmpty else { return nil }
        self = .zero
        for character in digits {
            guard let digit = Hex.value(of: character).map(UInt64.init), digit < radix else { return nil }
            // Most numbers are so small that one more digit cannot overflow 64 bits.
            if high == 0, low < 1 << 59 {
                low = UInt128(UInt64(low) * radix + digit)
            } else {
                guard let next = multiplied(by: radix)?.adding(UInt256(digit)) else { return nil }
                self = next
            }
        }
    }

    /// The value in decimal.
    public var description: String {
        if let small = uint64 { return String(small) }
        let (leading, last) = divided(by: 1_000_000_000_000_000_000)
        let digits = String(last)
        return leading.description + String(repeating: "0", count: 18 - digits.utf8.count) + digits
    }

    /// The value as Ethereum's JSON-RPC writes a quantity: `0x` and no leading zero.
    package var hexQuantity: String {
        let digits = minimalBytes.hex.drop { $0 == "0" }
        return digits.isEmpty ? "0x0" : "0x" + digits
    }
}
