#if Postgres
    import CofferSystem

    /// The settings and state that all sessions of a pool share.
    struct PostgresServer: Sendable {
        let uri: PostgresURI
        /// How long the server may take to answer. Waiting for the write lock, connecting and getting the first answer
        /// share one timeout.
        let timeout: Duration
        /// When the server last timed out. Older connections would probably hang too, so they are replaced without
        /// being tried.
        let lastTimeout: Lock<ContinuousClock.Instant> = Lock(.now)
    }

    /// A PostgreSQL database, shared by threads, processes and machines.
    final class PostgresDatabase: Sendable {
        /// An advisory lock that writers on all machines share. Threads of one process first queue on `threadLock`, so
        /// that waiting writers do not use up the pool's connections.
        struct WriteLock: Sendable {
            fileprivate let key: Int
            fileprivate let threadLock: FairLock = FairLock()

            /// `purpose` tells apart the locks of one wallet.
            init(wallet: WalletID?, purpose: Int) {
                key = (wallet?.bytes.prefix(8).reduce(0) { $0 << 8 | Int($1) } ?? 0) ^ purpose
            }
        }

        /// The timeout for work that grows with the wallet, such as erasing it.
        static let longTimeout: Duration = .seconds(900)
        /// Writers hold at most two connections, one for each `WriteLock`. So a writer that reads the keychain can
        /// always get another, and does not deadlock.
        private static let connectionLimit: Int = 8

        let server: PostgresServer
        private let sessions: Pool<PostgresSession>

        init(_ uri: PostgresURI, timeout: Duration = .seconds(30)) {
            let server = PostgresServer(uri: uri, timeout: timeout)
            self.server = server
            sessions = Pool(capacity: Self.connectionLimit) { PostgresSession(server) }
        }

        /// Runs one query that is safe to repeat, in one round trip.
        func rows(_ query: PostgresQuery, timeout: Duration? = nil) throws -> [PostgresRow] {
            let deadline = Deadline(after: timeout ?? server.timeout)
            return try sessions.withConnection { try $0.start([query], by: deadline)[0] }
        }

        /// Takes the lock and runs `first` in one round trip, then commits what `decide` returns in another.
        ///
        /// If `decide` returns nil, nothing is stored and the result is false.
        @discardableResult
        func write(
            holding lock: WriteLock, first: PostgresQuery, timeout: Duration? = nil,
            decide: (_ rows: [PostgresRow], _ session: PostgresSession) throws -> [PostgresQuery]?
        ) throws -> Bool {
            let deadline = Deadline(after: server.timeout)
            let opening = [
                PostgresQuery.begin, PostgresQuery("SELECT pg_advisory_xact_lock($1)", .integer(lock.key)), first,
            ]
            return try lock.threadLock.withLock {
                try sessions.withConnection { session in
                    let rows = try session.start(opening, by: deadline)[2]
                    var changes: [PostgresQuery]?
                    defer { if changes == nil { session.rollBack() } }
                    changes = try decide(rows, session)
                    guard let changes else { return false }
                    try session.commit(changes, timeout: timeout)
                    return true
                }
            }
        }

        /// Runs statements that remove a whole wallet's rows.
        func erase(holding lock: WriteLock, _ statements: [PostgresQuery]) throws {
            try write(holding: lock, first: PostgresQuery("SELECT"), timeout: Self.longTimeout) { _, _ in statements }
        }
    }
#endif
