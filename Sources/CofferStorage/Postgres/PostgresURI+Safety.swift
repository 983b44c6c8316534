#if Postgres
    import CofferEncoding
    import CofferSystem

    // Checks for URIs that are unsafe to store or to connect with. They use libpq's parser, so that no spelling of a
    // setting is missed.
    extension PostgresURI {
        /// Throws `refused` if the URI holds a password, and adds `sslmode=verify-full` where it is needed.
        func forNewWallet() throws -> PostgresURI {
            let parameters = try PostgresConnection.parameters(of: self)
            guard !Self.hasPassword(parameters) else {
                throw CofferError(
                    .refused, "the PostgreSQL URI holds a password, which the wallet's folder would keep in the clear",
                    hint: "take it out, and put it in ~/.pgpass or in a file that ?passfile=FILE names, with mode 600")
            }
            guard Self.needsSSLMode(parameters) else { return self }
            let separator = !text.contains("?") ? "?" : text.hasSuffix("?") || text.hasSuffix("&") ? "" : "&"
            return try PostgresURI(text + separator + "sslmode=verify-full") ?? self
        }

        /// Warns of a password or a missing `sslmode` in the URI that an existing wallet has stored.
        func findings() throws -> [Finding] {
            let parameters = try PostgresConnection.parameters(of: self)
            var findings: [Finding] = []
            if Self.hasPassword(parameters) {
                findings.append(
                    Finding(
                        .warning, "machine.json holds the database's password in the clear",
                        hint: "move it from the URI there to ~/.pgpass, and then change it"))
            }
            if Self.needsSSLMode(parameters) {
                findings.append(
                    Finding(
                        .warning, "the URI does not ask for the server's certificate to be checked",
                        hint: "add sslmode=verify-full to the URI in machine.json"))
            }
            return findings
        }

        private static func hasPassword(_ parameters: [String: String]) -> Bool {
            parameters["password"] != nil || parameters["sslpassword"] != nil
        }

        /// Whether the URI may lead to another host, and leaves TLS to libpq, which by default checks no certificate.
        private static func needsSSLMode(_ parameters: [String: String]) -> Bool {
            func setting(_ name: String) -> String? { parameters[name] ?? environmentValue("PG" + name.uppercased()) }
            let hosts = ["host", "hostaddr"].compactMap(setting).flatMap { $0.split(separator: ",") }
            // A service file can name any host, so a URI that uses one counts as remote.
            return parameters["sslmode"] == nil && (setting("service") != nil || !hosts.allSatisfy(isThisMachine))
        }

        private static func isThisMachine(_ host: Substring) -> Bool {
            let isSocket = host.hasPrefix("/") || host.hasPrefix("@")
            let numbers = host.split(separator: ".", omittingEmptySubsequences: false).map { UInt8($0) }
            let isLoopback = numbers.count == 4 && numbers[0] == 127 && !numbers.contains(nil)
            return isSocket || isLoopback || ["localhost", "::1"].contains(host.lowercased())
        }
    }
#endif
