import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

#if canImport(FoundationEssentials)
    import FoundationEssentials
#else
    import Foundation
#endif

/// One checked entry of the journal.
public struct JournalEntry: Sendable {
    /// How a request ended.
    @nonexhaustive
    public enum Outcome: String, Sendable, CaseIterable {
        /// A signature was made. It was released, unless the process or its store failed just then.
        case signed
        /// A policy, a safety check or the key's state forbade it.
        case refused
        /// The wallet was changed.
        case done
    }

    /// The entries that were appended together.
    struct Commit: Equatable, Sendable {
        /// Random, so that a commit that failed is never taken for the one that took its place.
        let id: String
        /// The sequence number of its last entry.
        let end: Int
    }

    /// The entry's place in the chain.
    public let head: JournalHead
    /// What was asked, such as `key.import`.
    public let action: String
    /// How it ended.
    public let outcome: Outcome

    let previousMAC: String
    /// The newest generation of the manifest that any writer up to here had seen.
    package let generation: Int
    let commit: Commit
    /// The last entry up to here that holds a checkpoint of the `JournalState`; 0 for none.
    package let checkpoint: Int
    /// The time by the `JournalClock`, which is never before that of the entry before.
    package let clock: Int
    let skew: Int
    /// The time by the writer's system clock.
    package let milliseconds: Int
    package let content: JSON

    /// When the entry was appended, by its writer's clock.
    public var time: Date { Date(timeIntervalSince1970: Double(milliseconds) / 1000) }
    /// The client that asked; nil for the operator or a user.
    public var client: String? { content["client"]?.string }
    /// The user who asked; nil for the operator or a client.
    public var user: String? { content["role"] == nil ? nil : content["user"]?.string }
    /// The name of the key, if one was concerned.
    public var key: String? { content["key"]?.string }
    /// The transaction's hash or id, or the digest of a message.
    public var hash: String? { content["hash"]?.string }
    /// Why the request was refused.
    public var reason: String? { content["reason"]?.string }
    /// The rule that allowed a client's request.
    public var rule: String? { content["rule"]?.string }

    static let context: String = "coffer journal\0"

    /// Checks the row's MAC, and that it is in the place that the MAC was made for.
    init(_ row: JournalRow, authentication: AuthenticationKey) throws {
        let damaged = {
            CofferError.damaged("journal entry \(row.sequence) fails its check: it was changed, moved or planted")
        }
        guard let document = try authentication.verified(row.data, context: Self.context) else { throw damaged() }
        self = try StoredFormat.read("journal entry \(row.sequence)", document.json()) {
            try JournalEntry($0, mac: String(decoding: document.mac, as: UTF8.self))
        }
        guard head.sequence == row.sequence else { throw damaged() }
    }

    init(_ fields: JSONFields, mac: String) throws {
        head = JournalHead(sequence: try fields.required("sequence").integer(), mac: mac)
        action = try fields.required("action").string()
        outcome = try fields.required("outcome").choice()
        previousMAC = try fields.required("previous").string()
        generation = try fields.required("generation").integer()
        milliseconds = try fields.required("time").integer()
        clock = try fields.required("clock").integer()
        skew = try fields["skew"]?.integer() ?? 0
        checkpoint = try fields.required("checkpoint").integer()
        commit = try Commit(id: fields.required("commit").string(), end: fields.required("commitEnd").integer())
        content = .object(fields.members)
    }

    /// As much of an entry that is being committed as the `JournalState` needs.
    init(staging draft: JournalDraft, at sequence: Int, generation: Int, time: JournalTime) {
        (head, action, outcome, previousMAC) = (JournalHead(sequence: sequence, mac: ""), "", draft.outcome, "")
        (self.generation, commit, checkpoint) = (generation, Commit(id: "", end: sequence), 0)
        (clock, skew, milliseconds) = (time.clock, time.skew, time.wall)
        content = StoredFormat.stamp(.object(draft.annotations))
    }

    /// The time that the journal's clock stood for, in milliseconds since 1970.
    package var journalTime: Int { clock - skew }

    /// The later of the writer's time and the journal's, so that a clock that was behind hides no entry from a search.
    var latestTime: Int { max(milliseconds, journalTime) }

    /// The earlier of the two, so that a clock that was ahead hides no entry either.
    package var earliestTime: Int { min(milliseconds, journalTime) }

    /// Reads more of the entry. Whatever is wrong with it is `damaged`.
    package func read<Value>(_ body: (JSONFields) throws -> Value) throws -> Value {
        try StoredFormat.read("journal entry \(head.sequence)", content, body)
    }

    /// Whether the entry records that entries before it were lost.
    package var followsLoss: Bool { content["followsLoss"] != nil }

    /// If the entry gave a client addresses: the account of their range's item, and the index after the last of them.
    package func givenAddresses() throws -> (range: String, end: Int)? {
        guard action == JournalAction.deriveAddresses.name, let range = content["range"]?.string else { return nil }
        return try read { (range, try $0.required("index").integer(Int.self) + $0.required("count").integer(Int.self)) }
    }

    /// Whether the entry itself lists this tag. The store's index could lead any tag to any entry.
    package func has(_ tag: JournalTag) -> Bool { content["tags"]?.array?.contains(.string(tag.hex)) == true }

    /// The members that chain entries and count limits, and say nothing of what was done.
    private static let bookkeeping: Set<String> = [
        "format", "previous", "generation", "time", "clock", "checkpoint", "commit", "commitEnd", "ledger", "group",
        "tags", "skew", "record", "receipt", "result", "nonces", "outbox", "opens", "closes", "openRequests",
        "followsLoss", "windows", "activity", "refusals", "throughClock", "throughState",
    ]

    /// The entry as `journal list --json` prints it: the six fields that every entry has, and then its own.
    package var json: JSON {
        var json: JSON = [
            "time": .string(WallClock.timestamp(milliseconds)), "client": .null, "action": .null, "key": .null,
            "outcome": .null, "hash": .null,
        ]
        if abs(journalTime - milliseconds) > 2 * JournalClock.tolerance {
            json["journalTime"] = .string(WallClock.timestamp(journalTime))
        }
        for member in content.memberList where !Self.bookkeeping.contains(member.name) {
            json[member.name] = member.value
        }
        return json
    }
}

/// The end of the journal at some moment. Saved elsewhere, it later shows whether the journal was cut short.
public struct JournalHead: Hashable, Sendable, CustomStringConvertible {
    /// How many entries there were.
    public let sequence: Int
    let mac: String

    package static let empty: JournalHead = JournalHead(sequence: 0, mac: String(repeating: "0", count: 64))

    init(sequence: Int, mac: String) {
        self.sequence = sequence
        self.mac = mac
    }

    /// Reads what `description` gives.
    public init(parsing text: String) throws {
        let parts = text.trimmed.split(separator: ":")
        guard parts.count == 2, let sequence = Int(parts[0]), sequence >= 0, let mac = Hex.decode(String(parts[1])),
            mac.count == 32
        else {
            throw CofferError(
                .badInput, "that is not a journal head", advice: "give \(.savedHead)")
        }
        self.init(sequence: sequence, mac: mac.hex)
    }

    /// The sequence number, a colon, and the entry's MAC.
    public var description: String { "\(sequence):\(mac)" }

    package var json: JSON { ["head": .string(description), "entries": .integer(sequence)] }
}
