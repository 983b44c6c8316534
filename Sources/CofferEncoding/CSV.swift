/// Writes CSV as RFC 4180 has it, for people who will open it in a spreadsheet.
package enum CSV {
    /// One row with its line end. No cell can become a formula, another cell or another row.
    package static func line(_ cells: [String]) -> [UInt8] {
        Array(cells.map(escaped).joined(separator: [UInt8(ascii: ",")])) + "\r\n".utf8
    }

    private static func escaped(_ cell: String) -> [UInt8] {
        var bytes: [UInt8] = []
        var isAtStart = true
        for byte in cell.printable.utf8 {
            // A spreadsheet takes an apostrophe to mean text. In much of Europe it splits rows at semicolons and does
            // not see our quotes, so what follows a semicolon can start a cell too.
            if isAtStart, "=+-@".utf8.contains(byte) { bytes.append(UInt8(ascii: "'")) }
            isAtStart = byte == UInt8(ascii: ";") || isAtStart && " \"".utf8.contains(byte)
            if byte == UInt8(ascii: "\"") { bytes.append(byte) }
            bytes.append(byte)
        }
        return bytes.contains(where: "\",;".utf8.contains) ? [UInt8(ascii: "\"")] + bytes + [UInt8(ascii: "\"")] : bytes
    }
}
