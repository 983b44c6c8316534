#if Postgres
    import CofferSystem

    /// What the sessions of one pool share.
    struct PostgresServer: Sendable {
        let uri: PostgresURI
        /// How long an answer may take. The wait for a turn, a connection and the first answer count as one.
        let patience: Duration
        /// Connections from before this moment lead to a server that hung, and are replaced without being tried.
        let lastTimeout: Lock<ContinuousClock.Instant> = Lock(.now)
    }

    /// A PostgreSQL database, shared by threads, processes and machines.
    final class PostgresDatabase: Sendable {
        /// A lock that writers on all machines share. Those of one process queue before they take a connection.
        struct WriteLock: Sendable {
            fileprivate let key: Int
            fileprivate let turns: FairLock = FairLock()

            /// `purpose` tells apart the locks of one wallet.
            init(wallet: WalletID?, purpose: Int) {
                key = (wallet?.bytes.prefix(8).reduce(0) { $0 << 8 | Int($1) } ?? 0) ^ purpose
            }
        }

        /// For work that grows with the wallet, such as erasing it.
        static let longPatience: Duration = .seconds(900)
        /// Two at most are ever held by writers, so one that reads the keychain always gets another.
        private static let connectionLimit: Int = 8

        let server: PostgresServer
        private let sessions: Pool<PostgresSession>

        init(_ uri: PostgresURI, patience: Duration = .seconds(30)) {
            let server = PostgresServer(uri: uri, patience: patience)
            self.server = server
            sessions = Pool(capacity: Self.connectionLimit) { PostgresSession(server) }
        }

        /// Runs one query that is safe to repeat, in one round trip.
        func rows(_ query: PostgresQuery, patience: Duration? = nil) throws -> [PostgresRow] {
            let deadline = Deadline(after: patience ?? server.patience)
            return try sessions.withConnection { try $0.start([query], by: deadline)[0] }
        }

        /// Takes the lock and runs `first` in one round trip, then commits what `decide` returns in another.
        ///
        /// If `decide` returns nil, nothing is stored and the result is false.
        @discardableResult
        func write(
            holding lock: WriteLock, first: PostgresQuery, patience: Duration? = nil,
            decide: (_ rows: [PostgresRow], _ session: PostgresSession) throws -> [PostgresQuery]?
        ) throws -> Bool {
            let deadline = Deadline(after: server.patience)
            let opening = [
                PostgresQuery("BEGIN"), PostgresQuery("SELECT pg_advisory_xact_lock($1)", .integer(lock.key)), first,
            ]
            return try lock.turns.withLock {
                try sessions.withConnection { session in
                    let rows = try session.start(opening, by: deadline)[2]
                    var changes: [PostgresQuery]?
                    defer { if changes == nil { session.rollBack() } }
                    changes = try decide(rows, session)
                    guard let changes else { return false }
                    try session.commit(changes, patience: patience)
                    return true
                }
            }
        }

        /// Runs statements that remove a whole wallet's rows.
        func erase(holding lock: WriteLock, _ statements: [PostgresQuery]) throws {
            try write(holding: lock, first: PostgresQuery("SELECT"), patience: Self.longPatience) { _, _ in statements }
        }
    }
#endif
