import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// One kind of database file: its name, the marks in its header, and its tables.
struct SQLiteSchema: Sendable {
    static let version: Int = 1

    /// `keychain` or `journal`.
    let subject: String
    let applicationID: Int
    let tables: String

    var fileName: String { "\(subject).sqlite" }

    /// Opens a file that must hold this schema.
    func connect(to path: String, patience: Duration) throws -> SQLiteConnection {
        guard try Path.status(of: path) != nil else {
            throw CofferError(
                .damaged, "the wallet's \(subject) \(Path.quoted(path)) is missing",
                hint: "put the file back, or run `coffer restore` into a new wallet")
        }
        let connection = try SQLiteConnection(path: path, name: Path.quoted(path), patience: patience)
        let application = try connection.first("PRAGMA application_id") { $0.integer(0) }
        let version = try connection.first("PRAGMA user_version") { $0.integer(0) } ?? 0
        guard application == applicationID, version >= 1 else {
            throw CofferError.damagedStore("\(connection.name) is not a Coffer \(subject)")
        }
        guard version <= Self.version else { throw CofferError.newerSchema(of: connection.name, version: version) }
        // A log that one large transaction stretched shrinks again.
        try connection.execute("PRAGMA journal_size_limit = \(8 << 20)")
        return connection
    }

    /// Makes the file, or finishes one that was left empty. Callers must take turns.
    func create(at path: String, patience: Duration) throws {
        // SQLite would make the file readable by all; it gives the log and its index the file's own mode. A file that
        // exists is never opened here, since closing it would drop the locks of every connection in this process.
        if try Path.status(of: path) == nil { try AtomicFile.create(path) { _ in } }
        let connection = try SQLiteConnection(path: path, name: Path.quoted(path), patience: patience)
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

    /// Reads the whole file, and looks at who else can.
    func diagnose(in folder: String) throws -> [Finding] {
        let path = Path.join(folder, fileName)
        let exposed = try [path, path + "-wal", path + "-shm"].filter {
            try (Path.status(of: $0)?.permissions ?? 0) & 0o077 != 0
        }
        let connection = try connect(to: path, patience: .seconds(5))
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
