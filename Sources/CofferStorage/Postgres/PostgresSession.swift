#if Postgres
    import CofferEncoding
    import CofferSystem

    /// One of the pool's connections. It connects on first use, and reconnects on the next use after any error.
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
                        return try connection.exchange(queries, by: deadline)
                    } catch PostgresFailure.lost, PostgresFailure.rejected(state: "25006", _) {}
                }
                connection = nil
                let fresh = try PostgresConnection(server.uri)
                connection = fresh
                _ = try fresh.exchange([settings], by: deadline)
                return try fresh.exchange(queries, by: deadline)
            }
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

        /// The settings that each connection applies, whatever the server's defaults are.
        ///
        /// - Only under READ COMMITTED does a statement see what was committed while it waited for the lock.
        /// - The timeouts are staggered: a client that vanishes loses its lock before others stop waiting for it, and the
        ///   server ends their wait before their own deadline does.
        /// - A plan is made once, perhaps while the tables are empty, so the planner is forced to use the indexes.
        private var settings: PostgresQuery {
            let milliseconds = Int(server.timeout / .milliseconds(1))
            return PostgresQuery(
                """
                SELECT set_config(name, value, false) FROM (VALUES
                    ('default_transaction_isolation', 'read committed'),
                    ('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')),
                    ('client_min_messages', 'warning'),
                    ('idle_in_transaction_session_timeout', $1), ('lock_timeout', $2),
                    ('plan_cache_mode', 'force_generic_plan'), ('jit', 'off'),
                    ('enable_seqscan', 'off'), ('enable_bitmapscan', 'off'),
                    ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off')
                ) AS setting (name, value)
                """, .text("\(milliseconds * 4 / 6)"), .text("\(milliseconds * 5 / 6)"))
        }
    }
#endif
