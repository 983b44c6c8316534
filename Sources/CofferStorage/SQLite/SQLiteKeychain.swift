/// Items in one SQLite file.
struct SQLiteKeychain: Keychain, Erasable {
    /// The names are indexed apart from the data, so that counting items or adding many touches few pages.
    static let schema: SQLiteSchema = SQLiteSchema(
        subject: "keychain", applicationID: 0x436F_664B,  // "CofK"
        tables: """
            CREATE TABLE item (
                service TEXT NOT NULL,
                account TEXT NOT NULL,
                label TEXT NOT NULL,
                data BLOB NOT NULL,
                UNIQUE (service, account)
            )
            """)

    private let database: SQLiteDatabase

    init(_ location: SQLiteDatabase.Location) throws {
        database = try SQLiteDatabase(Self.schema, at: location)
    }

    func read(_ names: [ItemName]) throws -> [[UInt8]?] {
        try database.read { connection in
            names.count == 1
                ? [try connection.cached(names[0], connection.data)]
                : try connection.snapshot(of: names, connection.data)
        }
    }

    /// All items share one stamp, which every commit changes.
    func stamp(of name: ItemName) throws -> [UInt8]? {
        try database.read { $0.commitStamp }
    }

    func list(service: String, after account: String, limit: Int) throws -> [Item] {
        try database.read { connection in
            try connection.all(
                "SELECT account, label, data FROM item WHERE service = ? AND account > ? ORDER BY account LIMIT ?",
                .text(service), .text(account), .integer(max(limit, 0))
            ) { Item(name: ItemName(service: service, account: $0.text(0)), label: $0.text(1), data: $0.blob(2)) }
        }.checkedAscending(after: account)
    }

    func count(service: String) throws -> Int {
        try database.read { connection in
            try connection.first("SELECT count(*) FROM item WHERE service = ?", .text(service)) { $0.integer(0) } ?? 0
        }
    }

    func write(_ changes: [ItemChange], expecting expectations: [Expectation]) throws -> Bool {
        // The changes are made in the index's order, so that each of its pages is written once. The sort is stable, so
        // an item's last change wins.
        let ordered = changes.sorted { ($0.name.service, $0.name.account) < ($1.name.service, $1.name.account) }
        return try database.write { connection in
            guard try expectations.allSatisfy({ try connection.data(of: $0.name) == $0.data }) else { return false }
            for change in ordered { try connection.apply(change) }
            return true
        }
    }

    func scrub() throws {
        try database.scrub()
    }

    func erase() throws {
        try database.write { try $0.run("DELETE FROM item") }
        try database.scrub()
    }
}

extension SQLiteConnection {
    fileprivate func data(of name: ItemName) throws -> [UInt8]? {
        try first("SELECT data FROM item WHERE service = ? AND account = ?", .text(name.service), .text(name.account)) {
            $0.blob(0)
        }
    }

    fileprivate func apply(_ change: ItemChange) throws {
        switch change {
        case .put(let item):
            try run(
                """
                INSERT INTO item (service, account, label, data) VALUES (?, ?, ?, ?)
                ON CONFLICT (service, account) DO UPDATE SET label = excluded.label, data = excluded.data
                """, .text(item.name.service), .text(item.name.account), .text(item.label), .blob(item.data))
        case .remove(let name):
            try run("DELETE FROM item WHERE service = ? AND account = ?", .text(name.service), .text(name.account))
        }
    }
}
