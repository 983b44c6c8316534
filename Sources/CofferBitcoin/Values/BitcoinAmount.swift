import CofferEncoding

/// An amount of bitcoin, exact to the satoshi.
public struct BitcoinAmount: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// The amount in hundred-millionths of a bitcoin.
    public let satoshis: UInt64

    /// No bitcoin.
    public static let zero: BitcoinAmount = BitcoinAmount(satoshis: 0)
    /// The total supply of 21 million bitcoin. No transaction may move more.
    static let supply: BitcoinAmount = BitcoinAmount(satoshis: 21_000_000 * 100_000_000)
    private static let units: Units = Units(["btc": 8, "sat": 0, "sats": 0], example: "0.01 btc")

    /// Makes an amount from a count of satoshis.
    public init(satoshis: UInt64) {
        self.satoshis = satoshis
    }

    /// Reads `0.01 btc` or `500 sat`, in any letter case. A bare integer is in satoshis.
    public init(parsing text: String) throws {
        guard let satoshis = try Self.units.parse(text).uint64 else {
            throw CofferError(
                .badInput, "the amount \(text.quoted) is too large", hint: "there are 21000000 btc in all")
        }
        self.satoshis = satoshis
    }

    /// The sum, or nil if it is more than the supply.
    static func total(of amounts: [BitcoinAmount]) -> BitcoinAmount? {
        var total: UInt64 = 0
        for amount in amounts {
            guard amount.satoshis <= supply.satoshis - total else { return nil }
            total += amount.satoshis
        }
        return BitcoinAmount(satoshis: total)
    }

    /// Whether the left amount is the smaller.
    public static func < (left: BitcoinAmount, right: BitcoinAmount) -> Bool { left.satoshis < right.satoshis }

    /// The amount in bitcoin, such as `0.015 btc`.
    public var description: String { Units.format(UInt256(satoshis), decimals: 8) + " btc" }
}

/// A fee for each virtual byte of a transaction, exact to a thousandth of a satoshi.
public struct BitcoinFeeRate: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// The fee for 1,000 virtual bytes.
    public let satoshisPerKilobyte: UInt64

    /// Makes a rate from whole satoshis for each virtual byte.
    public init(satoshisPerVirtualByte: UInt32) {
        satoshisPerKilobyte = UInt64(satoshisPerVirtualByte) * 1000
    }

    /// Reads a number of satoshis for each virtual byte, such as `25`, `0.5` or `25 sat/vB`.
    public init(parsing text: String) throws {
        let number = text.trimmed.last?.isLetter == true ? text : text + " sat/vb"
        guard let rate = (try? Units(["sat/vb": 3], example: "").parse(number))?.uint64 else {
            throw CofferError(
                .badInput, "the fee rate \(text.quoted) is not a number of sat/vB",
                hint: "write a rate like 25 or 0.5, with at most three decimals")
        }
        satoshisPerKilobyte = rate
    }

    /// Rounds up, so that a rate just over a cap does not pass it. `fee` must not exceed the supply, or the product
    /// could overflow.
    init(fee: BitcoinAmount, virtualSize: Int) {
        satoshisPerKilobyte = (fee.satoshis * 1000 + UInt64(virtualSize - 1)) / UInt64(virtualSize)
    }

    /// Whether the left rate is the lower.
    public static func < (left: BitcoinFeeRate, right: BitcoinFeeRate) -> Bool {
        left.satoshisPerKilobyte < right.satoshisPerKilobyte
    }

    var number: String { Units.format(UInt256(satoshisPerKilobyte), decimals: 3) }

    /// The rate, such as `7.093 sat/vB`.
    public var description: String { number + " sat/vB" }
}
