import CofferEncoding
import CofferSecrets

/// Where the cells of one row lie, by the quoting of RFC 4180. The row ends in a line feed.
struct Cells {
    let row: UnsafeRawBufferPointer
    private var ranges: [Range<Int>] = []

    /// Nil if the row ends inside quotes, and so goes on in the next line.
    init?(_ row: UnsafeRawBufferPointer, delimiter: UInt8) {
        self.row = row
        var (start, index) = (0, 0)
        var (isBlank, isQuoted, isInQuotes) = (true, false, false)
        while index < row.count {
            let byte = row[index]
            if !isInQuotes, byte == delimiter || byte == .lineFeed {
                ranges.append(start..<index)
                (start, isBlank, isQuoted) = (index + 1, true, false)
            } else if byte == .quote, isBlank || isQuoted {
                (isBlank, isQuoted, isInQuotes) = (false, true, !isInQuotes)
            } else if byte != 0x20 {
                isBlank = false
            }
            index += 1
        }
        if isInQuotes { return nil }
    }

    var count: Int { ranges.count }

    /// The cell without its quotes and the space around it; empty if the row is too short to have it.
    subscript(column: Int) -> UnsafeRawBufferPointer {
        guard column < count else { return row.part(..<0) }
        let cell = row.part(ranges[column]).trimmed
        return cell.count >= 2 && cell.first == .quote && cell.last == .quote ? cell.part(1..<cell.count - 1) : cell
    }

    /// The cell's exact text, with each doubled quote made single.
    func value(at column: Int) throws -> SecretBytes {
        let whole = column < count ? row.part(ranges[column]) : self[column]
        guard whole.trimmed.count != self[column].count else { return try SecretBytes(copying: whole) }
        return try SecretBytes(capacity: whole.count) { value in
            var (count, followsQuote) = (0, false)
            for byte in self[column] {
                followsQuote = byte == .quote && !followsQuote
                guard !followsQuote else { continue }
                value[count] = byte
                count += 1
            }
            return count
        }
    }

    /// The cell's text, without the marks that make a spreadsheet keep a number as text, as in `'0123` and `="0123"`.
    func text(at column: Int) throws -> SecretBytes {
        try value(at: column).plainText().withBytes { value in
            let text = value.trimmed
            return try SecretBytes(copying: text.part((text.begins(with: "=\"") ? 1 : 0)...).trimmedOfQuotes)
        }
    }
}
