import CofferEncoding
import CofferSecrets
import CofferSystem

/// A table of keys as a spreadsheet saves it. It is read row by row, so a table of any length fits in secret memory.
package final class KeyTable {
    private enum Column: CaseIterable {
        case name, key, password, address

        /// The headings that name the column, in lower case and without spaces or punctuation.
        var headings: [String] {
            switch self {
            case .name: ["name", "keyname"]
            case .key: ["key", "privatekey"]
            case .password: ["password", "passphrase"]
            case .address: ["address"]
            }
        }

        /// The headings that name the key's column in a table that has none of its usual ones.
        static let otherKeyHeadings: [String] = [
            "privkey", "secretkey", "wif", "privatekeywif", "privatekeyhex", "mnemonic", "seedphrase",
        ]

        init?(heading: UnsafeRawBufferPointer) {
            guard let found = Self.allCases.first(where: { Self.heading(heading, isAmong: $0.headings) }) else {
                return nil
            }
            self = found
        }

        static func heading(_ text: UnsafeRawBufferPointer, isAmong headings: [String]) -> Bool {
            headings.contains { text.lazy.filter(\.isAlphanumeric).map { $0 | 0x20 }.elementsEqual($0.utf8) }
        }
    }

    private static let rowLimit: Int = 64 << 10
    /// The most lines that are searched for the header.
    private static let titleLimit: Int = 1000

    private let stream: SecretStream
    private let buffer: UnsafeMutableRawBufferPointer
    private var line: Int = 0
    private var delimiter: UInt8 = 0
    private var columns: [Column: Int] = [:]
    private var width: Int = 0

    /// Reads as far as the header: the first line with a key column, parted by commas, semicolons or tabs.
    package init(_ source: any ByteSource) throws {
        stream = try SecretStream(source)
        buffer = try SecretMemory.allocate(atLeast: Self.rowLimit)
        try scrubbing(.deep) {
            var count = 0
            while line < Self.titleLimit, try readLine(after: &count) {
                let text = UnsafeRawBufferPointer(buffer).part(..<count)
                guard line > 1 || !text.begins(with: "PK\u{3}\u{4}") && !text.starts(with: [0xD0, 0xCF, 0x11]) else {
                    throw CofferError(.badInput, "the file is a workbook or an archive", hint: "save the sheet as CSV")
                }
                if try takeHeader(text) { return }
                count = 0
            }
            throw CofferError(
                .badInput, "the table has no header with a key column",
                hint: "put a line such as name,key above the rows, parted by commas, semicolons or tabs")
        }
    }

    deinit {
        SecretMemory.release(buffer)
    }

    /// The next row of data, or nil at the end. Empty rows, comments and repeated headers are skipped. After an error
    /// the caller must stop, since the next row's start is unknown.
    package func next() throws -> KeyRow? {
        try scrubbing {
            while case let first = line + 1, let cells = try readRow() {
                // What was taken for a header without names may have been a title, such as "Private key".
                if columns[.name] == nil, try takeHeader(cells.row) { continue }
                let filled = (0..<cells.count).filter { !cells[$0].trimmed.isEmpty }
                let key = cells[columns[.key] ?? 0]
                let isComment = key.isEmpty && cells[0].begins(with: "#") || filled == [0] && cells[0].isCodeFence
                let isHeading =
                    key.count < 20 && Column.heading(key, isAmong: Column.key.headings + Column.otherKeyHeadings)
                if filled.isEmpty || isComment || isHeading { continue }
                return KeyRow(
                    line: first, hasExtraCells: filled.contains { $0 >= width },
                    name: try columns[.name].map(cells.text), key: try cells.text(at: columns[.key] ?? 0),
                    password: try columns[.password].map(cells.value), address: try columns[.address].map(cells.text))
            }
            return nil
        }
    }

    private func takeHeader(_ text: UnsafeRawBufferPointer) throws -> Bool {
        for delimiter in ",;\t".utf8 {
            guard let cells = Cells(text, delimiter: delimiter) else { continue }
            var found = (0..<cells.count).map { Column(heading: cells[$0]) }
            if !found.contains(.key) {
                found = found.indices.map {
                    Column.heading(cells[$0], isAmong: Column.otherKeyHeadings) ? .key : found[$0]
                }
            }
            guard found.contains(.key) else { continue }
            columns = [:]
            for case (let index, let column?) in found.enumerated() {
                guard let other = columns.updateValue(index, forKey: column) else { continue }
                throw CofferError(
                    .badInput, "line \(line): columns \(other + 1) and \(index + 1) could each be the \(column)",
                    hint: "give one of them another heading")
            }
            (self.delimiter, width) = (delimiter, cells.count)
            return true
        }
        return false
    }

    private func readRow() throws -> Cells? {
        let first = line + 1
        var count = 0
        while try readLine(after: &count, ofRowAt: first) {
            let row = UnsafeRawBufferPointer(buffer).part(..<count)
            // Only a line with a quotation mark can end a quoted cell. Skipping the others keeps a long cell from being
            // parsed again for each of its lines.
            guard line == first || row.dropLast().reversed().lazy.prefix(while: { $0 != .lineFeed }).contains(.quote)
            else { continue }
            if let cells = Cells(row, delimiter: delimiter) { return cells }
        }
        guard count > 0 else { return nil }
        throw CofferError(.badInput, "line \(first): a quotation mark is never closed", hint: "close it, or remove it")
    }

    private func readLine(after count: inout Int, ofRowAt first: Int? = nil) throws -> Bool {
        line += 1
        return try locating("line \(first ?? line)") { try stream.readLine(into: buffer, count: &count) }
    }
}
