import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

/// How much of one rolling limit is used. Amounts are in the asset's smallest unit.
public struct LimitUsage: Hashable, Sendable {
    /// What a limit counts.
    @nonexhaustive
    public enum Quantity: Hashable, Sendable {
        /// A token's amount, or a coin's amount with the greatest fee.
        case amount
        /// The greatest fee.
        case fee
        /// The number of requests.
        case count
        /// The amount of the requests that nobody approved.
        case unapproved
        /// The values at this path of `where`.
        case argument(String)
    }

    /// When there is more room than now, and when the whole limit is free, if nothing more is spent. In wall time.
    struct Forecast: Hashable, Sendable {
        let next: Int, all: Int

        var json: JSON { ["next": .string(WallClock.timestamp(next)), "all": .string(WallClock.timestamp(all))] }
    }

    /// The name of the rule, or that of a limit over several.
    public let rule: String
    /// For a limit over several rules, their names; otherwise empty.
    public let sharedBy: [String]
    /// The value whose window this is, if the limit has one for each of something, and one was asked for.
    public let value: String?
    /// What was spent in the window that ends now. It can be over a limit that has been lowered. If the limit has many
    /// windows and none was asked for, it is zero.
    public let spent: UInt256
    /// The other rules whose spending this one took over.
    public let inherited: [String]

    package let terms: Policy.Limit
    /// Nil unless a forecast was asked for, and something is spent.
    let roomReturns: Forecast?

    /// What is counted.
    public var quantity: Quantity {
        let named: [Measure: Quantity] = [.fee: .fee, .count: .count, .unapproved: .unapproved]
        return terms.measure.argumentPath.map(Quantity.argument) ?? named[terms.measure] ?? .amount
    }
    /// What the amounts count.
    public var asset: Policy.Asset { terms.asset }
    /// The most that may be spent in a window.
    public var limit: UInt256 { terms.cap }
    /// What the limit has one window for each of; nil if it has only one.
    public var partition: Policy.Partition? { terms.partition }
    /// The window's length.
    public var window: Duration { .seconds(terms.window.seconds) }
    /// What can be spent now.
    public var remaining: UInt256 { limit.less(spent) }

    /// Whether `spent` and `remaining` are those of some window.
    package var isCounted: Bool { partition == nil || value != nil }

    /// `text` holds the amounts in words.
    package var json: JSON {
        let path = terms.measure.argumentPath
        func amounts(_ write: (UInt256) -> String) -> JSON {
            [
                "limit": .string(write(limit)), "spent": isCounted ? .string(write(spent)) : .null,
                "remaining": isCounted ? .string(write(remaining)) : .null,
            ]
        }
        let about = JSON.members([
            "rule": .string(rule), "rules": sharedBy.isEmpty ? nil : .strings(sharedBy),
            "measure": .string(path == nil ? terms.measure.name : "argument"), "path": path.map(JSON.string),
            "by": partition.map { .string($0.rawValue) }, "window": value.map(JSON.string),
            "asset": .string(asset.description), "per": .string(terms.window.description),
        ])
        let rest = JSON.members([
            "inherited": .strings(inherited), "text": amounts(asset.format), "roomReturns": roomReturns?.json,
        ])
        return .object(about.memberList + amounts(\.description).memberList + rest.memberList)
    }
}
