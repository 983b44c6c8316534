import CofferEncoding
import CofferRecords
import CofferStorage

/// Transactions of which only one can be mined, as of the newest of them. They count once, at the largest.
struct ReplacementSet: Sendable {
    /// The most that any of them has cost one rule.
    struct Peak: Sendable {
        let account: LimitAccount
        let cost: UInt256
        /// When the first part of it was charged. Once that has left the window, it is worth no credit.
        let since: Int
    }

    /// The most coins that a group remembers. Forgetting some can only make a replacement cost more.
    static let mostShared: Int = 64

    /// The sequence number of the first member.
    let id: Int
    /// The sequence number of this member.
    let sequence: Int
    /// The nonce, or the coins, that all members use.
    let shared: [JournalTag]
    /// Whether this member left out a coin that all before it had.
    let isNarrowed: Bool
    /// In the order in which the rules were first charged.
    let peaks: [Peak]

    var json: JSON {
        let peaks = peaks.map { peak -> JSON in
            [
                "rule": .string(peak.account.rule), "asset": .string(peak.account.asset),
                "cost": .string(peak.cost.description), "since": .integer(peak.since),
            ]
        }
        return .members([
            "id": .integer(id), "shared": .strings(shared.map(\.hex)), "narrowed": isNarrowed ? true : nil,
            "peaks": .array(peaks),
        ])
    }
}

extension ReplacementSet {
    init(_ field: JSONField, at sequence: Int) throws {
        let fields = try field.object()
        try self.init(
            id: fields.required("id").integer(), sequence: sequence,
            shared: fields.required("shared").map { try $0.hex() },
            isNarrowed: fields["narrowed"]?.bool() ?? false,
            peaks: fields.required("peaks").map { field in
                let peak = try field.object()
                return try Peak(
                    account: LimitAccount(peak), cost: peak.required("cost").quantity(),
                    since: peak.required("since").integer())
            })
    }
}

/// The groups that have lost shared coins, so that an older member cannot speak for them.
///
/// After spends of coins {a, b} and then {a}, one of {b} conflicts with the first, but can be mined beside the second.
/// The tag of b still leads to the first, and only this tells that it is out of date.
struct ShrunkSets: Sendable {
    private static let mostKept: Int = 256

    /// Oldest first.
    private var recent: [(group: Int, sequence: Int)] = []
    /// The newest narrowing that was forgotten. Any group before it may have narrowed.
    private var horizon: Int = 0

    init() {}

    init(_ field: JSONField) throws {
        let fields = try field.object()
        horizon = try fields.required("horizon").integer()
        recent = try fields.required("recent").map { field in
            let narrowing = try field.object()
            return try (narrowing.required("group").integer(), narrowing.required("sequence").integer())
        }
    }

    var json: JSON {
        [
            "horizon": .integer(horizon),
            "recent": .array(recent.map { ["group": .integer($0.group), "sequence": .integer($0.sequence)] }),
        ]
    }

    mutating func add(group: Int, at sequence: Int) {
        recent.removeAll { $0.group == group }
        recent.append((group, sequence))
        if recent.count > Self.mostKept { horizon = recent.removeFirst().sequence }
    }

    /// Whether all members of the group, later ones included, still share what this one says.
    func isCurrent(_ group: ReplacementSet) -> Bool {
        group.shared.count == 1 || group.sequence >= (recent.last { $0.group == group.id }?.sequence ?? horizon)
    }
}
