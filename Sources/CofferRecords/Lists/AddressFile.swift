import CofferEncoding
import CofferPolicy
import CofferSystem

/// Reads a file of addresses as people save it: one on each line, or a table with a column named `address`.
///
/// A table's cells may be separated by commas, semicolons or tabs, and may be quoted. Outside a quoted cell, a line that
/// begins with `#` is a comment. No address is passed over in silence, since the list may be one that forbids.
package struct AddressFile {
    package private(set) var addresses: [ListedAddress] = []

    /// Nil until the first row has been read.
    private var layout: (separator: UInt8?, column: Int, hasHeader: Bool)?
    /// The lines so far of a row that has a line end inside a quoted cell, and the number of the first.
    private var openRow: (text: [UInt8], number: Int)?

    private static let rowLimit: SizeLimit = SizeLimit("a row of addresses", mebibytes: 1)
    private static let quote: UInt8 = UInt8(ascii: "\"")

    /// An error names the first bad line.
    package init(reading source: some ByteSource) throws {
        try LineReader.read(source, limit: Self.rowLimit) { line, number in
            try locating("line \(openRow?.number ?? number)") { try take(line, number: number) }
        }
        if let openRow {
            throw CofferError(
                .badInput, "line \(openRow.number): a quote is never closed", hint: "check that the file is whole")
        }
    }

    private mutating func take(_ line: ArraySlice<UInt8>, number: Int) throws {
        if openRow == nil {
            let isExcelHint = layout == nil && line.starts(with: "sep=".utf8)
            // A table may well begin with a column named #, which numbers its rows.
            let isComment =
                line.first { !$0.isASCIISpace } == UInt8(ascii: "#") && (layout != nil || !Self.isNumbering(line))
            if isComment { return try requireNoAddress(inComment: line) }
            if isExcelHint { return }
        }
        var row = openRow?.text ?? []
        let first = openRow.take()?.number ?? number
        let wasOpen = !row.isEmpty
        row += line
        try Self.rowLimit.check(row.count)
        // Only a line with a quote can close a cell, so a long cell is not split again for each of its lines.
        guard !wasOpen || line.contains(Self.quote),
            case let separator = layout.map(\.separator) ?? Self.separator(in: row),
            let cells = Self.cells(of: row, separator: separator)
        else {
            row.append(UInt8(ascii: " "))
            openRow = (row, first)
            return
        }
        guard cells.contains(where: { !$0.isEmpty }) else { return }
        if layout == nil, let column = try Self.addressColumn(among: cells) {
            layout = (separator, column, hasHeader: true)
            return
        }
        layout = layout ?? (separator, 0, hasHeader: false)
        guard layout?.hasHeader == true || cells.dropFirst().allSatisfy(\.isEmpty) else {
            throw Self.noOneColumn("no column")
        }
        guard let cell = cells.dropFirst(layout?.column ?? 0).first, !cell.isEmpty else {
            throw CofferError(.badInput, "the row has no address", hint: "give one, or remove the row")
        }
        guard addresses.count < 2 * AddressLists.capacity else { throw CofferError.listTooLong }
        // Every address begins with 0x or is one long word. A first row that does neither is a title or a stray header.
        if addresses.isEmpty, layout?.hasHeader == false, !cell.hasPrefix("0x"), cell.count < 26 || cell.contains(" ") {
            throw CofferError(
                .badInput, "\(cell.quoted) is neither an address nor a header with a column named address",
                hint: "remove what stands above the header or the first address, or put # before it")
        }
        addresses.append(try ListedAddress(parsing: cell))
    }

    /// A row whose first cell is an id such as `#1001` looks just like a row that was commented out.
    private func requireNoAddress(inComment line: ArraySlice<UInt8>) throws {
        guard let layout, layout.column > 0,
            let cell = Self.cells(of: Array(line), separator: layout.separator)?.dropFirst(layout.column).first,
            (try? ListedAddress(parsing: cell)) != nil
        else { return }
        throw CofferError(
            .badInput, "the row has an address, but begins with # like a comment",
            hint: "remove the row or, to keep it, put its first cell in quotes")
    }

    private static func isNumbering(_ line: ArraySlice<UInt8>) -> Bool {
        line.dropFirst().first.map(",;\t".utf8.contains) == true
    }

    private static func separator(in row: [UInt8]) -> UInt8? {
        let counts = "\t;,".utf8.map { ($0, cells(of: row, separator: $0)?.count ?? 0) }
        return counts.filter { $0.1 > 1 }.max { $0.1 < $1.1 }?.0
    }

    /// Nil if the first row is no header, but the first address.
    private static func addressColumn(among cells: [String]) throws -> Int? {
        let exact = cells.indices.filter { cells[$0].lowercased() == "address" }
        let columns =
            exact.isEmpty
            ? cells.indices.filter {
                cells[$0].lowercased().hasSuffix("address") || cells[$0].lowercased() == "addresses"
            } : exact
        if columns.count == 1 { return columns[0] }
        guard columns.isEmpty else { throw noOneColumn("several columns") }
        return nil
    }

    private static func noOneColumn(_ found: String) -> CofferError {
        CofferError(
            .badInput, "the table has \(found) named address",
            hint: "give one address on each line, or begin with a header that has one such column")
    }

    /// The cells without their quotes and outer spaces; nil if the row ends inside a quoted cell.
    private static func cells(of row: [UInt8], separator: UInt8?) -> [String]? {
        var (cells, cell, isQuoted, hasQuotes) = ([String](), [UInt8](), false, false)
        for byte in row {
            if byte == quote, hasQuotes || cell.allSatisfy(\.isASCIISpace) {
                (isQuoted, hasQuotes) = (!isQuoted, true)
            } else if byte == separator, !isQuoted {
                cells.append(String(decoding: cell, as: UTF8.self).trimmed)
                (cell, hasQuotes) = ([], false)
            } else {
                cell.append(byte)
            }
        }
        return isQuoted ? nil : cells + [String(decoding: cell, as: UTF8.self).trimmed]
    }
}
