#if Postgres
    import CofferEncoding
    import CofferSystem
    import CofferTestSupport

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    @testable import CofferStorage

    /// A PostgreSQL server that one test may stop and reconfigure.
    final class PostgresCluster: Sendable {
        private static let script = Vectors.repository + "/scripts/postgres-cluster"
        static let isInstalled = isCI || (try? run([script, "--installed"])) != nil

        let folder: TemporaryFolder
        let address: String
        private let walletID: String

        init(following primary: PostgresCluster? = nil) throws {
            let port = try Self.freePort()
            folder = try TemporaryFolder()
            address = "127.0.0.1:\(port)"
            walletID = primary?.walletID ?? newWalletID()
            try control(primary.map { ["follow", "\(port)", $0.folder.path] } ?? ["create", "\(port)"])
        }

        deinit {
            _ = try? control(["stop"])
        }

        var uri: String { "postgresql://coffer:open-sesame@\(address)/coffer" }

        func open(_ uri: String? = nil, create: Bool = true, timeout: Duration = .seconds(30)) throws -> Storage {
            guard let uri = try PostgresURI(uri ?? self.uri) else { throw PostgresURI.malformed("has no scheme") }
            return try PostgresDatabase(uri, timeout: timeout).open(wallet: WalletID(walletID), create: create)
        }

        /// The password goes in a file, since one in the URI is a finding of its own.
        func diagnose() throws -> [Finding] {
            try AtomicFile.replace(folder["passfile"]) { try $0.write(Array("*:*:*:coffer:open-sesame".utf8)) }
            return try KeychainSpec(parsing: "postgresql://coffer@\(address)/coffer?passfile=\(folder["passfile"])")
                .diagnose(folder: nil)
        }

        @discardableResult
        func control(_ words: [String]) throws -> String { try run([Self.script, folder.path] + words) }

        @discardableResult
        func sql(_ statements: String...) throws -> String { try control(["sql"] + statements) }

        func set(_ setting: String, _ value: String) throws {
            try sql("ALTER SYSTEM SET \(setting) = '\(value)'", "SELECT pg_reload_conf()")
            try eventually { try sql("SHOW \(setting)") == value }
        }

        /// A port below the range that the kernel gives to clients, so that it stays free across a restart.
        private static func freePort() throws -> UInt16 {
            while true {
                let probe = try systemCall("make a socket") {
                    #if os(Linux)
                        socket(AF_INET, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
                    #else
                        socket(AF_INET, SOCK_STREAM, 0)
                    #endif
                }
                defer { close(probe) }
                let port = UInt16.random(in: 12000..<20000)
                var address = sockaddr_in()
                (address.sin_family, address.sin_port) = (sa_family_t(AF_INET), port.bigEndian)
                address.sin_addr.s_addr = inet_addr("127.0.0.1")
                let status = withUnsafeBytes(of: address) {
                    bind(probe, $0.assumingMemoryBound(to: sockaddr.self).baseAddress, socklen_t($0.count))
                }
                if status == 0 { return port }
            }
        }
    }
#endif
