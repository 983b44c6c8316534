internal import CSQLite
import CofferEncoding
import CofferSystem

/// One connection to a SQLite database, for one thread at a time. This is the only file that calls the library.
final class SQLiteConnection {
    enum Value {
        case integer(Int)
        case text(String)
        case blob([UInt8])
    }

    /// The columns of a result row. It is valid only inside the closure that is given it.
    struct Row {
        fileprivate let statement: OpaquePointer

        func integer(_ column: Int32) -> Int { Int(sqlite3_column_int64(statement, column)) }
        func text(_ column: Int32) -> String { String(decoding: bytes(column), as: UTF8.self) }
        func blob(_ column: Int32) -> [UInt8] { Array(bytes(column)) }
        func isNull(_ column: Int32) -> Bool { sqlite3_column_type(statement, column) == SQLITE_NULL }

        private func bytes(_ column: Int32) -> UnsafeRawBufferPointer {
            let start = sqlite3_column_blob(statement, column)
            return UnsafeRawBufferPointer(start: start, count: Int(sqlite3_column_bytes(statement, column)))
        }
    }

    private static let maxCachedBytes: Int = 8192

    static var libraryVersion: String { String(cString: sqlite3_libversion()) }

    /// The database's name in error messages.
    let name: String
    /// How long a statement waits for a lock that another connection holds.
    var timeout: Duration
    /// The length of the write-ahead log after this connection's last commit.
    private(set) var logPages: Int = 0
    private let handle: OpaquePointer?
    private var statements: [UnsafePointer<UInt8>: OpaquePointer] = [:]
    private var busyDeadline: Deadline?
    /// This can be cached, because no other connection can take the database out of WAL mode while this one is open.
    private lazy var isInWALMode: Bool = (try? first("PRAGMA journal_mode") { $0.text(0) }) == "wal"
    private var cacheStamp: [UInt8] = []
    private var cache: [ItemName: [UInt8]?] = [:]
    private var needsTransaction: Bool = false

    /// Opens a file that exists or, with no path, a database in memory.
    init(path: String?, name: String, timeout: Duration) throws {
        // The `./` keeps SQLite from reading a relative path as a `file:` URI.
        let location = path.map { $0.hasPrefix("/") ? $0 : "./" + $0 } ?? ":memory:"
        var handle: OpaquePointer?
        let status = sqlite3_open_v2(location, &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nil)
        self.handle = handle
        self.name = name
        self.timeout = timeout
        try check(status)
        // Triggers and views are off, so that someone who can write to the file cannot run code through its schema.
        for option in [SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW] {
            try check(coffer_sqlite_set_option(handle, option, 0))
        }
        installCallbacks()
        try execute("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")
    }

    deinit {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(handle)
    }

    /// Runs statements that take no parameters, without caching them.
    func execute(_ script: String) throws {
        try checkTransaction()
        try check(sqlite3_exec(handle, script, nil, nil, nil))
    }

    func run(_ sql: StaticString, _ values: Value...) throws {
        try withStatement(sql, values) { _ = try step($0) }
    }

    func first<Result>(_ sql: StaticString, _ values: Value..., read: (Row) throws -> Result) throws -> Result? {
        try withStatement(sql, values) { try step($0) ? read(Row(statement: $0)) : nil }
    }

    func all<Result>(_ sql: StaticString, _ values: Value..., read: (Row) throws -> Result) throws -> [Result] {
        try withStatement(sql, values) { statement in
            var results: [Result] = []
            while try step(statement) { results.append(try read(Row(statement: statement))) }
            return results
        }
    }

    /// Runs `body` in the transaction that was just begun, and commits it unless `body` throws.
    func committing<Result>(_ body: () throws -> Result) throws -> Result {
        needsTransaction = true
        defer {
            needsTransaction = false
            if isInTransaction { try? run("ROLLBACK") }
        }
        let result = try body()
        try run("COMMIT")
        return result
    }

    /// Looks up each key in one snapshot of the database.
    func snapshot<Key, Result>(of keys: [Key], _ find: (Key) throws -> Result) throws -> [Result] {
        guard keys.count > 1, !isInTransaction else { return try keys.map(find) }
        try run("BEGIN")
        return try committing { try keys.map(find) }
    }

    /// The header of the write-ahead log's index, which every commit of any process changes; nil if there is no log.
    ///
    /// SQLite validates its page cache by the same header, but takes and releases a file lock each time, which this
    /// avoids.
    var commitStamp: [UInt8]? {
        var header = coffer_sqlite_log_header()
        guard isInWALMode, coffer_sqlite_read_log_header(handle, &header) == 1 else { return nil }
        return withUnsafeBytes(of: header) { Array($0) }
    }

