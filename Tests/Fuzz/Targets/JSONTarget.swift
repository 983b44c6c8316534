import Coffer
import CofferSystem

/// What is parsed is written and parsed again unchanged, and the streaming reader agrees with the parser.
struct JSONTarget: FuzzTarget {
    static let name = "json"

    init(folder: String) {}

    func seeds() throws -> [[UInt8]] {
        let records = try Seeds.cases("keys") + Seeds.cases("ethereum")
        return records.map { (["before": .number("-1.5e3"), "items": [$0, .null], "after": true] as JSON).bytes }
            + records.prefix(8).map { Array($0.indented.utf8) }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        let streamed = try unlessRefused { try stream(input) }
        guard let json = try unlessRefused({ try JSON(parsing: input) }) else {
            // Only the whole shows a repeated name, or the full depth.
            try require(streamed.flatMap { try? JSON(parsing: $0.bytes) } == nil, "the stream refuses malformed text")
            return false
        }
        let compact = json.bytes
        try require(compact.allSatisfy { (0x20...0x7E).contains($0) }, "the compact form is printable ASCII")
        try require(JSON(parsing: compact).bytes == compact, "the compact form reads back")
        try require(JSON(parsing: json.indented).bytes == compact, "the indented form reads back")
        if compact.first == UInt8(ascii: "[") || compact.first == UInt8(ascii: "{") {
            var values: [JSON] = []
            try JSON.outline(Array(json.indented.utf8)[...]) { values.append(try JSON(parsing: Array($1))) }
            try require(values == json.array ?? json.memberList.map(\.value), "the outline finds what the parser does")
        }

        if case .object(let members) = json, members.count < 64, json["items"]?.array != nil,
            input.withUnsafeBytes(SavedText.encoding).encoding == .utf8
        {
            try require(streamed?.bytes == compact, "the stream reads what the parser does")
        }
        return true
    }

    private func stream(_ input: [UInt8]) throws -> JSON {
        var stream = JSONStream(Trickle(input))
        let before = try JSONField(stream.members(before: "items")).object().members
        var items: [JSON] = []
        while let item = try stream.nextElement() { items.append(item) }
        let after = try JSONField(stream.remainingMembers()).object().members
        return .object(before + [JSON.Member("items", .array(items))] + after)
    }
}
