import CofferEncoding

/// An amount of ether, or a price in ether for each unit of gas, exact to the wei.
public struct EthereumAmount: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// The amount in the smallest unit.
    public let wei: UInt256

    /// No ether.
    public static let zero: EthereumAmount = .wei(.zero)

    private static let units: Units = Units(["ether": 18, "eth": 18, "gwei": 9, "wei": 0], example: "1.5 ether")

    /// An amount in wei.
    public static func wei(_ count: UInt256) -> EthereumAmount { EthereumAmount(wei: count) }

    /// An amount in gwei, which is 10⁹ wei.
    public static func gwei(_ count: UInt64) -> EthereumAmount { scaled(count, by: 1_000_000_000) }

    /// An amount in whole ether, which is 10¹⁸ wei. For a fraction, use a smaller unit or ``init(parsing:)``.
    public static func ether(_ count: UInt64) -> EthereumAmount { scaled(count, by: 1_000_000_000_000_000_000) }

    /// Reads `1.5 ether`, `30 gwei` or `7 wei`, in any letter case. A bare integer is in wei.
    public init(parsing text: String) throws {
        wei = try Self.units.parse(text)
    }

    private init(wei: UInt256) {
        self.wei = wei
    }

    /// Orders by value.
    public static func < (left: EthereumAmount, right: EthereumAmount) -> Bool { left.wei < right.wei }

    /// The amount in ether, with every digit that matters: `1.5 ether`.
    public var description: String { Units.format(wei, decimals: 18) + " ether" }

    var inGwei: String { Units.format(wei, decimals: 9) + " gwei" }

    /// The fallback is never used, because the product of two 64-bit numbers fits in 256 bits.
    private static func scaled(_ count: UInt64, by unit: UInt64) -> EthereumAmount {
        .wei(UInt256(count).multiplied(by: unit) ?? .max)
    }
}
