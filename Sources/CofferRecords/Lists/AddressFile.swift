import CofferEncoding
import CofferPolicy
import CofferSystem

/// Reads a file of addresses as people save it: one on each line, or a table with a column named `address`.
///
/// A table's cells may be separated by commas, semicolons or tabs, and may be quoted. Outside a quoted cell, a line that
/// begins with `#` is a comment, and titles may stand above a header. No address is passed over in silence, since the
/// list may be one that forbids.
package struct AddressFile {
    package private(set) var addresses: [ListedAddress] = []

    /// Nil until the header or the first address has been read.
    private var layout: (separator: UInt8?, column: Int, hasHeader: Bool)?
    /// The lines so far of a row that has a line end inside a quoted cell, and the number of the first.
    private var openRow: (text: [UInt8], number: Int)?
    /// The first row that is a title if a header follows. Otherwise it may be meant as an address, such as `alice.eth`.
    private var title: (cells: [String], number: Int)?

    private static let rowLimit: SizeLimit = SizeLimit("a row of addresses", mebibytes: 1)
    private static let quote: UInt8 = UInt8(ascii: "\"")

    /// An error names the first bad line.
    package init(reading source: some ByteSource) throws {
        try LineReader.read(source, limit: Self.rowLimit) { line, number in
            try locating("line \(openRow?.number ?? number)") { try take(line, number: number) }
            if !addresses.isEmpty { try requireNoTitle() }
        }
        try requireNoTitle()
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
            if isExcelHint || Self.isCodeFence(line) { return }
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
        // A first address may have a note that reads like a heading, such as "hot wallet address".
        if layout == nil, !cells.contains(where: Self.holdsAddress), let column = try Self.addressColumn(among: cells) {
            (layout, title) = ((separator, column, hasHeader: true), nil)
            return
        }
        if layout == nil, !cells.contains(where: Self.mayHoldAddress) {
            title = title ?? (cells, first)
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
        addresses.append(try ListedAddress(parsing: cell))
    }

    private func requireNoTitle() throws {
        guard let title else { return }
        throw CofferError(
            .badInput,
            "line \(title.number): \(title.cells.joined(separator: " ").trimmed.quoted) is neither an address nor a "
                + "header with a column named address",
            hint: "if it is a title, put # before it, or a line with the word address below it")
    }

    /// Every address begins with 0x or is one long word, and a damaged one mostly still does.
    private static func mayHoldAddress(_ cell: String) -> Bool {
        words(of: cell).contains { $0.lowercased().hasPrefix("0x") || $0.count >= 26 && $0.allSatisfy(\.isASCII) }
    }

    private static func holdsAddress(_ cell: String) -> Bool {
        words(of: cell).contains { $0.count >= 26 && $0.contains(where: \.isNumber) }
    }

    private static func words(of cell: String) -> [Substring] { cell.split { !$0.isLetter && !$0.isNumber } }

    /// Whether the line opens or closes a block of Markdown, and is too short to hold an address as well.
    private static func isCodeFence(_ line: ArraySlice<UInt8>) -> Bool {
        line.starts(with: "```".utf8) && line.count < 16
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
