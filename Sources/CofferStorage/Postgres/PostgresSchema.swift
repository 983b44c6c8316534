#if Postgres
    import CofferEncoding

    extension PostgresDatabase {
        private static let schemaVersion: Int = 1

        /// Opens a wallet's storage. The tables are found through the role's `search_path`, and are made if they are
        /// missing and `create` is set.
        func open(wallet: WalletID, create: Bool) throws -> Storage {
            if try !hasTables() {
                guard create else {
                    throw CofferError(
                        .damaged, "\(server.uri) has none of Coffer's tables that this role can see",
                        hint: "check the database's name, and the role's search_path and USAGE on that schema")
                }
                try makeTables()
            }
            try checkVersion()
            return Storage(
                keychain: PostgresKeychain(self, wallet: wallet), journal: PostgresJournal(self, wallet: wallet),
                warnings: try unsafeSettings())
        }

        func hasTables() throws -> Bool { try !rows(Self.findTables).isEmpty }

        func checkVersion() throws {
            let version = try rows(PostgresQuery("SELECT version::bigint FROM coffer_schema")).single().integer(0)
            guard version >= 1 else { throw PostgresRow.unexpected }
            guard version <= Self.schemaVersion else {
                throw CofferError.newerSchema(of: server.uri.description, version: version)
            }
        }

        private static var findTables: PostgresQuery {
            PostgresQuery("SELECT FROM pg_class WHERE relname = 'coffer_schema' AND pg_table_is_visible(oid)")
        }

        /// Names use the "C" collation, because it sorts by bytes on every server and does not change with an upgrade.
        private func makeTables() throws {
            let statements = [
                PostgresQuery("CREATE TABLE coffer_schema (version integer PRIMARY KEY)"),
                PostgresQuery("INSERT INTO coffer_schema VALUES ($1)", .integer(Self.schemaVersion)),
                PostgresQuery(
                    """
                    CREATE TABLE coffer_item (
                        wallet uuid, service text COLLATE "C", account text COLLATE "C",
                        label text NOT NULL, data bytea NOT NULL, PRIMARY KEY (wallet, service, account))
                    """),
                PostgresQuery(
                    """
                    CREATE TABLE coffer_entry (
                        wallet uuid, sequence bigint, data bytea NOT NULL, PRIMARY KEY (wallet, sequence))
                    """),
                PostgresQuery(
                    "CREATE TABLE coffer_tag (wallet uuid, tag bytea, sequence bigint NOT NULL, PRIMARY KEY (wallet, tag))"
                ),
            ]
            let lock = WriteLock(wallet: nil, purpose: 0x436F_6653)  // "CofS"
            try write(holding: lock, first: Self.findTables) { found, _ in found.isEmpty ? statements : nil }
        }
    }
#endif
