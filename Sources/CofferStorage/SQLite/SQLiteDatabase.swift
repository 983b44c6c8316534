import CofferEncoding
import CofferSystem

/// A SQLite database in WAL mode, shared by threads and processes: a few readers, and writers who take turns.
final class SQLiteDatabase: Sendable {
    enum Place: Sendable {
        case memory
        case folder(String, create: Bool)
    }

    private static let readerCount: Int = min(2 * Parallel.cores + 2, 16)
    /// The log is emptied each time it has grown by this many pages (4 MiB).
    private static let checkpointPages: Int = 1000

    private let readers: Pool<SQLiteConnection>
    private let writer: Pool<SQLiteConnection>
    private let turns: FairLock = FairLock()
    /// Nil in memory, where there is no other process.
    private let gate: Gate?
    private let patience: Duration

    init(_ schema: SQLiteSchema, at place: Place, patience: Duration = .seconds(60)) throws {
        self.patience = patience
        guard case .folder(let folder, let create) = place else {
            let connect: @Sendable () throws -> SQLiteConnection = {
                let connection = try SQLiteConnection(path: nil, name: "the database in memory", patience: patience)
                try connection.execute("PRAGMA temp_store = MEMORY")
                try schema.install(on: connection)
                return connection
            }
            writer = Pool(capacity: 1, first: try connect(), connect: connect)
            readers = writer
            gate = nil
            return
        }
        // Connections are opened later too, when the process may have changed its folder.
        let path = Path.join(try Path.absolute(folder), schema.fileName)
        let gate = Gate(path: path + "-lock", guarding: Path.quoted(path))
        if create {
            try Path.makeFolder(folder)
            try gate.passing(by: Deadline(after: patience)) { try schema.create(at: path, patience: patience) }
        }
        let connect: @Sendable () throws -> SQLiteConnection = { try schema.connect(to: path, patience: patience) }
        readers = Pool(capacity: Self.readerCount, first: try connect(), connect: connect)
        writer = Pool(capacity: 1, connect: connect)
        self.gate = gate
    }

    /// Lends a connection that sees every commit so far. On a file, it waits for no writer.
    func read<Value>(_ body: (SQLiteConnection) throws -> Value) throws -> Value {
        try readers.withConnection(body)
    }

    /// Runs `body` as the only writer, in a transaction that is durable when this returns.
    func write<Value>(_ body: (SQLiteConnection) throws -> Value) throws -> Value {
        try withWriter { connection, deadline in
            try passingGate(by: deadline) { try connection.run("BEGIN IMMEDIATE") }
            let pagesBefore = connection.logPages
            let value = try connection.committing { try body(connection) }
            if connection.logPages / Self.checkpointPages > pagesBefore / Self.checkpointPages {
                // SQLite's own checkpoints wait for nobody, so readers that overlap let the log grow without end. The
                // commit is durable whatever comes of this one.
                connection.patience = .milliseconds(250)
                _ = try? passingGate(by: Deadline(after: connection.patience)) {
                    try connection.checkpoint(truncating: false)
                }
            }
            return value
        }
    }

    /// Leaves nothing that was deleted in the file or its log.
    func scrub() throws {
        guard gate != nil else { return }
        try withWriter { connection, deadline in
            try passingGate(by: deadline) {
                // `secure_delete` clears a row where it lies, but not the copies left when pages were rebalanced.
                try connection.execute("VACUUM")
                let deadline = Deadline(after: patience)
                while try !connection.checkpoint(truncating: true) {
                    guard deadline.pause() else { throw CofferError.busy(connection.name) }
                }
            }
        }
    }

    private func withWriter<Value>(_ body: (SQLiteConnection, Deadline) throws -> Value) throws -> Value {
        let deadline = Deadline(after: patience)
        return try turns.withLock {
            try writer.withConnection { connection in
                guard !connection.hasMoved else {
                    throw CofferError(
                        .damaged, "\(connection.name) was moved or deleted while it was open",
                        hint: "put the wallet's folder back, then start again")
                }
                connection.patience = deadline.remaining
                return try body(connection, deadline)
            }
        }
    }

    /// A writer holds the gate while it waits for SQLite's lock. So one that has just committed cannot take that lock
    /// straight back, as it could if the others only slept and tried again.
    private func passingGate<Value>(by deadline: Deadline, _ body: () throws -> Value) throws -> Value {
        guard let gate else { return try body() }
        return try gate.passing(by: deadline, body)
    }
}
