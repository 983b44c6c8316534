import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// One running total that a request can be charged to.
enum Meter: Hashable, Sendable {
    case total(LimitAccount, Measure)
    case window(JournalTag)

    var account: LimitAccount? { if case .total(let account, _) = self { account } else { nil } }
}

/// Transactions of which only one can be mined, as of the newest of them. They count once, at the largest.
struct ReplacementSet: Sendable {
    /// The most that any of them has cost one meter.
    struct Peak: Sendable {
        let meter: Meter
        let cost: UInt256
        /// When the first part of it was charged. Once that has left the window, it is worth no credit.
        let since: Int
    }

    /// The most coins that a group remembers. Forgetting some can only make a replacement cost more.
    static let mostShared: Int = 64
    /// The most peaks that a group keeps besides those of its newest member. The same holds for forgetting these.
    static let mostOlderPeaks: Int = 64

    /// The sequence number of the first member.
    let id: Int
    /// The sequence number of this member.
    let sequence: Int
    /// The nonce, or the coins, that all members use.
    let shared: [JournalTag]
    /// Whether this member left out a coin that all before it had.
    let isNarrowed: Bool
    /// Whom the payment is for. A replacement that names no subject has this one.
    let subject: String?
    let peaks: [Peak]
    /// The approval that a member has used up.
    var approval: UsedApproval?

    /// The peaks of a first member are its own charges, so they are not written twice.
    var json: JSON {
        .members([
            "id": .integer(id), "shared": .strings(shared.map { $0.hex }), "narrowed": isNarrowed ? true : nil,
            "subject": subject.map(JSON.string), "approval": approval?.json,
            "peaks": id == sequence ? nil : .array(peaks.map(\.json)),
        ])
    }
}

extension ReplacementSet {
    /// The group that an entry records, if it has one.
    init?(of entry: JournalEntry) throws {
        guard entry.content["group"] != nil else { return nil }
        self = try entry.read { content in
            let fields = try content.required("group").object()
            return try ReplacementSet(
                id: fields.required("id").integer(), sequence: entry.head.sequence,
                shared: fields.required("shared").map { try $0.hex() }, isNarrowed: fields["narrowed"]?.bool() ?? false,
                subject: fields["subject"]?.string(), peaks: fields["peaks"]?.map(Peak.init) ?? Self.charges(of: entry),
                approval: fields["approval"].map(UsedApproval.init))
        }
    }

    private static func charges(of entry: JournalEntry) throws -> [Peak] {
        let totals = try Charge.all(in: entry).flatMap { charge in
            charge.amounts.map { (Meter.total(charge.account, $0), $1) }
        }
        let windows = try WindowCharge.all(in: entry).map { (Meter.window($0.tag), $0.amount) }
        return (totals + windows).map { Peak(meter: $0, cost: $1, since: entry.clock) }
    }
}

extension ReplacementSet.Peak {
    /// A peak of format 1 has no measure, and is of an amount.
    fileprivate init(_ field: JSONField) throws {
        let fields = try field.object()
        let measure = try fields["measure"].map { Measure(try $0.string()) } ?? .amount
        let meter: Meter =
            if let window = fields["window"] { .window(try window.hex()) } else {
                .total(try LimitAccount(fields), measure)
            }
        try self.init(meter: meter, cost: fields.required("cost").quantity(), since: fields.required("since").integer())
    }

    fileprivate var json: JSON {
        let place: [JSON.Member] =
            switch meter {
            case .total(let account, let measure): account.members + [.init("measure", .string(measure.name))]
            case .window(let tag): [.init("window", .string(tag.hex))]
            }
        return .object(place + [.init("cost", .string(cost.description)), .init("since", .integer(since))])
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
