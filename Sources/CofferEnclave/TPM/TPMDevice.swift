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
    /// Starting a session costs more than using a key, so it is kept: for good under a resource manager, and otherwise
    /// until it has been idle for a second or another process wants its turn.
    final class TPMDevice: @unchecked Sendable {
        let address: TPMAddress

        // This guards all that follows.
        private let threads: FairLock = FairLock()
        private let parent: TPMObject = TPMObject()
        private var session: TPMSession?
        private var lastUse: ContinuousClock.Instant = .now
        private var isWatched: Bool = false
        private var hasExited: Bool = false

        private static let sliceMicroseconds: UInt32 = 50_000
        private static let longestIdle: Duration = .seconds(1)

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

        /// Runs work that does no harm if it is done twice, as it is when the session has died since its last use.
        func withSession<Value>(_ body: (TPMSession) throws -> Value) throws -> Value {
            try exclusively {
                if let value = try? session.map(body) { return value }
                return try body(restart())
            }
        }

        /// Runs work exactly once, such as work that presents a passphrase.
        func withNewSession<Value>(_ body: (TPMSession) throws -> Value) throws -> Value {
            try exclusively { try body(restart()) }
        }

        /// Runs work that loads nothing, and so needs neither a free slot nor the owner hierarchy.
        func withConnection<Value>(_ body: (TPMConnection) throws -> Value) throws -> Value {
            try exclusively {
                session = nil
                let idle = try TPMSession(at: address, parent: parent)
                return try withExtendedLifetime(idle) { try body(idle.tpm) }
            }
        }

        private func exclusively<Value>(_ body: () throws -> Value) throws -> Value {
            try threads.withLock {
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
            if !address.isManaged, !isWatched { try watch() }
            return new
        }

        private func watch() throws {
            try startThread(named: "coffer.tpm") { [self] in
                repeat { usleep(Self.sliceMicroseconds) } while threads.withLock(keepsSession)
            }
            isWatched = true
        }

        private func keepsSession() -> Bool {
            if .now - lastUse > Self.longestIdle || session?.turn?.isWanted == true { session = nil }
            isWatched = session != nil
            return isWatched
        }

        private static func closeAll() {
            for device in devices.withLock({ $0.values }) {
                device.threads.withLock { (device.session, device.hasExited) = (nil, true) }
            }
        }
    }
#endif
