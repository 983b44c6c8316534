import CofferEncoding

/// A journal in one SQLite file.
struct SQLiteJournal: JournalStore, Erasable {
    static let schema: SQLiteSchema = SQLiteSchema(
        subject: "journal", applicationID: 0x436F_664A,  // "CofJ"
        tables: """
            CREATE TABLE entry (sequence INTEGER PRIMARY KEY, data BLOB NOT NULL);
            CREATE TABLE tag (tag BLOB PRIMARY KEY, sequence INTEGER NOT NULL) WITHOUT ROWID
            """)

    private let database: SQLiteDatabase

    init(_ location: SQLiteDatabase.Location) throws {
        database = try SQLiteDatabase(Self.schema, at: location)
    }

    func last() throws -> JournalRow? {
        try database.read { try Reader(connection: $0).last() }
    }

    func rows(after sequence: Int, limit: Int) throws -> [JournalRow] {
        try database.read { try Reader(connection: $0).rows(after: sequence, limit: limit) }
    }

    func newestRows(tagged tags: [JournalTag]) throws -> [JournalRow?] {
        try database.read { try Reader(connection: $0).newestRows(tagged: tags) }
    }

    func holds(_ tags: [JournalTag]) throws -> [Bool] {
        try database.read { try Reader(connection: $0).holds(tags) }
    }

    func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws -> [TaggedRow] {
        try database.read {
            try Reader(connection: $0).tags(from: low, through: high, descending: descending, limit: limit)
        }
    }

    func append(_ makeBatch: (_ last: JournalRow?, _ reader: any JournalReader) throws -> JournalBatch) throws {
        try database.write { connection in
            let reader = Reader(connection: connection)
            let last = try reader.last()
            let batch = try makeBatch(last, reader)
            try batch.check(following: last)
            for row in batch.rows {
                try connection.run(
                    "INSERT INTO entry (sequence, data) VALUES (?, ?)", .integer(row.sequence), .blob(row.data))
            }
            for (tag, sequence) in batch.tags {
                try connection.run(
                    """
                    INSERT INTO tag (tag, sequence) VALUES (?, ?)
                    ON CONFLICT (tag) DO UPDATE SET sequence = excluded.sequence
                    """, .blob(tag), .integer(sequence))
            }
            for sequence in batch.removedRows {
                try connection.run("DELETE FROM entry WHERE sequence = ?", .integer(sequence))
            }
            for (tag, sequence) in batch.removedTags {
                try connection.run("DELETE FROM tag WHERE tag = ? AND sequence = ?", .blob(tag), .integer(sequence))
            }
        }
    }

    /// Rebuilding takes as long as copying what is left. A larger file keeps its free pages for later entries.
    func compact() throws {
        let sizes = try database.read {
            try $0.first(
                """
                SELECT page_size * (page_count - freelist_count), freelist_count
                FROM pragma_page_size, pragma_page_count, pragma_freelist_count
                """
            ) { (bytesInUse: $0.integer(0), freePages: $0.integer(1)) }
        }
        if let sizes, sizes.freePages > 0, sizes.bytesInUse <= 128 << 20 { try database.scrub() }
    }

    func erase() throws {
        try database.write { try $0.execute("DELETE FROM entry; DELETE FROM tag") }
        try database.scrub()
    }

    private struct Reader: JournalReader {
        let connection: SQLiteConnection

        func last() throws -> JournalRow? {
            try connection.first("SELECT sequence, data FROM entry ORDER BY sequence DESC LIMIT 1", read: Self.row)
        }

        func rows(after sequence: Int, limit: Int) throws -> [JournalRow] {
            try connection.all(
                "SELECT sequence, data FROM entry WHERE sequence > ? ORDER BY sequence LIMIT ?",
                .integer(sequence), .integer(max(limit, 0)), read: Self.row)
        }

        func newestRows(tagged tags: [JournalTag]) throws -> [JournalRow?] {
            try connection.snapshot(of: tags) { tag in
                try connection.first(
                    "SELECT tag.sequence, data FROM tag LEFT JOIN entry USING (sequence) WHERE tag.tag = ?", .blob(tag)
                ) { columns in
                    guard !columns.isNull(1) else { throw CofferError.missingRow(columns.integer(0)) }
                    return Self.row(columns)
                }
            }
        }

        func holds(_ tags: [JournalTag]) throws -> [Bool] {
            try connection.snapshot(of: tags) { tag in
                try connection.first("SELECT 1 FROM tag WHERE tag = ?", .blob(tag)) { _ in true } ?? false
            }
        }

        func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws -> [TaggedRow] {
            let query: StaticString =
                descending
                ? "SELECT tag, sequence FROM tag WHERE tag BETWEEN ? AND ? ORDER BY tag DESC LIMIT ?"
                : "SELECT tag, sequence FROM tag WHERE tag BETWEEN ? AND ? ORDER BY tag LIMIT ?"
            return try connection.all(query, .blob(low), .blob(high), .integer(max(limit, 0))) {
                ($0.blob(0), $0.integer(1))
            }
        }

        private static func row(_ columns: SQLiteConnection.Row) -> JournalRow {
            JournalRow(sequence: columns.integer(0), data: columns.blob(1))
        }
    }
}
