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
    /// Starting a session costs more than using a key, so the session is kept open. With a resource manager it stays
    /// open until exit. Without one, it is closed after a second of idleness, or when another process waits for the
    /// TPM.
    final class TPMDevice: @unchecked Sendable {
        let address: TPMAddress

        // This lock guards all the properties below it.
        private let lock: FairLock = FairLock()
        private let parent: TPMObject = TPMObject()
        private var session: TPMSession?
        private var lastUse: ContinuousClock.Instant = .now
        private var hasIdleWatcher: Bool = false
        private var hasExited: Bool = false

        private static let pollMicroseconds: UInt32 = 50_000
        private static let idleTimeout: Duration = .seconds(1)

        private static let devices: Lock<[String: TPMDevice]> = {
            atexit { TPMDevice.closeAll() }
            return Lock([:])
        }()

        private init(_ address: TPMAddress) {
            self.address = address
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
        func withSession<Value>(_ body: (TPMSession) throws -> Value) throws -> Value {
            try exclusively {
                if let value = try? session.map(body) { return value }
                return try body(restart())
            }
        }

        /// Runs `body` exactly once, in a new session. Use it for work that must not be repeated, such as sending a
        /// passphrase.
        func withNewSession<Value>(_ body: (TPMSession) throws -> Value) throws -> Value {
            try exclusively { try body(restart()) }
        }

        /// Runs `body` without a session, so it works even if the TPM's slots are full or its owner hierarchy has a
        /// password.
        func withConnection<Value>(_ body: (TPMConnection) throws -> Value) throws -> Value {
            try exclusively {
                session = nil
                let idle = try TPMSession(at: address, parent: parent)
                return try withExtendedLifetime(idle) { try body(idle.tpm) }
            }
        }

        private func exclusively<Value>(_ body: () throws -> Value) throws -> Value {
            try lock.withLock {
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
            if !address.isManaged, !hasIdleWatcher { try startIdleWatcher() }
            return new
        }

        private func startIdleWatcher() throws {
            try startThread(named: "coffer.tpm") { [self] in
                repeat { usleep(Self.pollMicroseconds) } while lock.withLock(keepSessionIfActive)
            }
            hasIdleWatcher = true
        }

        private func keepSessionIfActive() -> Bool {
            if .now - lastUse > Self.idleTimeout || session?.processLock?.hasWaiter == true { session = nil }
            hasIdleWatcher = session != nil
            return hasIdleWatcher
        }

        private static func closeAll() {
            for device in devices.withLock({ $0.values }) {
                device.lock.withLock { (device.session, device.hasExited) = (nil, true) }
            }
        }
    }
#endif
