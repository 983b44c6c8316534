#if TPM
    import CofferEncoding
    import CofferSecrets
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// One TPM, which all the threads and wallets of a process share through one session.
    ///
    /// Starting a session costs more than using a key, so the session is kept open. It is closed after a second of
    /// idleness, or when another process waits for the TPM. That holds under a resource manager too: the kernel's never
    /// refreshes a saved session, and one that grows too old makes other programs fail with `TPM_RC_CONTEXT_GAP`.
    final class TPMDevice: @unchecked Sendable {
        let address: TPMAddress

        // Calls run one at a time, and only they touch the properties below.
        private let calls: DeviceCalls
        private let parent: TPMObject = TPMObject()
        private var session: TPMSession?
        private var lastUse: ContinuousClock.Instant = .now
        private var hasIdleWatcher: Bool = false
        private var hasExited: Bool = false

        private static let pollMicroseconds: UInt32 = 50_000
        private static let idleTimeout: Duration = .seconds(1)

        private static let devices: Lock<[String: TPMDevice]> = Lock([:])

        private init(_ address: TPMAddress) {
            self.address = address
            calls = DeviceCalls(to: "the TPM at \(address.tcti)", width: 1)
            calls.closeAtExit { [self] in (session, hasExited) = (nil, true) }
        }

        static func at(_ address: TPMAddress) -> TPMDevice {
            devices.withLock { devices in
                let device = devices[address.identity] ?? TPMDevice(address)
                devices[address.identity] = device
                return device
            }
        }

        /// Runs `body` in the open session. If that fails, the session may have died, so `body` runs again in a new
        /// one. It must therefore be safe to repeat.
        func withSession<Value: Sendable>(_ body: @escaping @Sendable (TPMSession) throws -> Value) throws -> Value {
            try exclusively { [self] in
                if let value = try? session.map(body) { return value }
                return try body(restart())
            }
        }

        /// Runs `body` exactly once, in a new session. Use it for work that must not be repeated, such as sending a
        /// passphrase.
        func withNewSession<Value: Sendable>(_ body: @escaping @Sendable (TPMSession) throws -> Value) throws -> Value {
            try exclusively { [self] in try body(restart()) }
        }

        /// Runs `body` without a session, so it works even if the TPM's slots are full or its owner hierarchy has a
        /// password.
        func withConnection<Value: Sendable>(_ body: @escaping @Sendable (TPMConnection) throws -> Value) throws
            -> Value
        {
            try exclusively { [self] in
                session = nil
                let idle = try TPMSession(at: address, parent: parent)
                return try withExtendedLifetime(idle) { try body(idle.tpm) }
            }
        }

        private func exclusively<Value: Sendable>(_ body: @escaping @Sendable () throws -> Value) throws -> Value {
            try calls.run { [self] in
                guard !hasExited else { throw CofferError(.locked, "the process is exiting", hint: "start it again") }
                defer { lastUse = .now }
                do {
                    return try scrubbing(.deep, body)
                } catch {
                    session = nil
                    throw (error as? TPMStatus)?.explained(at: address) ?? error
                }
            }
        }

        private func restart() throws -> TPMSession {
            session = nil
            let new = try TPMSession(at: address, parent: parent)
            try new.start()
            session = new
            if !hasIdleWatcher { try startIdleWatcher() }
            return new
        }

        private func startIdleWatcher() throws {
            try startThread(named: "coffer.tpm") { [self] in
                repeat { usleep(Self.pollMicroseconds) } while (try? calls.run(keepSessionIfActive)) ?? true
            }
            hasIdleWatcher = true
        }

        @Sendable private func keepSessionIfActive() -> Bool {
            if .now - lastUse > Self.idleTimeout || session?.processLock?.hasWaiter == true { session = nil }
            hasIdleWatcher = session != nil
            return hasIdleWatcher
        }
    }
#endif
