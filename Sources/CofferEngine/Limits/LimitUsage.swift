import CofferEncoding
import CofferPolicy

/// How much of one rule's rolling limit is used. Amounts are in the asset's smallest unit.
public struct LimitUsage: Hashable, Sendable {
    /// The rule's name.
    public let rule: String
    /// What the amounts count.
    public let asset: Policy.Asset
    /// The most that may be spent in a window.
    public let limit: UInt256
    /// What was spent in the window that ends now. It can be over a limit that has been lowered.
    public let spent: UInt256
    /// The rules that are gone, and whose spending this one took over.
    public let inherited: [String]

    package let period: Period

    /// The window's length.
    public var window: Duration { .seconds(period.seconds) }
    /// What can be spent now.
    public var remaining: UInt256 { limit.subtracting(spent) ?? .zero }

    package var json: JSON {
        [
            "rule": .string(rule), "asset": .string(asset.description), "per": .string(period.description),
            "limit": .string(limit.description), "spent": .string(spent.description),
            "remaining": .string(remaining.description), "inherited": .strings(inherited),
        ]
    }
}
