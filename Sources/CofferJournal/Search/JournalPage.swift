import CofferEncoding

/// Some of the entries that a query matches.
package struct JournalPage: Sendable {
    package let entries: [JournalEntry]
    /// The cursor of the next page; nil only if there are no more matches. A page can be short, or empty, and have one.
    package let next: Int?

    package var json: JSON {
        ["entries": .array(entries.map(\.json)), "next": next.map { .string(String($0)) } ?? .null]
    }

    package var csv: [UInt8] {
        CSV.line(JournalEntry.csvHeadings) + entries.flatMap { CSV.line(JournalEntry.csvCells(of: $0.json)) }
    }
}

extension JournalEntry {
    private static let ownColumns: [String] = [
        "time", "sequence", "client", "user", "action", "key", "keyVersion", "outcome", "hash", "requestId", "rule",
        "reason",
    ]
    private static let intentColumns: [String] = [
        "chainId", "network", "from", "to", "token", "amount", "fee", "nonce",
    ]

    package static let csvHeadings: [String] = ownColumns + intentColumns + ["details"]

    /// One cell for each heading, taken from an entry's `json`. The last cell holds, as JSON, whatever has no column of
    /// its own, so that the table loses nothing.
    package static func csvCells(of json: JSON) -> [String] {
        func take(_ name: String, from object: inout JSON) -> String {
            defer { object[name] = nil }
            guard let value = object[name], value != .null else { return "" }
            return value.string ?? value.description
        }
        var (rest, intent) = (json, json["intent"] ?? [:])
        let cells = Self.ownColumns.map { take($0, from: &rest) } + Self.intentColumns.map { take($0, from: &intent) }
        rest["intent"] = intent == [:] ? nil : intent
        return cells + [rest == [:] ? "" : rest.description]
    }
}
