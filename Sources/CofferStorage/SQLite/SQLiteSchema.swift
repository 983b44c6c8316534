import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// One kind of database file: its name, the application id and version in its header, and its tables.
struct SQLiteSchema: Sendable {
    static let version: Int = 1

    /// `keychain` or `journal`.
    let subject: String
    let applicationID: Int
    let tables: String

    var fileName: String { "\(subject).sqlite" }

    /// Opens a file that must hold this schema.
    func connect(to path: String, timeout: Duration) throws -> SQLiteConnection {
        guard try Path.status(of: path) != nil else {
            throw CofferError(
                .damaged, "the wallet's \(subject) \(Path.quoted(path)) is missing",
                advice: "put the file back, or \(.restore) into a new wallet")
        }
        let connection = try SQLiteConnection(path: path, name: Path.quoted(path), timeout: timeout)
        let application = try connection.first("PRAGMA application_id") { $0.integer(0) }
        let version = try connection.first("PRAGMA user_version") { $0.integer(0) } ?? 0
        guard application == applicationID, version >= 1 else {
            throw CofferError.damagedStore("\(connection.name) is not a Coffer \(subject)")
        }
        guard version <= Self.version else { throw CofferError.newerSchema(of: connection.name, version: version) }
        // This lets the log shrink again after a large transaction.
        try connection.execute("PRAGMA journal_size_limit = \(8 << 20)")
        return connection
    }

    /// Makes the file, or finishes one that a crash left empty. The caller must hold the database's file lock.
    func create(at path: String, timeout: Duration) throws {
        // Make the file here, because SQLite would make it readable by everyone. The log and its index inherit its
        // mode. An existing file is never opened here, since closing it would drop the locks of every connection in
        // this process.
        if try Path.status(of: path) == nil { try AtomicFile.create(path) { _ in } }
        let connection = try SQLiteConnection(path: path, name: Path.quoted(path), timeout: timeout)
        let isBlank = try connection.first(
            """
            SELECT (SELECT count(*) FROM sqlite_master) = 0 AND application_id = 0 AND user_version = 0
            FROM pragma_application_id, pragma_user_version
            """
        ) { $0.integer(0) == 1 }
        guard isBlank == true else { return }
        try systemCall("set the mode of \(connection.name)") { chmod(path, 0o600) }
        guard try connection.first("PRAGMA journal_mode = WAL", read: { $0.text(0) }) == "wal" else {
            throw CofferError(
                .failed, "cannot keep a write-ahead log for \(connection.name)",
                hint: "put the wallet on a local file system")
        }
        try install(on: connection)
    }

    /// Checks the whole file for corruption, and warns if other users have access to it.
    func diagnose(in folder: String) throws -> [Finding] {
        let path = Path.join(folder, fileName)
        let exposed = try [path, path + "-wal", path + "-shm"].filter {
            try (Path.status(of: $0)?.permissions ?? 0) & 0o077 != 0
        }
        let connection = try connect(to: path, timeout: .seconds(5))
        let verdict = try connection.first("PRAGMA quick_check(1)") { $0.text(0) } ?? ""
        guard verdict == "ok" else {
            throw CofferError.damagedStore("\(connection.name) is damaged: \(verdict.printable)")
        }
        guard exposed.isEmpty else {
            return exposed.map {
                Finding(.warning, "\(Path.quoted($0)) is open to other users", hint: "run chmod 600 on it")
            }
        }
        return [Finding(.fine, "\(connection.name) is sound, and its owner's alone")]
    }

    func install(on connection: SQLiteConnection) throws {
        try connection.run("BEGIN IMMEDIATE")
        try connection.committing {
            try connection.execute(
                "\(tables); PRAGMA application_id = \(applicationID); PRAGMA user_version = \(Self.version)")
        }
    }
}
