#if Postgres
    /// One wallet's rows of the table `coffer_item`.
    struct PostgresKeychain: Keychain, Erasable {
        private let database: PostgresDatabase
        private let wallet: PostgresQuery.Value
        private let lock: PostgresDatabase.WriteLock

        init(_ database: PostgresDatabase, wallet: WalletID) {
            self.database = database
            self.wallet = .wallet(wallet)
            self.lock = PostgresDatabase.WriteLock(wallet: wallet, purpose: 0x436F_664B)  // "CofK"
        }

        func read(_ names: [ItemName]) throws -> [[UInt8]?] {
            try database.rows(lookUp(names)).exactly(names.count).map { try $0.optionalBytes(0) }
        }

        /// The id of the transaction that wrote the row, and the start of its data. The id alone would not do, since a
        /// standby that is promoted gives out again the ids of the transactions that it never received.
        func stamp(of name: ItemName) throws -> [UInt8]? {
            let query = PostgresQuery(
                """
                SELECT (SELECT xidsend(xmin) || substring(data FOR 128) FROM coffer_item
                    WHERE wallet = $1 AND service = $2 AND account = $3)
                """, wallet, .text(name.service), .text(name.account))
            return try database.rows(query).single().optionalBytes(0)
        }

        func list(service: String, after account: String, limit: Int) throws -> [Item] {
            let query = PostgresQuery(
                """
                SELECT account, label, data FROM coffer_item WHERE wallet = $1 AND service = $2 AND account > $3
                ORDER BY account LIMIT $4
                """, wallet, .text(service), .text(account), .integer(max(limit, 0)))
            return try database.rows(query).map { row in
                let name = ItemName(service: service, account: try row.text(0))
                return Item(name: name, label: try row.text(1), data: try row.bytes(2))
            }.checkedAscending(after: account)
        }

        func count(service: String) throws -> Int {
            try database.rows(
                PostgresQuery(
                    "SELECT count(*) FROM coffer_item WHERE wallet = $1 AND service = $2", wallet, .text(service))
            ).single().integer(0)
        }

        func write(_ changes: [ItemChange], expecting expectations: [Expectation]) throws -> Bool {
            let statements = statements(for: changes)
            return try database.write(holding: lock, first: lookUp(expectations.map(\.name))) { found, _ in
                try found.map { try $0.optionalBytes(0) } == expectations.map(\.data) ? statements : nil
            }
        }

        /// Frees the space of old rows for reuse. Copies in the server's log, standbys and backups remain, since a
        /// client cannot erase them.
        func scrub() throws {
            _ = try database.rows(
                PostgresQuery("VACUUM (SKIP_LOCKED, TRUNCATE false) coffer_item"),
                timeout: PostgresDatabase.longTimeout)
        }

        func erase() throws {
            try database.erase(holding: lock, [PostgresQuery("DELETE FROM coffer_item WHERE wallet = $1", wallet)])
        }

        private func lookUp(_ names: [ItemName]) -> PostgresQuery {
            // Most requests read a single item, which the server finds much faster with a query that has no arrays.
            if names.count == 1 {
                return PostgresQuery(
                    "SELECT (SELECT data FROM coffer_item WHERE wallet = $1 AND service = $2 AND account = $3)", wallet,
                    .text(names[0].service), .text(names[0].account))
            }
            return PostgresQuery(
                """
                SELECT (SELECT data FROM coffer_item WHERE wallet = $1 AND service = name.service AND account = name.account)
                FROM unnest($2, $3) WITH ORDINALITY AS name (service, account, place) ORDER BY place
                """, wallet, .texts(names.map(\.service)), .texts(names.map(\.account)))
        }

        /// One statement cannot change a row twice, so only the last change of each item is sent.
        private func statements(for changes: [ItemChange]) -> [PostgresQuery] {
            var seen: Set<ItemName> = []
            var removed: [ItemName] = []
            var items: [Item] = []
            for change in changes.reversed() where seen.insert(change.name).inserted {
                switch change {
                case .put(let item): items.append(item)
                case .remove(let name): removed.append(name)
                }
            }
            // Rows are found one by one, since a join that was planned on an empty table would scan the whole wallet.
            let remove = PostgresQuery(
                """
                DELETE FROM coffer_item WHERE ctid = ANY (ARRAY(
                    SELECT (SELECT ctid FROM coffer_item
                        WHERE wallet = $1 AND service = name.service AND account = name.account)
                    FROM unnest($2, $3) AS name (service, account)))
                """, wallet, .texts(removed.map(\.service)), .texts(removed.map(\.account)))
            let put = PostgresQuery(
                """
                INSERT INTO coffer_item (wallet, service, account, label, data) SELECT $1, * FROM unnest($2, $3, $4, $5)
                ON CONFLICT (wallet, service, account) DO UPDATE SET label = excluded.label, data = excluded.data
                """, wallet, .texts(items.map(\.name.service)), .texts(items.map(\.name.account)),
                .texts(items.map(\.label)), .byteStrings(items.map(\.data)))
            return (removed.isEmpty ? [] : [remove]) + (items.isEmpty ? [] : [put])
        }
    }
#endif
