import CofferEncoding
import CofferRecords

/// Which entries are wanted, and in which order. An entry must meet every condition that is set.
package struct JournalQuery: Sendable {
    package enum Order: String, Sendable, CaseIterable {
        case oldest, newest
    }

    /// In milliseconds since 1970. Both ends are included.
    package var since: Int = .min
    package var until: Int = .max
    /// Without a version, it stands for every version.
    package var key: KeyReference?
    package var client: String?
    package var requestID: String?
    package var hash: String?
    /// An address that a signed entry pays something to.
    package var paid: String?
    package var outcome: JournalEntry.Outcome?
    package var action: String?
    /// Which end comes first.
    package var order: Order = .oldest
    /// The most entries in a page.
    package var limit: Int = 100
    /// The sequence number after which, in `order`, the search begins.
    package var cursor: Int?

    package static let parameterNames: [String] = [
        "since", "until", "key", "client", "requestId", "hash", "paid", "outcome", "action", "order", "limit", "cursor",
    ]

    package init() {}

    /// Reads a query from text. `value` is asked for each of `parameterNames`, and `label` words a name for an error.
    package init(naming label: (String) -> String = { $0 }, _ value: (_ name: String) throws -> String?) throws {
        func read<Value>(_ name: String, by parse: (String) throws -> Value) throws -> Value? {
            try value(name).map { text in try locating(label(name)) { try parse(text) } }
        }
        since = try read("since") { try TimeSpan(parsing: $0).milliseconds.lowerBound } ?? since
        until = try read("until") { try TimeSpan(parsing: $0).milliseconds.upperBound } ?? until
        guard since <= until else {
            throw CofferError(.usage, "\(label("since")) is later than \(label("until"))", hint: "swap them")
        }
        key = try read("key", by: KeyReference.init(parsing:))
        (client, requestID, action) = try (value("client"), value("requestId"), value("action"))
        hash = try read("hash") { text in
            guard Hex.decode(text.trimmed)?.count == 32 else {
                throw CofferError(.usage, "that is not a whole hash", hint: "give its 64 hex digits")
            }
            return text.trimmed
        }
        paid = try value("paid")?.trimmed
        outcome = try read("outcome") { try Self.choice($0) }
        order = try read("order") { try Self.choice($0) } ?? order
        limit = try read("limit") { try Self.number($0, in: 1...1000) } ?? limit
        cursor = try read("cursor") { try Self.number($0, in: 0...(1 << 45)) }
    }

    /// The conditions that the index can narrow down, with the rarest values first.
    var conditions: [(field: SearchTerm.Field, text: String)] {
        let all: [(SearchTerm.Field, String?)] = [
            (.hash, hash), (.requestID, requestID), (.paid, paid), (.key, key?.name), (.client, client),
            (.action, action),
            (.outcome, outcome?.rawValue),
        ]
        return all.compactMap { field, text in text.map { (field, $0) } }
    }

    func matches(_ entry: JournalEntry) -> Bool {
        guard entry.latestTime >= since, entry.earliestTime <= until else { return false }
        if let version = key?.version, entry.content["keyVersion"] != .integer(version) { return false }
        let conditions = conditions
        let values = conditions.isEmpty ? [] : SearchTerm.values(in: entry.content.memberList)
        return conditions.allSatisfy { field, text in
            values.contains { $0.field == field && field.normalized($0.text) == field.normalized(text) }
        }
    }

    private static func choice<Choice: RawRepresentable<String> & CaseIterable>(_ text: String) throws -> Choice {
        if let choice = Choice(rawValue: text) { return choice }
        let choices = Choice.allCases.map(\.rawValue).listed(with: "or")
        throw CofferError(.usage, "it cannot be \(text.quoted)", hint: "use \(choices)")
    }

    private static func number(_ text: String, in range: ClosedRange<Int>) throws -> Int {
        if let number = Int(text), range.contains(number) { return number }
        throw CofferError(
            .usage, "it cannot be \(text.quoted)",
            hint: "give a whole number from \(range.lowerBound) to \(range.upperBound)")
    }
}
