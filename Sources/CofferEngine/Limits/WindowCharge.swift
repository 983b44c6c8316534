import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// The newest charge to one window of a limit with `by`, such as that of one customer.
///
/// There can be millions of such windows, so they are not in the ledger. A window's tag leads to its newest charge, which
/// holds the running total and links to a few earlier charges, ever further apart. So the total at any earlier time is found
/// by reading a logarithmic number of entries, and none from before that time.
struct WindowCharge: Sendable {
    /// A charge, and the window's running total with it.
    struct Link: Equatable, Sendable {
        let sequence: Int
        let clock: Int
        let total: Total
    }

    let tag: JournalTag
    let amount: UInt256
    let own: Link
    /// Its place among the window's charges, from 1. Charges of one moment share a place.
    private let number: Int
    /// The charges whose numbers are `number − 1` with ever more of its lowest bits cleared, newest first.
    private let links: [Link]

    static let prefixLength: Int = 9

    /// What the tags of all windows of one limit and account begin with.
    static func tagPrefix(of limit: Policy.Limit, in account: LimitAccount) -> JournalTag {
        let name =
            "\(account.rule)\0\(account.asset)\0\(account.epoch)\0\(limit.partition?.rawValue ?? "")\0\(limit.measure.name)"
        return TagSpace.window.tag(Array(SHA256.hash(Array(name.utf8)).bytes[..<(prefixLength - 1)]))
    }

    static func tag(prefix: JournalTag, value: String) -> JournalTag {
        prefix + SHA256.hash(Array(value.utf8)).bytes[..<12]
    }

    static func prefix(of tag: JournalTag) -> JournalTag { tag.dropLast(12) }

    /// The charge that follows `last`.
    init(_ amount: UInt256, to tag: JournalTag, after last: WindowCharge?, sequence: Int, clock: Int) {
        (self.tag, self.amount) = (tag, amount)
        own = Link(sequence: sequence, clock: clock, total: (last?.own.total ?? Total()).adding(amount))
        if let last, last.own.clock < clock {
            (number, links) = (last.number + 1, [last.own] + last.links.dropFirst(last.number.trailingZeroBitCount))
        } else {
            // Taking the last one's place means that no link leads into the commit that is being made.
            (number, links) = (last?.number ?? 1, last?.links ?? [])
        }
    }

    /// What was charged after `cutoff`. With no journal to read, or one that was archived since then, it may be too much.
    func spent(after cutoff: Int, in journal: CheckedJournal?) throws -> UInt256 {
        own.total.increase(since: try search(in: journal) { $0.clock > cutoff }.older?.total ?? Total())
    }

    /// When the charge was made that must leave the window before at most `room` is left in it.
    func clock(leaving room: UInt256, after cutoff: Int, in journal: CheckedJournal) throws -> Int? {
        try search(in: journal) { $0.clock > cutoff && own.total.increase(since: $0.total) <= room }.newer?.clock
    }

    /// The two neighbours between which `isNewer` becomes true.
    private func search(in journal: CheckedJournal?, where isNewer: (Link) -> Bool) throws -> (
        older: Link?, newer: Link?
    ) {
        guard isNewer(own) else { return (own, nil) }
        var charge = self
        while true {
            let older = charge.links.first { !isNewer($0) }
            guard let next = charge.links.last(where: isNewer),
                let entry = try journal?.entryUnlessArchived(at: next.sequence)
            else { return (older, charge.own) }
            guard let found = try Self.all(in: entry, tagged: tag).first, found.own == next
            else {
                throw CofferError.damaged("journal entry \(next.sequence) was replaced by another")
            }
            charge = found
        }
    }

    // MARK: In an entry

    /// The charges that an entry itself records. The store's index could lead any tag to any entry.
    static func all(in entry: JournalEntry, tagged tag: JournalTag? = nil) throws -> [WindowCharge] {
        guard let stored = entry.content["windows"]?.array else { return [] }
        let wanted = tag.map { JSON.string($0.hex) }
        return try entry.read { _ in
            try stored.filter { wanted == nil || $0["tag"] == wanted }.map {
                try WindowCharge(JSONField($0).object(), in: entry)
            }
        }
    }

    var json: JSON {
        [
            "tag": .string(tag.hex), "amount": .string(amount.description), "total": own.total.json,
            "number": .integer(number),
            "links": .array(links.map { [.integer($0.sequence), .integer($0.clock), $0.total.json] }),
        ]
    }

    private init(_ fields: JSONFields, in entry: JournalEntry) throws {
        (tag, amount) = try (fields.required("tag").hex(), fields.required("amount").quantity())
        own = Link(sequence: entry.head.sequence, clock: entry.clock, total: try Total(fields.required("total")))
        number = try fields.required("number").integer()
        links = try fields.required("links").map { field in
            guard let parts = field.value.array?.map({ JSONField($0) }), parts.count == 3 else {
                throw field.reject("is no link", hint: "")
            }
            return try Link(sequence: parts[0].integer(), clock: parts[1].integer(), total: Total(parts[2]))
        }
    }
}
