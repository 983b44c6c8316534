#if Postgres
    import CofferEncoding

    /// One wallet's rows of the tables `coffer_entry` and `coffer_tag`.
    struct PostgresJournal: JournalStore, Erasable {
        private let database: PostgresDatabase
        private let wallet: PostgresQuery.Value
        private let lock: PostgresDatabase.WriteLock

        init(_ database: PostgresDatabase, wallet: WalletID) {
            self.database = database
            self.wallet = .wallet(wallet)
            self.lock = PostgresDatabase.WriteLock(wallet: wallet, purpose: 0x436F_664A)  // "CofJ"
        }

        func last() throws -> JournalRow? { try pooled.last() }

        func rows(after sequence: Int, limit: Int) throws -> [JournalRow] {
            try pooled.rows(after: sequence, limit: limit)
        }

        func newestRows(tagged tags: [JournalTag]) throws -> [JournalRow?] { try pooled.newestRows(tagged: tags) }

        func holds(_ tags: [JournalTag]) throws -> [Bool] { try pooled.holds(tags) }

        func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws -> [TaggedRow] {
            try pooled.tags(from: low, through: high, descending: descending, limit: limit)
        }

        func serverTime() throws -> Int? { try pooled.serverTime() }

        func append(_ makeBatch: (_ last: JournalRow?, _ reader: any JournalReader) throws -> JournalBatch) throws {
            try database.write(holding: lock, first: pooled.findLast) { found, session in
                let last = try found.first.map(Reader.row)
                let batch = try makeBatch(last, Reader(wallet: wallet, run: session.rows))
                try batch.check(following: last)
                return statements(for: batch)
            }
        }

        func erase() throws {
            try database.erase(
                holding: lock,
                [
                    PostgresQuery("DELETE FROM coffer_entry WHERE wallet = $1", wallet),
                    PostgresQuery("DELETE FROM coffer_tag WHERE wallet = $1", wallet),
                ])
        }

        private var pooled: Reader { Reader(wallet: wallet) { try database.rows($0) } }

        private func statements(for batch: JournalBatch) -> [PostgresQuery] {
            let tags = Dictionary(batch.tags.map { ($0.tag, $0.sequence) }) { _, later in later }
            let addRows = PostgresQuery(
                "INSERT INTO coffer_entry (wallet, sequence, data) SELECT $1, * FROM unnest($2, $3)",
                wallet, .integers(batch.rows.map(\.sequence)), .byteStrings(batch.rows.map(\.data)))
            let setTags = PostgresQuery(
                """
                INSERT INTO coffer_tag (wallet, tag, sequence) SELECT $1, * FROM unnest($2, $3)
                ON CONFLICT (wallet, tag) DO UPDATE SET sequence = excluded.sequence
                """, wallet, .byteStrings(tags.map(\.key)), .integers(tags.map(\.value)))
            var statements = (batch.rows.isEmpty ? [] : [addRows]) + (tags.isEmpty ? [] : [setTags])
            if !batch.removedRows.isEmpty {
                statements.append(
                    PostgresQuery(
                        "DELETE FROM coffer_entry WHERE wallet = $1 AND sequence = ANY($2)", wallet,
                        .integers(batch.removedRows)))
            }
            if !batch.removedTags.isEmpty {
                // ANY keeps the planner from scanning all the wallet's tags for each batch.
                statements.append(
                    PostgresQuery(
                        """
                        DELETE FROM coffer_tag
                        WHERE wallet = $1 AND tag = ANY($2) AND (tag, sequence) IN (SELECT * FROM unnest($2, $3))
                        """, wallet, .byteStrings(batch.removedTags.map(\.tag)),
                        .integers(batch.removedTags.map(\.sequence))))
            }
            return statements
        }

        private struct Reader: JournalReader {
            let wallet: PostgresQuery.Value
            let run: (PostgresQuery) throws -> [PostgresRow]

            var findLast: PostgresQuery {
                PostgresQuery(
                    "SELECT sequence, data FROM coffer_entry WHERE wallet = $1 ORDER BY sequence DESC LIMIT 1", wallet)
            }

            func last() throws -> JournalRow? { try run(findLast).first.map(Self.row) }

            func rows(after sequence: Int, limit: Int) throws -> [JournalRow] {
                let query = PostgresQuery(
                    "SELECT sequence, data FROM coffer_entry WHERE wallet = $1 AND sequence > $2 ORDER BY sequence LIMIT $3",
                    wallet, .integer(sequence), .integer(max(limit, 0)))
                return try run(query).map(Self.row)
            }

            func newestRows(tagged tags: [JournalTag]) throws -> [JournalRow?] {
                guard !tags.isEmpty else { return [] }
                // LIMIT keeps the planner from turning the subquery into a join, which could scan all the wallet's
                // tags.
                let query = PostgresQuery(
                    """
                    SELECT found.sequence, (SELECT data FROM coffer_entry WHERE wallet = $1 AND sequence = found.sequence)
                    FROM unnest($2) WITH ORDINALITY AS wanted (tag, place)
                    LEFT JOIN LATERAL (SELECT sequence FROM coffer_tag WHERE wallet = $1 AND tag = wanted.tag LIMIT 1)
                        AS found ON true
                    ORDER BY place
                    """, wallet, .byteStrings(tags))
                return try run(query).exactly(tags.count).map { columns in
                    guard try columns.optionalBytes(0) != nil else { return nil }
                    guard try columns.optionalBytes(1) != nil else {
                        throw CofferError.missingRow(try columns.integer(0))
                    }
                    return try Self.row(columns)
                }
            }

            func holds(_ tags: [JournalTag]) throws -> [Bool] {
                guard !tags.isEmpty else { return [] }
                let query = PostgresQuery(
                    """
                    SELECT (SELECT sequence FROM coffer_tag WHERE wallet = $1 AND tag = wanted.tag)
                    FROM unnest($2) WITH ORDINALITY AS wanted (tag, place) ORDER BY place
                    """, wallet, .byteStrings(tags))
                return try run(query).exactly(tags.count).map { try $0.optionalBytes(0) != nil }
            }

            func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws
                -> [TaggedRow]
            {
                let sql: StaticString =
                    descending
                    ? "SELECT tag, sequence FROM coffer_tag WHERE wallet = $1 AND tag BETWEEN $2 AND $3 ORDER BY tag DESC LIMIT $4"
                    : "SELECT tag, sequence FROM coffer_tag WHERE wallet = $1 AND tag BETWEEN $2 AND $3 ORDER BY tag LIMIT $4"
                let query = PostgresQuery(sql, wallet, .bytes(low), .bytes(high), .integer(max(limit, 0)))
                return try run(query).map { (try $0.bytes(0), try $0.integer(1)) }
            }

            func serverTime() throws -> Int? {
                let query = PostgresQuery("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint")
                return try run(query).first?.integer(0)
            }

            static func row(_ columns: PostgresRow) throws -> JournalRow {
                JournalRow(sequence: try columns.integer(0), data: try columns.bytes(1))
            }
        }
    }
#endif
