#if Postgres
    import CofferEncoding
    import CofferSystem

    /// One of the pool's connections. It connects on first use, and reconnects on the next use after any error.
    ///
    /// A pooler may give each transaction another server process, and share that process with other programs. So behind
    /// one, nothing is kept between transactions: each applies the settings anew, and prepares its own statements.
    final class PostgresSession {
        private let server: PostgresServer
        private var connection: PostgresConnection?

        init(_ server: PostgresServer) {
            self.server = server
        }

        /// Runs queries that change nothing, either outside a transaction or to begin one.
        ///
        /// A connection may have died while it was idle, so if it is lost, the queries are tried once more on a new
        /// one.
        func start(_ queries: [PostgresQuery], by deadline: Deadline) throws -> [[PostgresRow]] {
            try translatingFailure(committing: false) {
                guard deadline.remaining > .zero else { throw PostgresFailure.timedOut }
                if let connection, connection.openedAt > server.lastTimeout.withLock({ $0 }) {
                    do {
                        return try start(queries, on: connection, by: deadline)
                    } catch PostgresFailure.lost, PostgresFailure.rejected(state: "25006", _) {}
                }
                connection = nil
                let fresh = try PostgresConnection(server.uri)
                connection = fresh
                fresh.isDirect = try fresh.exchange([settings(for: fresh)], by: deadline)[0].single().integer(0) == 1
                return try start(queries, on: fresh, by: deadline)
            }
        }

        private func start(_ queries: [PostgresQuery], on connection: PostgresConnection, by deadline: Deadline) throws
            -> [[PostgresRow]]
        {
            // VACUUM cannot share a transaction with another statement.
            guard !connection.isDirect, let first = queries.first, !first.starts(with: "VACUUM") else {
                return try connection.exchange(queries, by: deadline)
            }
            // The queries of one exchange share a transaction even without BEGIN, which must come first if it is there.
            let place = first.starts(with: "BEGIN") ? 1 : 0
            var results = try connection.exchange(
                queries[..<place] + [settings(for: connection)] + queries[place...], by: deadline)
            // A pooler can be pointed at a standby, whose data may be stale, while this connection stays open.
            guard try results.remove(at: place).single().text(1) == "off" else {
                throw PostgresFailure.rejected(state: "25006", "the pooler leads to a server that is read-only")
            }
            return results
        }

        /// Runs a query in the transaction that `start` began.
        func rows(_ query: PostgresQuery) throws -> [PostgresRow] {
            try continueTransaction([query], committing: false, timeout: server.timeout)[0]
        }

        /// Runs the last queries of the transaction and commits it, in one round trip. It is never tried twice.
        func commit(_ queries: [PostgresQuery], timeout: Duration? = nil) throws {
            _ = try continueTransaction(
                queries + [PostgresQuery("COMMIT")], committing: true, timeout: timeout ?? server.timeout)
        }

        /// Rolls the transaction back. If that fails, the connection is closed, which also rolls it back.
        func rollBack() {
            _ = try? rows(PostgresQuery("ROLLBACK"))
        }

        private func continueTransaction(_ queries: [PostgresQuery], committing: Bool, timeout: Duration) throws
            -> [[PostgresRow]]
        {
            guard let connection else {
                throw PostgresFailure.lost("the transaction has ended").error(on: server.uri, committing: false)
            }
            return try translatingFailure(committing: committing) {
                try connection.exchange(queries, by: Deadline(after: timeout))
            }
        }

        private func translatingFailure<Value>(committing: Bool, _ body: () throws -> Value) throws -> Value {
            do {
                return try body()
            } catch let failure as PostgresFailure {
                connection = nil
                if case .timedOut = failure { server.lastTimeout.withLock { $0 = .now } }
                throw failure.error(on: server.uri, committing: committing)
            }
        }

        /// The query that applies Coffer's settings, whatever the server's defaults are: to the session if the
        /// connection is direct, and otherwise to one transaction. The row that it returns says whether the connection
        /// is direct, and whether the server is read-only.
        ///
        /// - The timeouts are staggered: a client that vanishes loses its lock before others stop waiting for it, and the
        ///   server ends their wait before their own deadline does.
        /// - A plan is made once, perhaps while the tables are empty, so the planner is forced to use the indexes.
        private func settings(for connection: PostgresConnection) -> PostgresQuery {
            let milliseconds = Int(server.timeout / .milliseconds(1))
            return PostgresQuery(
                """
                SELECT (pg_backend_pid() = $3)::int::bigint, current_setting('transaction_read_only'),
                    count(set_config(name, value, pg_backend_pid() <> $3))
                FROM (VALUES
                    ('default_transaction_isolation', 'read committed'),
                    ('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')),
                    ('client_min_messages', 'warning'),
                    ('idle_in_transaction_session_timeout', $1), ('lock_timeout', $2),
                    ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'),
                    ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'),
                    ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off')
                ) AS setting (name, value)
                """, .text("\(milliseconds * 4 / 6)"), .text("\(milliseconds * 5 / 6)"),
                .integer(connection.announcedProcess))
        }
    }
#endif
