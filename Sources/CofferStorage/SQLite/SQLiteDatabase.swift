import CofferEncoding
import CofferSystem

/// A SQLite database in WAL mode, which threads and processes share. Several can read at once, and one at a time can
/// write.
final class SQLiteDatabase: Sendable {
    enum Location: Sendable {
        case memory
        case folder(String, create: Bool)
    }

    private static let readerCount: Int = min(2 * Parallel.cores + 2, 16)
    /// The log is emptied each time it has grown by this many pages (4 MiB).
    private static let checkpointPages: Int = 1000

    private let readers: Pool<SQLiteConnection>
    private let writer: Pool<SQLiteConnection>
    private let threadLock: FairLock = FairLock()
    /// The database's file, or nil if it is in memory.
    private let path: String?
    private let timeout: Duration

    init(_ schema: SQLiteSchema, at location: Location, timeout: Duration = .seconds(60)) throws {
        self.timeout = timeout
        guard case .folder(let folder, let create) = location else {
            let connect: @Sendable () throws -> SQLiteConnection = {
                let connection = try SQLiteConnection(path: nil, name: "the database in memory", timeout: timeout)
                try connection.execute("PRAGMA temp_store = MEMORY")
                try schema.install(on: connection)
                return connection
            }
            writer = Pool(capacity: 1, first: try connect(), connect: connect)
            readers = writer
            path = nil
            return
        }
        // The path is made absolute because more connections are opened later, when the working directory may have
        // changed.
        let path = Path.join(try Path.absolute(folder), schema.fileName)
        if create {
            try Path.makeFolder(folder)
            try Self.withFileLock(for: path, by: Deadline(after: timeout)) {
                try schema.create(at: path, timeout: timeout)
            }
        }
        let connect: @Sendable () throws -> SQLiteConnection = { try schema.connect(to: path, timeout: timeout) }
        readers = Pool(capacity: Self.readerCount, first: try connect(), connect: connect)
        writer = Pool(capacity: 1, connect: connect)
        self.path = path
    }

    /// Runs `body` on a connection that sees every commit so far. Unless the database is in memory, this does not wait
    /// for a writer.
    func read<Value>(_ body: (SQLiteConnection) throws -> Value) throws -> Value {
        try readers.withConnection(body)
    }

    /// Runs `body` as the only writer, in a transaction that is durable when this returns.
    func write<Value>(_ body: (SQLiteConnection) throws -> Value) throws -> Value {
        try withWriter { connection, deadline in
            try Self.withFileLock(for: path, by: deadline) { try connection.run("BEGIN IMMEDIATE") }
            let pagesBefore = connection.logPages
            let value = try connection.committing { try body(connection) }
            #if canImport(Darwin)
                // Apple's SQLite turns `fullfsync` into a barrier, which orders writes but leaves them in the drive's
                // cache. SQLite holds no lock on its log, so opening and closing that file is safe.
                if let path { try File(path: path + "-wal").sync() }
            #endif
            if connection.logPages / Self.checkpointPages > pagesBefore / Self.checkpointPages {
                // SQLite's automatic checkpoints do not wait for readers, so overlapping reads would let the log grow
                // without end. This one waits briefly. Its failure is ignored, since the commit is already durable.
                connection.timeout = .milliseconds(250)
                _ = try? Self.withFileLock(for: path, by: Deadline(after: connection.timeout)) {
                    try connection.checkpoint(truncating: false)
                }
            }
            return value
        }
    }

    /// Erases every trace of deleted rows from the file and its log.
    func scrub() throws {
        guard path != nil else { return }
        try withWriter { connection, deadline in
            try Self.withFileLock(for: path, by: deadline) {
                // `secure_delete` clears a row where it lies, but not the copies left when pages were rebalanced.
                try connection.execute("VACUUM")
                let deadline = Deadline(after: timeout)
                while try !connection.checkpoint(truncating: true) {
                    guard deadline.pause() else { throw CofferError.busy(connection.name) }
                }
            }
        }
    }

    private func withWriter<Value>(_ body: (SQLiteConnection, Deadline) throws -> Value) throws -> Value {
        let deadline = Deadline(after: timeout)
        return try threadLock.withLock {
            try writer.withConnection { connection in
                guard !connection.hasMoved else {
                    throw CofferError(
                        .damaged, "\(connection.name) was moved or deleted while it was open",
                        hint: "put the wallet's folder back, then start again")
                }
                connection.timeout = deadline.remaining
                return try body(connection, deadline)
            }
        }
    }

    /// A writer holds this lock while it waits for SQLite's write lock, so that processes take turns. SQLite's waiters
    /// only sleep and retry, so without it a process that has just committed could take the write lock straight back
    /// and starve them.
    private static func withFileLock<Value>(for path: String?, by deadline: Deadline, _ body: () throws -> Value) throws
        -> Value
    {
        guard let path else { return try body() }
        return try FileLock.holding(path + "-lock", by: deadline, orThrow: .busy(Path.quoted(path)), body)
    }
}