    /// Returns the item from the cache, and calls `find` only if it is not there or some process has committed since.
    func cached(_ name: ItemName, _ find: (ItemName) throws -> [UInt8]?) throws -> [UInt8]? {
        // The stamp is read before the item, so cached data are never older than the stamp that they are cached under.
        guard let stamp = commitStamp else { return try find(name) }
        if !stamp.hasSameBytes(as: cacheStamp) || cache.count == 64 { (cacheStamp, cache) = (stamp, [:]) }
        if let data = cache[name] { return data }
        let data = try find(name)
        if data?.count ?? 0 <= Self.maxCachedBytes { cache[name] = .some(data) }
        return data
    }

    /// Copies the log into the database, and waits for the log's readers to finish. Returns false if some did not in
    /// time.
    func checkpoint(truncating: Bool) throws -> Bool {
        let mode = truncating ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART
        let status = sqlite3_wal_checkpoint_v2(handle, nil, mode, nil, nil)
        if status == SQLITE_BUSY { return false }
        try check(status)
        logPages = 0
        return true
    }

    /// Whether the file was deleted, renamed or replaced since it was opened.
    var hasMoved: Bool {
        var moved: Int32 = 0
        return sqlite3_file_control(handle, nil, SQLITE_FCNTL_HAS_MOVED, &moved) == SQLITE_OK && moved != 0
    }

    private var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

    /// Throws if SQLite has rolled the transaction back by itself, as it does after some errors, even of a read. If a
    /// caller caught such an error and went on, each later statement would be committed alone and without the lock.
    private func checkTransaction() throws {
        guard needsTransaction, !isInTransaction else { return }
        throw CofferError(.failed, "cannot use \(name): an error undid the transaction", hint: Self.deviceHint)
    }

    private func installCallbacks() {
        let context = Unmanaged.passUnretained(self).toOpaque()
        sqlite3_busy_handler(
            handle,
            { context, tries in
                guard let context else { return 0 }
                let connection = Unmanaged<SQLiteConnection>.fromOpaque(context).takeUnretainedValue()
                if tries == 0 { connection.busyDeadline = Deadline(after: connection.timeout) }
                return connection.busyDeadline?.pause() == true ? 1 : 0
            }, context)
        // Installing this hook turns off SQLite's automatic checkpoints. `SQLiteDatabase.write` runs them instead.
        sqlite3_wal_hook(
            handle,
            { context, _, _, pages in
                guard let context else { return SQLITE_OK }
                Unmanaged<SQLiteConnection>.fromOpaque(context).takeUnretainedValue().logPages = Int(pages)
                return SQLITE_OK
            }, context)
    }

    private func withStatement<Result>(_ sql: StaticString, _ values: [Value], _ body: (OpaquePointer) throws -> Result)
        throws -> Result
    {
        try checkTransaction()
        let statement = try statements[sql.utf8Start] ?? prepare(sql)
        defer { sqlite3_reset(statement) }
        var index: Int32 = 0
        for value in values {
            index += 1
            switch value {
            case .integer(let number): try check(sqlite3_bind_int64(statement, index, Int64(number)))
            case .blob(let bytes): try check(coffer_sqlite_bind_blob(statement, index, bytes, bytes.count))
            case .text(var text):
                try check(text.withUTF8 { coffer_sqlite_bind_text(statement, index, $0.baseAddress, $0.count) })
            }
        }
        let result = try body(statement)
        // A writing statement that has returned a row, such as `PRAGMA journal_mode`, commits only when it is reset, so
        // the reset can fail.
        try check(sqlite3_reset(statement))
        return result
    }

    private func prepare(_ sql: StaticString) throws -> OpaquePointer {
        var statement: OpaquePointer?
        let status = sqlite3_prepare_v3(handle, "\(sql)", -1, UInt32(SQLITE_PREPARE_PERSISTENT), &statement, nil)
        guard let statement else { throw failure(status) }
        statements[sql.utf8Start] = statement
        return statement
    }

    private func step(_ statement: OpaquePointer) throws -> Bool {
        let status = sqlite3_step(statement)
        guard status == SQLITE_ROW || status == SQLITE_DONE else { throw failure(status) }
        return status == SQLITE_ROW
    }

    private func check(_ status: Int32) throws {
        guard status == SQLITE_OK else { throw failure(status) }
    }

    private static let deviceHint: String = "check the free space, the device and the system's log, then try again"

    private func failure(_ status: Int32) -> CofferError {
        let reason = String(cString: sqlite3_errmsg(handle)).printable
        let hint: String
        switch status & 0xFF {
        // The statements are fixed, so a compile error or a broken constraint means that the schema was changed.
        case SQLITE_CORRUPT, SQLITE_NOTADB, SQLITE_ERROR, SQLITE_CONSTRAINT, SQLITE_MISMATCH:
            return .damagedStore("\(name) is damaged: \(reason)")
        case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL: return .busy(name)
        case SQLITE_FULL: hint = "free some space, then run the command again"
        case SQLITE_CANTOPEN, SQLITE_READONLY, SQLITE_PERM:
            hint = "check that this user can write to the file and its folder, and the limit on open files"
        default: hint = Self.deviceHint
        }
        return CofferError(.failed, "cannot use \(name): \(reason)", hint: hint)
    }
}
