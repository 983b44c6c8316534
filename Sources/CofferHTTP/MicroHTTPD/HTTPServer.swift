#if Service
    internal import CMicroHTTPD
    import CofferEncoding
    import CofferSecrets
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// An HTTP server on libmicrohttpd. It runs on one thread, which blocks on nothing but its sockets.
    ///
    /// While the handler works on a request, its connection is suspended. `schedule` is the only method that other
    /// threads may call.
    package final class HTTPServer: @unchecked Sendable {
        /// How long an idle connection stays open. Load balancers wait less, so they close first and never reuse a
        /// connection that the server is closing.
        static let idleTimeout: Duration = .seconds(120)
        /// How often deadlines are checked. libmicrohttpd's own timeout is no use, since every byte that arrives
        /// restarts it.
        private static let sweepMilliseconds: Int32 = 200
        private static let maxConnections: Int = 4096
        private static let memoryForBodies: Int = 128 << 20

        let handler: any RequestHandler
        let timeout: Duration
        let requiresCertificates: Bool
        private(set) var isDraining: Bool = false
        var lingering: LingeringSockets = LingeringSockets()

        private let listener: Int32
        /// Set when `accept` fails for lack of descriptors or memory, so that the server does not spin. The next sweep
        /// clears it.
        private var isAcceptPaused: Bool = false
        private var daemon: OpaquePointer?
        private var connections: [OpaquePointer: Connection] = [:]
        private let connectionLimit: Int
        private let budget: RequestBudget
        private let wakeup: WakeupPipe
        private let scheduled: Lock<(connections: [Connection], isAsleep: Bool)> = Lock(([], false))
        private let idPrefix: String
        private var requestCount: Int = 0

        /// Takes over a listening socket.
        package init(socket: Int32, tls: TLS?, timeout: Duration, handler: any RequestHandler) throws {
            listener = socket
            connectionLimit = try raiseDescriptorLimit(forConnections: Self.maxConnections)
            budget = RequestBudget(bytes: Self.memoryForBodies, connections: connectionLimit)
            self.handler = handler
            self.timeout = timeout
            requiresCertificates = tls?.clientAuthorities != nil
            coffer_return_large_blocks()
            wakeup = try WakeupPipe()
            idPrefix = try randomBytes(6).hex + "-"
            daemon = scrubbing(.deep) {
                tls.map { $0.key.withBytes { start(tls, key: $0.baseAddress) } } ?? start(nil, key: nil)
            }
            guard daemon != nil else {
                throw CofferError(
                    .failed, "libmicrohttpd did not start",
                    hint: "check that it was built with TLS, and the limit on open files (ulimit -n)")
            }
        }

        /// Serves until `stop` is woken. It then takes no new connections, and returns once the requests that have
        /// begun are answered.
        ///
        /// Every phase of a request has a deadline, so this returns even if a client or a worker is stuck.
        package func run(until stop: WakeupPipe, whenDraining: () -> Void) {
            var nextSweep = ContinuousClock.now
            while !isDraining || !connections.isEmpty {
                let (mustStop, hasNewConnections) = wait(orFor: isDraining ? -1 : stop.readEnd)
                if hasNewConnections { acceptConnections() }
                let ready = scheduled.withLock { scheduled in
                    defer { scheduled = ([], false) }
                    return scheduled.connections
                }
                for connection in ready { connection.resume() }
                MHD_run(daemon)
                lingering.drain()
                evictConnections()
                if mustStop {
                    isDraining = true
                    close(listener)
                    whenDraining()
                    // Idle connections stay open until the next sweep, in case a request is already on its way.
                    nextSweep = .now + .milliseconds(Self.sweepMilliseconds)
                } else if case let now = ContinuousClock.now, now >= nextSweep {
                    sweep(at: now)
                    nextSweep = now + .milliseconds(Self.sweepMilliseconds)
                }
            }
            MHD_stop_daemon(daemon)
        }

        /// Asks the server's thread to resume a suspended connection. The pipe is written only if that thread is
        /// asleep, which saves a system call under load.
        func schedule(_ connection: Connection) {
            let isAsleep = scheduled.withLock { scheduled in
                scheduled.connections.append(connection)
                defer { scheduled.isAsleep = false }
                return scheduled.isAsleep
            }
            if isAsleep { wakeup.wake() }
        }

        func makeExchange(_ head: RequestHead, socket: Int32) -> Exchange {
            requestCount += 1
            let given = head.headers["x-request-id"].first.flatMap {
                $0.isEmpty ? nil : String(decoding: $0.utf8.prefix(200), as: UTF8.self)
            }
            return Exchange(head, id: given ?? idPrefix + String(requestCount), socket: socket, budget: budget)
        }

        private var mayAccept: Bool { !isDraining && !isAcceptPaused && connections.count < connectionLimit }

        /// Accepts waiting connections. libmicrohttpd could do this itself, but once descriptors have run out it
        /// accepts nothing until one of its own connections closes.
        private func acceptConnections() {
            // Only a few are accepted in each round, so that a flood of connections delays no request.
            for _ in 0..<16 where mayAccept {
                var (storage, length) = (sockaddr_storage(), socklen_t(MemoryLayout<sockaddr_storage>.size))
                let failure: Int32? = withUnsafeMutableBytes(of: &storage) { bytes in
                    let peer = bytes.baseAddress?.assumingMemoryBound(to: sockaddr.self)
                    let socket = accept(listener, peer, &length)
                    guard socket >= 0 else { return errno }
                    makeNonBlocking(socket)
                    MHD_add_connection(daemon, socket, peer, length)
                    return nil
                }
                guard let failure else { continue }
                isAcceptPaused = [EMFILE, ENFILE, ENOBUFS, ENOMEM].contains(failure)
                return
            }
        }

        /// Sleeps until there is something to do, and says whether `stop` is readable and whether connections wait.
        private func wait(orFor stop: Int32) -> (mustStop: Bool, hasNewConnections: Bool) {
            var pending: UInt64 = 0
            let hasWork = MHD_get_timeout(daemon, &pending) == coffer_http_yes
            let maySleep = scheduled.withLock { scheduled in
                scheduled.isAsleep = !hasWork && scheduled.connections.isEmpty
                return scheduled.isAsleep
            }
            // On a system without epoll there is no descriptor to watch, so libmicrohttpd is run every millisecond.
            let events = coffer_http_events(daemon)
            var watched = ([stop, wakeup.readEnd, mayAccept ? listener : -1, events] + lingering.descriptors).map {
                pollfd(fd: $0, events: Int16(POLLIN), revents: 0)
            }
            poll(&watched, nfds_t(watched.count), !maySleep ? 0 : events < 0 ? 1 : Self.sweepMilliseconds)
            if watched[1].revents != 0 { wakeup.clear() }
            return (watched[0].revents != 0, watched[2].revents != 0)
        }

        private func sweep(at now: ContinuousClock.Instant) {
            isAcceptPaused = false
            for connection in connections.values {
                guard let deadline = connection.deadline else { continue }
                if now >= deadline || isDraining && connection.isIdle { connection.expire() }
            }
        }

        /// Closes some connections when their number nears the limit, since at the limit no client could connect. Those
        /// that no authenticated client has used go first, and then those with no request under way, the oldest first.
        private func evictConnections() {
            let spare = connectionLimit / 16
            guard connections.count > connectionLimit - spare else { return }
            let open = connections.values.filter { $0.deadline != nil }
            guard open.count > connectionLimit - spare else { return }
            let candidates = open.filter { $0.isIdle || $0.isReadingHead }.sorted {
                ($0.isAuthenticated ? 1 : 0, $0.deadline ?? .now) < ($1.isAuthenticated ? 1 : 0, $1.deadline ?? .now)
            }
            for connection in candidates.prefix(spare) { connection.shutDown() }
        }
    }

    // libmicrohttpd calls back through C function pointers, which get the server as their context.
    extension HTTPServer {
        private func start(_ tls: TLS?, key: UnsafeRawPointer?) -> OpaquePointer? {
            let onConnection: MHD_NotifyConnectionCallback = { context, handle, _, event in
                guard let server = HTTPServer.from(context), let handle else { return }
                server.connections[handle] =
                    event == coffer_http_connected ? Connection(handle, of: server) : nil
            }
            let onRequest: MHD_AccessHandlerCallback = { context, handle, path, method, _, data, count, _ in
                guard let connection = HTTPServer.connection(handle, context), let path, let method, let count else {
                    return coffer_http_no
                }
                let piece = UnsafeRawBufferPointer(start: data, count: count.pointee)
                count.pointee = 0
                return connection.advance(method: method, path: path, piece: piece) ? coffer_http_yes : coffer_http_no
            }
            let onCompletion: MHD_RequestCompletedCallback = { context, handle, _, reason in
                HTTPServer.connection(handle, context)?
                    .requestEnded(wasAnswered: reason == coffer_http_answered)
            }
            return coffer_http_start(
                UInt32(connectionLimit), key, tls?.certificates, tls?.clientAuthorities, TLS.priorities,
                Unmanaged.passUnretained(self).toOpaque(), onConnection,
                { context, _, handle in
                    HTTPServer.connection(handle, context)?.requestLineArrived()
                    return nil
                }, onRequest, onCompletion)
        }

        private static func from(_ context: UnsafeMutableRawPointer?) -> HTTPServer? {
            context.map { Unmanaged<HTTPServer>.fromOpaque($0).takeUnretainedValue() }
        }

        private static func connection(_ handle: OpaquePointer?, _ context: UnsafeMutableRawPointer?) -> Connection? {
            handle.flatMap { from(context)?.connections[$0] }
        }
    }
#endif
