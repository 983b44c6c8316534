import CofferEncoding
import CofferSystem

/// An unbroken stretch of the journal, which may be empty.
package struct JournalRange: Equatable, Sendable {
    /// The head before its first entry.
    package let after: JournalHead
    /// The head at its last entry.
    package let through: JournalHead

    package var count: Int { through.sequence - after.sequence }

    package init(after: JournalHead, through: JournalHead) {
        (self.after, self.through) = (after, through)
    }

    /// Reads what `json` gives.
    package init(_ fields: JSONFields) throws {
        after = try fields.required("after").parsed(by: JournalHead.init(parsing:))
        through = try fields.required("through").parsed(by: JournalHead.init(parsing:))
    }

    package var json: JSON {
        ["after": .string(after.description), "through": .string(through.description), "entries": .integer(count)]
    }
}

extension Journal {
    /// The entries of a span of time, both ends included, as far as they are not archived.
    ///
    /// It goes by the journal's clock, whatever their writers' clocks showed. So the ranges of two spans that follow each
    /// other do so too, with no entry in both or in neither.
    package func range(since: Int, until: Int) throws -> JournalRange {
        writeOwedEntriesIfAny()
        let (start, tip) = try (reader.start(), checkedTip())
        func head(before isReached: (_ time: Int) -> Bool) throws -> JournalHead {
            let all = start.sequence + 1..<max(start.sequence, tip.head.sequence) + 1
            let last = try reader.first(in: all) { isReached($0.journalTime) } - 1
            return try last == start.sequence ? start : reader.entry(at: last).head
        }
        let (after, through) = try (head { $0 >= since }, head { $0 > until })
        return JournalRange(after: after, through: through.sequence < after.sequence ? after : through)
    }

    /// Hands over the range's entries, each checked against the one before.
    package func forEachEntry(in range: JournalRange, _ body: (JournalEntry) throws -> Void) throws {
        try reader.walk(after: range.after, to: range.through, body)
    }

    /// Gives the text of an export in pieces: `heading` with the range and its times, and then a line for each entry.
    package func export(_ range: JournalRange, heading: JSON, _ write: ([UInt8], _ entriesSoFar: Int) throws -> Void)
        throws
    {
        var heading = JSON.object(heading.memberList + range.json.memberList)
        for (name, sequence) in [("since", range.after.sequence + 1), ("until", range.through.sequence)] {
            let entry = try range.count == 0 ? nil : reader.entry(at: sequence)
            heading[name] = entry.map { .string(WallClock.timestamp($0.journalTime)) } ?? .null
        }
        var text = heading.bytes + [0x0A]
        try forEachEntry(in: range) { entry in
            let chain = [
                JSON.Member("previous", .string(entry.previousMAC)), JSON.Member("mac", .string(entry.head.mac)),
            ]
            JSON.object(entry.json.memberList + chain).write(to: &text)
            text.append(0x0A)
            guard text.count >= 1 << 18 else { return }
            try write(text, entry.head.sequence - range.after.sequence)
            text.removeAll(keepingCapacity: true)
        }
        try write(text, range.count)
    }
}
