#if PKCS11
    internal import CPKCS11
    import CofferEncoding
    import CofferSecrets
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// A token that has accepted a PIN: the sessions and object handles that last as long as that login.
    final class PKCS11Login: @unchecked Sendable {
        let library: PKCS11Library
        let slot: PKCS11Slot
        let sessions: Pool<PKCS11Session>
        /// Private keys, by label.
        let keys: Lock<[String: CK_OBJECT_HANDLE]> = Lock([:])

        fileprivate init(_ library: PKCS11Library, slot: PKCS11Slot, first: PKCS11Session) {
            (self.library, self.slot) = (library, slot)
            // A token gives zero, or all ones, for no limit.
            let limits = [slot.info.ulMaxSessionCount, slot.info.ulMaxRwSessionCount].filter { $0 > 0 }
            sessions = Pool(capacity: Int(limits.reduce(16, min)), first: first) {
                try PKCS11Session(library, slot: slot)
            }
        }

        /// A search of a token that is away may succeed, and find nothing.
        func checkPresence() throws {
            _ = try library.slot(slot.id)
        }
    }

    /// A module and the logins to its tokens, all of which PKCS#11 shares across the whole process.
    ///
    /// Any number of threads use sessions at once. Logging in or out and restarting the module wait until none does.
    final class PKCS11Module: @unchecked Sendable {
        private struct Account {
            var users: Int = 0
            /// The PIN that the token accepted last, with which a lost login is made again.
            var pin: SecretBytes?
            var login: PKCS11Login?
        }

        private enum State {
            case stopped, started, startedByOthers, exited
        }

        private let library: PKCS11Library
        private let path: String
        private let lock: SharedLock = SharedLock()
        private var state: State = .stopped
        private var hasTriedPIN: Bool = false
        private var finalizesAtExit: Bool = false
        /// By the token's identity.
        private var accounts: [String: Account] = [:]

        private static let modules: Lock<[String: PKCS11Module]> = Lock([:])

        private init(path: String) throws {
            library = try PKCS11Library(path: path)
            self.path = path
        }

        static func at(_ path: String) throws -> PKCS11Module {
            let resolved = realpath(path, nil)
            defer { free(resolved) }
            let name = resolved.map { String(cString: $0) } ?? path
            return try modules.withLock { modules in
                let module = try modules[name] ?? PKCS11Module(path: path)
                modules[name] = module
                return module
            }
        }

        /// Finds the token, without a login.
        func withSlot<Value>(for uri: PKCS11URI, _ body: (PKCS11Library, PKCS11Slot) throws -> Value) throws -> Value {
            try exclusively { try body(library, try findSlot { try library.slot(for: uri) }) }
        }

        /// Checks a PIN, and keeps the token logged in until `leave` has been called as often.
        func join(_ identity: String, pin: SecretBytes) throws {
            try exclusively {
                if accounts[identity]?.pin?.equals(pin) != true {
                    // SoftHSM, for one, learns that a PIN has changed only when it starts.
                    if hasTriedPIN, !Rejections.contains(pin, for: identity) { stop() }
                    try logIn(to: identity, pin: pin)
                }
                accounts[identity]?.users += 1
            }
        }

        /// Closing a token's last session logs out.
        func leave(_ identity: String) {
            lock.exclusively {
                accounts[identity]?.users -= 1
                if accounts[identity]?.users == 0 { accounts[identity] = nil }
            }
        }

        /// Runs work in a session. If it fails on a login that was made earlier, the token may have been away since, so
        /// work that is `repeatable` is done once more on a new one.
        func withSession<Value>(
            of identity: String, repeatable: Bool, _ body: (PKCS11Session, PKCS11Login) throws -> Value
        ) throws -> Value {
            func run(on login: PKCS11Login) throws -> Value {
                try login.sessions.withConnection { session in try scrubbing(.deep) { try body(session, login) } }
            }
            weak var failed: PKCS11Login?
            if repeatable {
                let value: Value? = lock.shared {
                    failed = accounts[identity]?.login
                    return try? failed.map(run)
                }
                if let value { return value }
            }
            return try exclusively {
                // Another thread may have logged in again meanwhile.
                if failed != nil { stop() }
                guard let pin = accounts[identity]?.pin else { throw PKCS11Status.wrongPIN }
                return try run(on: accounts[identity]?.login ?? logIn(to: identity, pin: pin))
            }
        }

        @discardableResult
        private func logIn(to identity: String, pin: SecretBytes) throws -> PKCS11Login {
            guard !pin.isEmpty, !Rejections.contains(pin, for: identity) else {
                throw PKCS11Status.wrongPIN
            }
            let slot = try findSlot {
                guard let slot = try library.slots().first(where: { $0.identity == identity }) else {
                    throw CofferError(
                        .locked, "the token is away",
                        hint: "connect it and try again; if it was wiped or lost, run `coffer recover`")
                }
                return slot
            }
            accounts[identity]?.login = nil
            hasTriedPIN = true
            do {
                let session = try PKCS11Session(library, slot: slot)
                try session.logIn(pin: pin)
                let login = PKCS11Login(library, slot: slot, first: session)
                accounts[identity, default: Account()].pin = pin
                accounts[identity]?.login = login
                return login
            } catch let status as PKCS11Status where status.isWrongPIN {
                Rejections.add(pin, for: identity)
                if accounts[identity]?.pin?.equals(pin) == true { accounts[identity]?.pin = nil }
                throw status
            } catch {
                stop()
                throw error
            }
        }

        /// Many modules look for tokens only when they start, and SoftHSM misses one that another program is just
        /// logging in to. So a token counts as away only after a few starts. No PIN is involved.
        private func findSlot(_ search: () throws -> PKCS11Slot) throws -> PKCS11Slot {
            if state == .started || state == .startedByOthers, let slot = try? search() { return slot }
            for pause: UInt32 in [5_000, 25_000, 100_000] {
                try restart()
                if let slot = try? search() { return slot }
                usleep(pause)
            }
            try restart()
            return try search()
        }

        private func restart() throws {
            stop()
            guard state != .exited else { throw CofferError(.locked, "the process is exiting", hint: "start it again") }
            state = try library.initialize() ? .started : .startedByOthers
            // Set up only now, it runs before the exit handlers of the module and of the libraries under it.
            if !finalizesAtExit { atexit { PKCS11Module.finalizeAll() } }
            finalizesAtExit = true
        }

        private func stop() {
            for identity in accounts.keys { accounts[identity]?.login = nil }
            if state == .started { _ = library.functions.C_Finalize?(nil) }
            if state != .exited { state = .stopped }
        }

        private func exclusively<Value>(_ body: () throws -> Value) throws -> Value {
            do {
                return try lock.exclusively { try takingTurn { try scrubbing(.deep, body) } }
            } catch let status as PKCS11Status {
                throw status.explained
            }
        }

        /// SoftHSM rewrites a token's file at each login, and another process that starts just then reads nonsense. So
        /// Coffer's processes take turns, by a lock on the module's own file. Anyone can hold that, so the wait is short.
        private func takingTurn<Value>(_ body: () throws -> Value) rethrows -> Value {
            guard let file = try? File(path: path) else { return try body() }
            let deadline = Deadline(after: .seconds(2))
            while flock(file.descriptor, LOCK_EX | LOCK_NB) != 0, errno == EWOULDBLOCK, deadline.pause() {}
            defer { flock(file.descriptor, LOCK_UN) }
            return try body()
        }

        private static func finalizeAll() {
            for module in modules.withLock({ $0.values }) {
                module.lock.exclusively {
                    module.stop()
                    module.state = .exited
                }
            }
        }
    }
#endif
