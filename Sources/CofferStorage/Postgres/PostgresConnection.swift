#if Postgres
    internal import CPostgres
    import CofferEncoding
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// One connection to PostgreSQL, for one thread at a time. This is the only file that calls libpq.
    final class PostgresConnection {
        let openedAt: ContinuousClock.Instant = .now
        /// Whether the connection goes straight to the server, with no pooler between. Only then do settings and
        /// prepared statements outlast a transaction.
        var isDirect: Bool = false
        private let handle: OpaquePointer?
        private var statementNames: [UnsafePointer<UInt8>: String] = [:]
        private var gaveUpOnStandby: Bool = false

        /// Connects to the first of the URI's hosts that can be written to.
        init(_ uri: PostgresURI) throws {
            _ = try Self.parameters(of: uri)
            // The URI (`dbname`) can override the settings before it, but not those after it. So it cannot select a
            // standby, whose data may be stale.
            let settings: KeyValuePairs<String, String> = [
                "connect_timeout": environmentValue("PGCONNECT_TIMEOUT") ?? "5",
                "keepalives_idle": "10", "keepalives_interval": "5", "keepalives_count": "3",
                "fallback_application_name": "coffer",
                "dbname": uri.text,
                "target_session_attrs": "read-write", "client_encoding": "UTF8",
            ]
            let names = settings.map { strdup($0.key) }
            let values = settings.map { strdup($0.value) }
            defer { for text in names + values { free(text) } }
            handle = PQconnectdbParams(
                names.map { UnsafePointer($0) } + [nil], values.map { UnsafePointer($0) } + [nil], 1)
            guard PQstatus(handle) == CONNECTION_OK, PQsetnonblocking(handle, 1) == 0, PQenterPipelineMode(handle) == 1
            else { throw PostgresFailure.unreachable(lastMessage) }
            listenForNotices()
        }

        deinit {
            PQfinish(handle)
        }

        /// The id of the server process, as the other end announced it at login. A pooler announces an id that it made
        /// up.
        var announcedProcess: Int { Int(PQbackendPID(handle)) }

        /// The parameters to which the URI itself gives a value. It throws an error of Coffer's own for a URI that libpq
        /// cannot read, since libpq's would quote the URI with its password.
        static func parameters(of uri: PostgresURI) throws -> [String: String] {
            guard let options = PQconninfoParse(uri.text, nil) else {
                throw PostgresURI.malformed("has an unknown parameter, or a part that libpq cannot read")
            }
            defer { PQconninfoFree(options) }
            var parameters: [String: String] = [:]
            for option in sequence(first: options, next: { $0 + 1 }).lazy.map(\.pointee) {
                guard let name = option.keyword else { break }
                if let value = option.val, value.pointee != 0 {
                    parameters[String(cString: name)] = String(cString: value)
                }
            }
            return parameters
        }

        /// Runs the queries in one round trip, and returns the rows of each. After an error, drop the connection.
        func exchange(_ queries: [PostgresQuery], by deadline: Deadline) throws -> [[PostgresRow]] {
            gaveUpOnStandby = false
            let wasPrepared = try queries.map(send)
            try check(PQpipelineSync(handle))
            let results = try wasPrepared.map { wasPrepared in
                if !wasPrepared { _ = try receive(by: deadline) }
                return try receive(by: deadline)
            }
            let end = try nextResult(by: deadline)
            defer { PQclear(end) }
            guard PQresultStatus(end) == PGRES_PIPELINE_SYNC else { throw failure(end) }
            guard !gaveUpOnStandby else { throw PostgresFailure.unreplicated }
            return results
        }

        /// Queues the query, and returns whether its statement was already prepared.
        private func send(_ query: PostgresQuery) throws -> Bool {
            let count = Int32(query.values.count)
            let known = statementNames[query.sql.utf8Start]
            // Behind a pooler the statement gets no name. The next statement then replaces it, so nothing is left in a
            // session that other programs share.
            let name = known ?? (isDirect ? "coffer\(statementNames.count)" : "")
            if known == nil {
                try check(PQsendPrepare(handle, name, "\(query.sql)", count, query.values.map(\.type)))
                if isDirect { statementNames[query.sql.utf8Start] = name }
            }
            // An extra byte at the end gives even an empty value an address. libpq would send a value without one as
            // NULL.
            var joined: [UInt8] = []
            joined.reserveCapacity(query.values.reduce(1) { $0 + $1.bytes.count })
            let offsets = query.values.map { value in
                defer { joined += value.bytes }
                return joined.count
            }
            joined.append(0)
            guard joined.count < 1 << 30 else { throw PostgresFailure.tooLarge }
            let binary: Int32 = 1
            try joined.withUnsafeBytes { buffer in
                let start = buffer.assumingMemoryBound(to: CChar.self).baseAddress
                try check(
                    PQsendQueryPrepared(
                        handle, name, count, offsets.map { start?.advanced(by: $0) },
                        query.values.map { Int32($0.bytes.count) }, query.values.map { _ in binary }, binary))
            }
            return known != nil
        }

        private func receive(by deadline: Deadline) throws -> [PostgresRow] {
            let result = try nextResult(by: deadline)
            defer { PQclear(result) }
            let status = PQresultStatus(result)
            guard status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK else { throw failure(result) }
            PQclear(try nextResult(by: deadline))  // Each query's results end with a nil.
            return (0..<PQntuples(result)).map { row in
                PostgresRow(
                    columns: (0..<PQnfields(result)).map { column in
                        guard PQgetisnull(result, row, column) == 0 else { return nil }
                        let count = Int(PQgetlength(result, row, column))
                        return Array(UnsafeRawBufferPointer(start: PQgetvalue(result, row, column), count: count))
                    })
            }
        }

        /// Waits for the next result by polling the socket, because libpq's own wait has no timeout.
        private func nextResult(by deadline: Deadline) throws -> OpaquePointer? {
            while true {
                let unsent = PQflush(handle)
                guard unsent >= 0 else { throw failure(nil) }
                if PQisBusy(handle) == 0 { return PQgetResult(handle) }
                var socket = pollfd(
                    fd: PQsocket(handle), events: Int16(unsent > 0 ? POLLIN | POLLOUT : POLLIN), revents: 0)
                // libpq may read only part of a long TLS record, and `poll` cannot see the buffered rest. So wait only
                // briefly, and let libpq read again even if the socket is not ready.
                guard poll(&socket, 1, 10) != 0 || deadline.remaining > .zero else { throw PostgresFailure.timedOut }
                try check(PQconsumeInput(handle))
            }
        }

        /// Watches for a commit that no standby confirmed. When its wait for a synchronous standby is cancelled, the
        /// server only warns, and reports the commit as done. The warning has no code of its own and its text is
        /// translated, so it is recognized by the source file that raised it.
        private func listenForNotices() {
            PQsetNoticeReceiver(
                handle,
                { context, notice in
                    guard let context, PostgresConnection.field(coffer_postgres_severity, of: notice) == "WARNING",
                        PostgresConnection.field(coffer_postgres_source_file, of: notice) == "syncrep.c"
                    else { return }
                    Unmanaged<PostgresConnection>.fromOpaque(context).takeUnretainedValue().gaveUpOnStandby = true
                }, Unmanaged.passUnretained(self).toOpaque())
        }

        private func check(_ succeeded: Int32) throws {
            guard succeeded == 1 else { throw failure(nil) }
        }

        private func failure(_ result: OpaquePointer?) -> PostgresFailure {
            let message = Self.field(coffer_postgres_message, of: result)?.printable ?? lastMessage
            guard Self.field(coffer_postgres_severity, of: result) == "ERROR",
                let state = Self.field(coffer_postgres_state, of: result)
            else { return .lost(message) }
            return .rejected(state: state, message)
        }

        /// libpq's last error message on one line, without its indented lines of advice.
        private var lastMessage: String {
            let lines = String(cString: PQerrorMessage(handle)).split(separator: "\n").filter { $0.first != "\t" }
            return lines.joined(separator: "; ").printable
        }

        private static func field(_ code: Int32, of result: OpaquePointer?) -> String? {
            PQresultErrorField(result, code).map { String(cString: $0) }
        }
    }
#endif
