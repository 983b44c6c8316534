import CofferEncoding

/// What a file or a line holds: JSON, or bytes in hex.
enum EthereumInput {
    case json(JSON)
    case bytes([UInt8])

    /// Accepts the encodings that `SavedText` does. Line numbers in errors start at `firstLine`.
    init(_ saved: [UInt8], firstLine: Int = 1) throws {
        try SizeLimit.json.check(saved.count)
        let text = try SavedText.utf8(saved)
        guard let first = text.first(where: { !$0.isASCIISpace }) else {
            throw CofferError(.badInput, "the input is empty", hint: Self.hint)
        }
        if Self.beginsJSON(first) {
            self = .json(try text.withUnsafeBytes { try JSON(utf8: $0, firstLine: firstLine) })
        } else if let bytes = Hex.decode(spaced: text) {
            self = .bytes(bytes)
        } else {
            throw CofferError(.badInput, "the input is neither JSON nor whole bytes in hex", hint: Self.hint)
        }
    }

    /// Whether the text looks like an attempt at JSON or hex, even if it is malformed, follows a comment or is inside a
    /// code fence. Such text gets a parse error, and is not mistaken for a personal message.
    static func isMeant(by text: [UInt8]) -> Bool {
        let start = text.drop(while: \.isASCIISpace)
        // Lines are taken one at a time, since a list of them all can be many times the size of the text.
        let lines = sequence(state: start) { rest -> ArraySlice<UInt8>? in
            let line = rest.prefix { $0 != 0x0A }
            rest = rest[line.endIndex...].drop(while: \.isASCIISpace)
            return line.isEmpty ? nil : line
        }
        let hasRequestLine = lines.contains { line in
            // A message may have an address or a hash on a line of its own, so only longer hex counts.
            line.first == UInt8(ascii: "{") || line.starts(with: "0x".utf8) && line.count > 70
        }
        return start.first.map(beginsJSON) ?? true || start.starts(with: "0x".utf8) || hasRequestLine
            || Hex.decode(spaced: text) != nil
    }

    /// Whether the text looks like a batch, in that each of its first two lines parses on its own.
    static func isBatch(_ saved: [UInt8]) -> Bool {
        let lines = ((try? SavedText.utf8(saved)) ?? []).split(separator: 0x0A, maxSplits: 2).prefix(2)
        return lines.count == 2 && lines.allSatisfy { (try? EthereumInput(Array($0))) != nil }
    }

    private static func beginsJSON(_ byte: UInt8) -> Bool { "{[\"".utf8.contains(byte) }

    private static let hint: String = "give a JSON object or a transaction in hex, with no other text around it"
}
