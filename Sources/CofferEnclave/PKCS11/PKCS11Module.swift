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

    /// A login to a token, with the sessions and object handles that are valid only while it lasts.
    final class PKCS11Login: @unchecked Sendable {
        static let sessionLimit: Int = 16

        let library: PKCS11Library
        let slot: PKCS11Slot
        let sessions: Pool<PKCS11Session>
        /// The object handles of the private keys that were found so far, by label.
        let keys: Lock<[String: CK_OBJECT_HANDLE]> = Lock([:])

        fileprivate init(_ library: PKCS11Library, slot: PKCS11Slot, first: PKCS11Session) {
            (self.library, self.slot) = (library, slot)
            // A token that has no limit on sessions reports zero or all ones.
            let limits = [slot.info.ulMaxSessionCount, slot.info.ulMaxRwSessionCount].filter { $0 > 0 }
            sessions = Pool(capacity: Int(limits.reduce(CK_ULONG(Self.sessionLimit), min)), first: first) {
                try PKCS11Session(library, slot: slot)
            }
        }

        /// Throws if the token is no longer connected. Call it before trusting an empty search, because searching a
        /// disconnected token may succeed and find nothing.
        func checkPresence() throws {
            _ = try library.slot(slot.id)
        }
    }

    /// A module and the logins to its tokens. PKCS#11 shares both across the process, so there is one instance for each
    /// library.
    ///
    /// Threads hold the read lock while they use a session. Logging in or out and restarting the module take the write
    /// lock, because they invalidate sessions.
    final class PKCS11Module: @unchecked Sendable {
        private struct TokenState {
            var users: Int = 0
            /// The last PIN that the token accepted. It is kept in order to log in again if the login is lost.
            var pin: SecretBytes?
            var login: PKCS11Login?
        }

        private enum State {
            case stopped, started, startedByOthers, exited
        }

        private let library: PKCS11Library
        private let calls: DeviceCalls
        private let lock: ReadWriteLock = ReadWriteLock()
        private var state: State = .stopped
        private var hasTriedPIN: Bool = false
        private var finalizesAtExit: Bool = false
        /// The key is `PKCS11Slot.identity`.
        private var tokens: [String: TokenState] = [:]

        private static let modules: Lock<[String: PKCS11Module]> = Lock([:])

        /// Modules are loaded under a time limit, because loading one runs its code, which may wait for a device.
        private static let loading: DeviceCalls = DeviceCalls(to: "a PKCS#11 module that is being loaded", width: 1)

        private init(path: String) throws {
            library = try PKCS11Library(path: path)
            calls = DeviceCalls(to: "the PKCS#11 module \(Path.quoted(path))", width: PKCS11Login.sessionLimit)
        }

        static func at(_ path: String) throws -> PKCS11Module {
            let resolved = realpath(path, nil)
            defer { free(resolved) }
            let name = resolved.map { String(cString: $0) } ?? path
            return try modules.withLock { $0[name] }
                ?? loading.run {
                    let module = try modules.withLock { $0[name] } ?? PKCS11Module(path: path)
                    modules.withLock { $0[name] = module }
                    return module
                }
        }

        /// Runs `body` on the token that the URI names, without logging in.
        func withSlot<Value: Sendable>(
            for uri: PKCS11URI, _ body: @escaping @Sendable (PKCS11Library, PKCS11Slot) throws -> Value
        ) throws -> Value {
            try calls.run { [self] in
                try exclusively { try body(library, try findSlot { try library.slot(for: uri) }) }
            }
        }

        /// Checks the PIN, and keeps the token logged in for as long as the result lives.
        func token(_ identity: String, pin: SecretBytes) throws -> PKCS11Token {
            try calls.run { [self] in
                try exclusively {
                    if tokens[identity]?.pin?.equals(pin) != true {
                        // Restart the module before trying another PIN: SoftHSM, for one, notices a changed PIN only
                        // when it starts.
                        if hasTriedPIN, !RejectedPassphrases.contains(pin, for: identity) { stop() }
                        try logIn(to: identity, pin: pin)
                    }
                    tokens[identity]?.users += 1
                }
                // The token is made inside the device call. If the caller has timed out by now, the result is dropped,
                // and that releases the login.
                return PKCS11Token(module: self, identity: identity)
            }
        }

        /// The last release forgets the PIN and closes the token's sessions, which logs it out.
        func releaseLogin(_ identity: String) {
            calls.cleanUp { [self] in
                lock.withWriteLock {
                    tokens[identity]?.users -= 1
                    if tokens[identity]?.users == 0 { tokens[identity] = nil }
                }
            }
        }

        /// Runs `body` in a session. If it fails on an existing login, the token may have been disconnected since, so
        /// `repeatable` work is tried once more on a new login. Other work runs exactly once, under the write lock.
        func withSession<Value: Sendable>(
            of identity: String, repeatable: Bool,
            _ body: @escaping @Sendable (PKCS11Session, PKCS11Login) throws -> Value
        ) throws -> Value {
            try calls.run { [self] in try inSession(of: identity, repeatable: repeatable, body) }
        }

        private func inSession<Value>(
            of identity: String, repeatable: Bool, _ body: (PKCS11Session, PKCS11Login) throws -> Value
        ) throws -> Value {
            func run(on login: PKCS11Login) throws -> Value {
                try login.sessions.withConnection { session in try scrubbing(.deep) { try body(session, login) } }
            }
            weak var failed: PKCS11Login?
            if repeatable {
                let value: Value? = lock.withReadLock {
                    failed = tokens[identity]?.login
                    return try? failed.map(run)
                }
                if let value { return value }
            }
            return try exclusively {
                // `failed` is weak, so it is nil if another thread has replaced that login already. The module then
                // needs no second restart.
                if failed != nil { stop() }
                guard let pin = tokens[identity]?.pin else { throw PKCS11Status.wrongPIN }
                return try run(on: tokens[identity]?.login ?? logIn(to: identity, pin: pin))
            }
        }

        @discardableResult
        private func logIn(to identity: String, pin: SecretBytes) throws -> PKCS11Login {
            guard !pin.isEmpty, !RejectedPassphrases.contains(pin, for: identity) else {
                throw PKCS11Status.wrongPIN
            }
            let slot = try findSlot {
                guard let slot = try library.slots().first(where: { $0.identity == identity }) else {
                    throw CofferError.away(
                        "the token is away",
                        advice: "connect it and try again; if it was wiped or lost, \(.recover)")
                }
                return slot
            }
            tokens[identity]?.login = nil
            hasTriedPIN = true
            do {
                let session = try PKCS11Session(library, slot: slot)
                try session.logIn(pin: pin)
                let login = PKCS11Login(library, slot: slot, first: session)
                tokens[identity, default: TokenState()].pin = pin
                tokens[identity]?.login = login
                return login
            } catch let status as PKCS11Status where status.isWrongPIN {
                RejectedPassphrases.add(pin, for: identity)
                if tokens[identity]?.pin?.equals(pin) == true { tokens[identity]?.pin = nil }
                throw status
            } catch {
                stop()
                throw error
            }
        }

        /// Runs `search`, and restarts the module a few times before it reports the token as missing. Many modules look
        /// for tokens only when they start, and SoftHSM misses one that another program is logging in to. No PIN is
        /// sent, so the retries cannot lock a token.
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
            // Exit handlers run in reverse order. Registered after the module has started, this one runs before those
            // of the module and its libraries.
            if !finalizesAtExit { calls.closeAtExit(finalize) }
            finalizesAtExit = true
        }

        private func stop() {
            for identity in tokens.keys { tokens[identity]?.login = nil }
            if state == .started { _ = library.functions.C_Finalize?(nil) }
            if state != .exited { state = .stopped }
        }

        private func exclusively<Value>(_ body: () throws -> Value) throws -> Value {
            do {
                return try lock.withWriteLock { try withModuleFileLock { try scrubbing(.deep, body) } }
            } catch let status as PKCS11Status {
                throw status.explained
            }
        }

        /// Lets one Coffer process at a time run `body`, by locking the module's library file. SoftHSM rewrites a
        /// token's file at each login, and a process that starts at that moment would read it half written. Any user
        /// can lock the library, so after two seconds at most `body` runs without the lock.
        private func withModuleFileLock<Value>(_ body: () throws -> Value) rethrows -> Value {
            guard let file = try? File(path: library.path) else { return try body() }
            _ = try? FileLock.acquire(file, by: Deadline(after: min(.seconds(2), EnclaveSpec.deviceTimeout / 4)))
            defer { FileLock.release(file) }
            return try body()
        }

        @Sendable private func finalize() {
            lock.withWriteLock {
                stop()
                state = .exited
            }
        }
    }
#endif
