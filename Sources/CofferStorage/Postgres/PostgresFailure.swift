#if Postgres
    import CofferEncoding

    /// How an exchange with the server went wrong, which decides whether it may be tried again.
    enum PostgresFailure: Error {
        case unreachable(String)
        case lost(String)
        case timedOut
        /// The server refused a statement, with this SQLSTATE.
        case rejected(state: String, String)
        /// The primary has the commit, but stopped waiting for its synchronous standby.
        case unreplicated
        case tooLarge

        func error(on uri: PostgresURI, committing: Bool) -> CofferError {
            let unknown = committing ? ", so it is unknown whether the change was stored" : ""
            switch self {
            case .unreachable(let reason):
                return CofferError(
                    .failed, "cannot connect to \(uri): \(reason)",
                    hint: "check that the primary server runs, and the host, role, password and TLS settings"
                        + (uri.text.hasSuffix("sslmode=verify-full")
                            ? "; with sslmode=verify-full, the default for another host, sslrootcert=FILE names who signed its certificate"
                            : ""))
            case .lost(let reason):
                return CofferError(
                    .failed, "the connection to \(uri) was lost\(unknown): \(reason)",
                    hint: "try again once the server is back")
            case .timedOut:
                return CofferError(
                    .failed, "\(uri) did not answer in time\(unknown)",
                    hint: "check the server, the network and any synchronous standby, then try again")
            case .unreplicated:
                return CofferError(
                    .failed, "no synchronous standby of \(uri) confirmed the commit, so a failover could lose it",
                    hint: "bring the standby back, then try again")
            case .tooLarge:
                return CofferError(.badInput, "PostgreSQL takes at most 1 GiB in one write", hint: "write less at once")
            case .rejected(let state, let reason):
                return Self.rejection(state, "\(uri) answered: \(reason)", store: uri.description)
            }
        }

        private static func rejection(_ state: String, _ message: String, store: String) -> CofferError {
            let hint: String
            switch state {
            case "55P03": return .busy(store)
            case "42501", "3F000":
                hint =
                    "grant the role what docs/keychains.md lists: CREATE on a schema at first, then use of the tables"
            case "53100": hint = "free some space on the database server, then try again"
            case "25006": hint = "the server is read-only: name the primary in the URI"
            // A prepared statement exists already, or is missing: the server process is not the one that was announced.
            case "42P05", "26000":
                hint = "a pooler shares this connection unseen: put it in session mode, or connect directly"
            // The statements are fixed, so a missing column or a broken constraint means that the tables were changed.
            case _ where ["42", "23", "XX"].contains(state.prefix(2)): return .damagedStore(message)
            default: hint = "look in the server's log, then try again"
            }
            return CofferError(.failed, message, hint: hint)
        }
    }
#endif
