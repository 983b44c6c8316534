import CofferEncoding
import CofferJournal
import CofferStorage

/// Which nonces of an account are taken. Each journal entry that changes any of this stores the whole value.
struct Nonces: Sendable {
    /// Another send took the nonce first, or the send with the nonce before it was not committed. Choose a nonce again.
    struct Overtaken: Error {}

    static let member: String = "nonces"

    let account: SendingAccount
    /// One past the highest nonce that Coffer chose, or that is known to be final.
    private(set) var next: UInt64 = 0
    /// The nonces of the sends that are not final.
    private(set) var open: RangeSet<UInt64> = RangeSet()
    /// The nonces below `next` that failed sends gave back.
    private(set) var free: RangeSet<UInt64> = RangeSet()
    /// The nonces from `next` up that clients chose in a wallet of format 1, which had no outbox.
    private var chosenEarlier: RangeSet<UInt64> = RangeSet()

    /// The nonce for the next send. `count` is how many transactions the node knows of, which may be too few.
    func first(from count: UInt64, skipping reserved: Set<UInt64> = []) -> UInt64 {
        let freed = free.ranges.joined().first { $0 >= count && !reserved.contains($0) }
        var nonce = freed ?? max(next, count)
        while open.contains(nonce) || chosenEarlier.contains(nonce) || reserved.contains(nonce) { nonce += 1 }
        return nonce
    }

    /// The free nonces that hold up later sends.
    var gaps: [UInt64] { free.ranges.joined().filter { $0 < open.ranges.last?.lowerBound ?? 0 } }

    /// Marks a nonce as taken. `inTurn` says that Coffer chose it, and not the client. Returns whether the nonce may go
    /// to another send if this one fails.
    mutating func take(_ nonce: UInt64, inTurn: Bool) -> Bool {
        let isOurs = inTurn || free.contains(nonce) || nonce >= next && !chosenEarlier.contains(nonce)
        open.insert(contentsOf: nonce..<nonce + 1)
        free.remove(contentsOf: nonce..<nonce + 1)
        if inTurn { next = max(next, nonce + 1) }
        return isOurs
    }

    /// Releases the nonce of a send that has failed. With `freeing`, a later send can take it.
    mutating func giveUp(_ nonce: UInt64, freeing: Bool) {
        open.remove(contentsOf: nonce..<nonce + 1)
        if freeing, nonce < next { free.insert(contentsOf: nonce..<nonce + 1) }
    }

    /// Records that this nonce is final. Nonces are mined in order, so every lower one is final too.
    mutating func settle(_ nonce: UInt64) {
        open.remove(contentsOf: nonce..<nonce + 1)
        free.remove(contentsOf: 0..<nonce + 1)
        chosenEarlier.remove(contentsOf: 0..<nonce + 1)
        next = max(next, nonce + 1)
    }
}

extension Nonces {
    var stored: JSON {
        func ranges(_ set: RangeSet<UInt64>) -> JSON {
            .array(set.ranges.map { ["from": .integer($0.lowerBound), "until": .integer($0.upperBound)] })
        }
        return .members([
            "account": account.stored, "next": .integer(next), "open": ranges(open), "free": ranges(free),
            "chosenEarlier": chosenEarlier.isEmpty ? nil : ranges(chosenEarlier),
        ])
    }

    init(stored field: JSONField) throws {
        let fields = try field.object()
        func ranges(_ name: String) throws -> RangeSet<UInt64> {
            let ranges = try fields[name]?.map { field -> Range<UInt64> in
                let (range, start) = (try field.object(), try field.object().required("from").integer(UInt64.self))
                return start..<max(start, try range.required("until").integer())
            }
            return RangeSet(ranges ?? [])
        }
        try self.init(
            account: SendingAccount(stored: fields.required("account")), next: fields.required("next").integer(),
            open: ranges("open"), free: ranges("free"), chosenEarlier: ranges("chosenEarlier"))
    }

    init?(in entry: JournalEntry?) throws {
        guard let entry, entry.content[Self.member] != nil else { return nil }
        self = try entry.read { try Nonces(stored: $0.required(Self.member)) }
    }

    /// The nonces of an account that the outbox has never sent for.
    ///
    /// In format 1, the journal tagged the entry of an account's highest nonce, and one entry for each nonce. Those
    /// transactions may still be pending, so their nonces stay taken unless the node refused them.
    init(firstOf account: SendingAccount, count: UInt64, in journal: CheckedJournal) throws {
        self.init(account: account)
        let prefix = TagSpace.send.tag(account.bytes)
        func sent(_ tags: [JournalTag]) throws -> [(nonce: UInt64, isRefused: Bool)] {
            try zip(tags, journal.entries(tagged: tags)).compactMap { tag, entry in
                guard let entry, entry.has(tag), let nonce = entry.content["intent"]?["nonce"] else { return nil }
                return (min(try JSONField(nonce).integer(), .max - 1), entry.outcome == .refused)
            }
        }
        if let highest = try sent([prefix + [0]]).first { next = highest.nonce + (highest.isRefused ? 0 : 1) }
        let chosen = try journal.tags(
            from: prefix + max(next, count).bigEndianBytes, through: prefix + UInt64.max.bigEndianBytes,
            descending: false, limit: 4096)
        for send in try sent(chosen.map(\.tag)) where !send.isRefused {
            chosenEarlier.insert(contentsOf: send.nonce..<send.nonce + 1)
        }
    }
}

/// The nonces of every account that has a send in the outbox. They are folded from the chain, so a store that hides a
/// row cannot make the outbox forget a send, or give its nonce away.
struct OpenAccounts: JournalState {
    var head: JournalHead = .empty
    private(set) var nonces: [SendingAccount: Nonces] = [:]

    var size: Int { nonces.count }

    var checkpoint: [JSON.Member] {
        nonces.isEmpty ? [] : [JSON.Member("outbox", .array(nonces.values.map(\.stored)))]
    }

    mutating func apply(_ entry: JournalEntry) throws {
        guard let changed = try Nonces(in: entry) else { return }
        nonces[changed.account] = changed.open.isEmpty ? nil : changed
    }

    mutating func restore(from checkpoint: JSONFields) throws {
        nonces = [:]
        for each in try checkpoint["outbox"]?.map(Nonces.init(stored:)) ?? [] { nonces[each.account] = each }
    }
}
