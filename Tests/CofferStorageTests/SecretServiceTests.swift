#if SecretService
    import CofferEncoding
    import CofferStorage
    import CofferSystem
    import CofferTestSupport
    import Testing

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// A session bus and a keyring daemon of a test's own. A process has one session bus, so each is in a child.
    private final class PrivateKeyring {
        let folder: TemporaryFolder
        let walletID = newWalletID()
        private var processes: [String: pid_t] = [:]

        init() throws {
            folder = try TemporaryFolder()
            setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path=\(folder["bus"])", 1)
            for variable in ["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"] { setenv(variable, folder.path, 1) }
            for variable in ["DISPLAY", "WAYLAND_DISPLAY", "GNOME_KEYRING_CONTROL"] { unsetenv(variable) }
            try AtomicFile.create(folder["password"]) { try $0.write(Array("open-sesame".utf8)) }
        }

        deinit {
            for process in processes.values { kill(process, SIGKILL) }
        }

        /// Reports what `body` throws, which would otherwise only crash the child.
        static func lend(_ body: (PrivateKeyring) throws -> Void) {
            if let error = failure(of: { try withExtendedLifetime(PrivateKeyring(), body) }) {
                Issue.record("\(error)")
            }
        }

        func open(create: Bool = true) throws -> Storage {
            try KeychainSpec(parsing: "secret-service").open(
                folder: folder["wallet"], walletID: walletID, create: create)
        }

        func startBus() throws {
            try Path.remove(folder["bus"])
            let configuration = Vectors.repository + "/scripts/services/session-bus.conf"
            try start(
                "bus",
                ["dbus-daemon", "--nofork", "--config-file", configuration, "--address", "unix:path=\(folder["bus"])"])
            try eventually { (try? hasDaemon()) != nil }
        }

        func startDaemon(unlocked: Bool = true) throws {
            try start(
                "daemon",
                ["gnome-keyring-daemon", "--foreground", "--components=secrets"] + (unlocked ? ["--unlock"] : []))
            try eventually(hasDaemon)
        }

        func stopDaemon() throws {
            stop("daemon")
            try eventually { try !hasDaemon() }
        }

        func stop(_ name: String) {
            if let process = processes.removeValue(forKey: name) { kill(process, SIGKILL) }
        }

        func lock() throws {
            try call("secrets", "Secret.Service.Lock", "[objectpath '/org/freedesktop/secrets/collection/login']")
        }

        private func hasDaemon() throws -> Bool {
            try call("DBus", "DBus.NameHasOwner", "org.freedesktop.secrets") == "(true,)"
        }

        @discardableResult
        private func call(_ peer: String, _ method: String, _ argument: String) throws -> String {
            try run([
                "gdbus", "call", "--session", "--dest", "org.freedesktop.\(peer)", "--object-path",
                "/org/freedesktop/\(peer)",
                "--method", "org.freedesktop.\(method)", argument,
            ])
        }

        private func start(_ name: String, _ words: [String]) throws {
            processes[name] = pid_t(
                try run(["sh", "-c", #""$@" <"$HOME/password" >>"$HOME/log" 2>&1 & echo $!"#, "sh"] + words))
        }
    }

    @Suite(
        .enabled(
            if: ["dbus-daemon", "gnome-keyring-daemon", "gdbus", "secret-tool"].allSatisfy(isInstalled) || isCI,
            "needs gnome-keyring"))
    struct SecretServiceTests {
        @Test func `items are generic secrets that secret-tool sees, and two of one name are damaged`() async {
            await #expect(processExitsWith: .success) {
                PrivateKeyring.lend { keyring in
                    try keyring.startBus()
                    try keyring.startDaemon()
                    let keychain = try keyring.open().keychain
                    try keychain.put(item("hot", "first"), item("hot", "ciphertext"))
                    let attributes = [
                        "application", "coffer", "wallet", keyring.walletID, "service", "coffer.key", "account", "hot",
                    ]
                    #expect(try run(["secret-tool", "lookup"] + attributes) == "ciphertext")
                    #expect(
                        try run(["secret-tool", "search", "--all", "application", "coffer"]).has("label = Coffer: hot"))
                    #expect(
                        try !File(path: keyring.folder["keyrings/login.keyring"]).readAll(limit: .json).has(
                            Array("ciphertext".utf8)))
                    #expect(
                        try KeychainSpec(parsing: "secret-service").diagnose(folder: keyring.folder["wallet"]).map(
                            \.level)
                            == [.fine, .fine])
                    try run(
                        ["sh", "-c", #"printf planted | secret-tool store --label twin "$@" extra 1"#, "sh"]
                            + attributes)
                    #expect(failure { try keychain.text("hot") }?.code == .damaged)
                }
            }
        }

        @Test func `a locked keyring is locked for every call, never empty`() async {
            await #expect(processExitsWith: .success) {
                PrivateKeyring.lend { keyring in
                    try keyring.startBus()
                    try keyring.startDaemon()
                    let storage = try keyring.open()
                    let keychain = storage.keychain
                    try keychain.put(item("a"))
                    func expectLocked() throws {
                        let errors = [
                            failure { try keychain.text("a") }, failure { try keychain.text("absent") },
                            failure { try keychain.count(service: "coffer.key") },
                            failure { try keychain.list(service: "coffer.key", after: "", limit: 1) },
                            failure { try keychain.put(item("b")) }, failure(of: storage.erase),
                            failure { try keyring.open() },
                        ]
                        #expect(errors.allSatisfy { $0?.code == .locked }, "\(errors)")
                        #expect(
                            try KeychainSpec(parsing: "secret-service").diagnose(folder: nil).map(\.level) == [.problem]
                        )
                    }
                    try keyring.lock()
                    try expectLocked()
                    try keyring.stopDaemon()
                    try keyring.startDaemon(unlocked: false)
                    try expectLocked()
                    try keyring.stopDaemon()
                    try keyring.startDaemon()
                    #expect(try keychain.read([name("a"), name("b")]) == [item("a").data, nil])
                }
            }
        }

        @Test func `a daemon or bus that is away fails, and the first call after its return works`() async {
            await #expect(processExitsWith: .success) {
                PrivateKeyring.lend { keyring in
                    #expect(failure { try keyring.open() }?.code == .failed)
                    try keyring.startBus()
                    try keyring.startDaemon(unlocked: false)
                    #expect(failure { try keyring.open() }?.message.has("no default keyring") == true)
                    try keyring.stopDaemon()
                    try keyring.startDaemon()
                    let (busy, idle) = (try keyring.open().keychain, try keyring.open().keychain)
                    try busy.put(item("a"))
                    try keyring.stopDaemon()
                    #expect(failure { try busy.text("a") }?.code == .failed)
                    try keyring.startDaemon()
                    #expect(try busy.text("a") == "data")
                    try idle.put(item("b"))
                    keyring.stop("daemon")
                    keyring.stop("bus")
                    #expect(failure { try busy.text("a") }?.code == .failed)
                    try keyring.startBus()
                    try keyring.startDaemon()
                    #expect(try busy.text("b") == "data")
                    #expect(try idle.text("a") == "data")
                }
            }
        }
    }
#endif
