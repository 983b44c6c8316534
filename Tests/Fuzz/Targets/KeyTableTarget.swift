import Coffer
import CofferSystem

@testable import CofferKeyFiles

/// A table of keys has the same rows whether it comes at once or a few bytes at a time.
struct KeyTableTarget: FuzzTarget {
    static let name = "key-table"

    init(folder: String) {}

    func seeds() throws -> [[UInt8]] {
        try Seeds.cases("keys").enumerated().map { index, record in
            let cells = ["text", "password", "ethereumAddress"].map { name in
                let parts = (record[name]?.string ?? "").split(separator: "\"", omittingEmptySubsequences: false)
                return "\"\(parts.joined(separator: "\"\""))\""
            }
            let rows = [["Name", "Private key", "password", "address"], ["# a comment"], ["key\(index)"] + cells]
            let text = rows.map { $0.joined(separator: [",", ";", "\t"][index % 3]) + "\r\n" }.joined()
            return index % 4 == 3 ? text.inUTF16 : Array(text.utf8)
        }
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        let (whole, trickled) = try (rows(of: MemorySource(input)), rows(of: Trickle(input)))
        try require(whole?.map(cells) == trickled?.map(cells), "the rows do not depend on how the bytes arrive")
        for row in whole ?? [] { _ = try withCheapKDFs { try unlessRefused { try row.open(commonPassword: nil) } } }
        return whole != nil
    }

    private func rows(of source: any ByteSource) throws -> [KeyRow]? {
        try unlessRefused {
            let table = try KeyTable(source)
            var rows: [KeyRow] = []
            while let row = try table.next() { rows.append(row) }
            return rows
        }
    }

    private func cells(of row: KeyRow) -> [[UInt8]?] {
        [UInt32(row.line).bigEndianBytes]
            + [row.name, row.key, row.password, row.address].map { $0?.withBytes { Array($0) } }
    }
}
