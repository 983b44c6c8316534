import Coffer

/// A result of many records, in bounded memory: an aligned table, or under --json an array.
final class Listing {
    /// How many rows are read before the columns' widths are set. A later cell that is wider widens its column from
    /// there on.
    private static let rowsAhead: Int = 1000

    private let output: Output
    private var headings: [String]
    private var rows: [[String]] = []
    private var widths: [Int] = []
    fileprivate(set) var count: Int = 0

    fileprivate init(_ headings: [String], output: Output) {
        self.headings = headings
        self.output = output
    }

    func add(_ cells: @autoclosure () throws -> [String], json: @autoclosure () throws -> JSON) throws {
        if output.isJSON {
            output.write(Array((count == 0 ? "[\n" : ",\n").utf8) + (try json().bytes))
        } else {
            rows.append(try cells().map(\.printable))
            if rows.count == Self.rowsAhead { printRows() }
        }
        count += 1
        try output.flushIfLong()
    }

    /// A record that is one line of Coffer's own text, and so needs neither columns nor escaping.
    func add(line: @autoclosure () -> String, json: @autoclosure () -> JSON) throws {
        guard !output.isJSON else { return try add([], json: json()) }
        output.print(line: line())
        count += 1
        try output.flushIfLong()
    }

    /// A record that the caller has written out already: as JSON under --json, and otherwise as a line of Coffer's own.
    func add(written record: [UInt8]) throws {
        if output.isJSON { output.write(Array((count == 0 ? "[\n" : ",\n").utf8)) }
        output.write(record)
        if !output.isJSON { output.write([0x0A]) }
        count += 1
        try output.flushIfLong()
    }

    fileprivate func finish() {
        if output.isJSON { output.print(line: count == 0 ? "[]" : "\n]") } else if count > 0 { printRows() }
    }

    private func printRows() {
        widths = Columns.widths(of: [headings] + rows, atLeast: widths)
        if !headings.isEmpty { output.print(line: output.results.styled(Columns.line(headings, widths), .heading)) }
        for row in rows { output.print(line: Columns.line(row, widths)) }
        headings = []
        rows = []
    }
}

extension Output {
    /// Prints the records that `fill` adds, and returns their number. With no headings the table has no first line.
    ///
    /// A long listing streams. If it then fails, its JSON lacks the closing bracket, so it cannot pass for the whole.
    @discardableResult
    func list(_ headings: [String] = [], _ fill: (Listing) throws -> Void) throws -> Int {
        let listing = Listing(headings, output: self)
        try fill(listing)
        listing.finish()
        return listing.count
    }
}

/// Text in aligned columns.
enum Columns {
    /// The rows as lines, with users' text made printable. It suits labelled values as well as tables.
    static func text(_ rows: [[String]]) -> String {
        let rows = rows.map { $0.map(\.printable) }
        let widths = widths(of: rows)
        return rows.map { line($0, widths) }.joined(separator: "\n")
    }

    static func widths(of rows: [[String]], atLeast least: [Int] = []) -> [Int] {
        rows.reduce(into: least) { widths, row in
            widths += repeatElement(0, count: max(0, row.count - widths.count))
            for (column, cell) in row.enumerated() { widths[column] = max(widths[column], cell.count) }
        }
    }

    static func line(_ cells: [String], _ widths: [Int]) -> String {
        var line = zip(cells, widths).map { $0.padded(to: $1) }.joined(separator: "  ")
        while line.last == " " { line.removeLast() }
        return line
    }
}

extension String {
    func padded(to width: Int) -> String { self + String(repeating: " ", count: max(0, width - count)) }
}
