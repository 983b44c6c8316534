#if Service
    internal import CMicroHTTPD
    import CofferEncoding
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// One client's socket, and the state of the request on it. Only the server's thread uses it.
    final class Connection: @unchecked Sendable {
        enum Phase {
            case idle
            /// The request line has arrived, and the headers are still to come.
            case readingHead
            /// The head has arrived and announces no body, but libmicrohttpd has one more callback to make.
            case endingHead
            case readingBody(SizeLimit, then: @Sendable ([UInt8]) -> Void)
            /// libmicrohttpd cannot respond in the middle of a body, so the rest of it is discarded first.
            case skippingBody(Response)
            /// The handler is working on the request.
            case waiting
            case answering
        }

        private unowned let server: HTTPServer
        private let handle: OpaquePointer
        private let descriptor: Int32
        private let peer: String
        private var tls: MutualTLSSession?

        private(set) var phase: Phase = .idle
        /// The time by which the present phase must end, or nil once the socket has been shut down.
        private(set) var deadline: ContinuousClock.Instant?
        /// Whether the handler has authenticated a request on this connection.
        private(set) var isAuthenticated: Bool = false

        private var start: ContinuousClock.Instant = .now
        private var exchange: Exchange?
        private var body: [UInt8] = []
        /// The announced length of the body, or nil if it is chunked.
        private var bodyLength: Int?
        private var hasUnreadBody: Bool = false
        private var answer: (status: Int, error: CofferError?)?

        init(_ handle: OpaquePointer, of server: HTTPServer) {
            self.server = server
            self.handle = handle
            descriptor = coffer_http_socket(handle)
            peer = numericName(of: coffer_http_peer(handle)).host
            if server.requiresCertificates { tls = MutualTLSSession(coffer_http_tls_session(handle)) }
            deadline = .now + server.timeout
        }

        var isIdle: Bool { if case .idle = phase { true } else { false } }
        var isReadingHead: Bool { if case .readingHead = phase { true } else { false } }

        func requestLineArrived() {
            (start, answer) = (.now, nil)
            enter(.readingHead, for: server.timeout)
        }

        /// Handles one callback of libmicrohttpd, and returns false if the connection is to be closed.
        ///
        /// There is a callback for the head, one for each piece of the body, and one for the body's end. A callback
        /// that suspended the connection is repeated when it resumes.
        func advance(method: UnsafePointer<CChar>, path: UnsafePointer<CChar>, piece: UnsafeRawBufferPointer) -> Bool {
            // A socket that was shut down still yields what it had received, but no response could be sent on it.
            guard deadline != nil else { return false }
            switch phase {
            case .readingHead:
                guard let head = head(method: method, path: path) else { return false }
                exchange = server.makeExchange(head, socket: descriptor)
                hasUnreadBody = true
                do { bodyLength = try head.checkedBodyLength() } catch { return send(.failure(error)) }
                hasUnreadBody = bodyLength != 0
                if hasUnreadBody { return begin() }
                // libmicrohttpd closes the connection if a request is answered before its last callback.
                phase = .endingHead
                return true
            case .endingHead: return begin()
            case .readingBody(let limit, let handle):
                guard piece.isEmpty else { return take(piece, limit: limit) }
                return deliverBody(to: handle)
            case .skippingBody(let response):
                hasUnreadBody = !piece.isEmpty
                return hasUnreadBody || send(response)
            case .waiting: return takeNextStep()
            case .idle, .answering: return false
            }
        }

        func requestEnded(wasAnswered: Bool) {
            let cause = answer ?? (400, .unreadable)
            exchange?.close()
            isAuthenticated = isAuthenticated || exchange.flatMap { $0.notes.client ?? $0.notes.user } != nil
            server.handler.end(
                RequestOutcome(
                    peer: peer, exchange: exchange, status: cause.status,
                    error: cause.error ?? (wasAnswered ? nil : .undelivered), duration: .now - start))
            if hasUnreadBody, wasAnswered { server.lingering.add(descriptor) }
            (exchange, body, hasUnreadBody) = (nil, [], false)
            enter(.idle, for: HTTPServer.idleTimeout)
        }

        func resume() {
            MHD_resume_connection(handle)
        }

        func expire() {
            switch phase {
            case .waiting:
                exchange?.expire(with: .late(after: server.timeout))
                return
            case .readingHead, .endingHead, .readingBody: answer = (408, .slow(after: server.timeout))
            case .skippingBody(let response): answer = (response.status, response.error)
            case .idle, .answering: break
            }
            shutDown()
        }

        /// Shuts the socket down without closing it. libmicrohttpd owns it, and closes it on finding it dead.
        func shutDown() {
            deadline = nil
            shutdown(descriptor, Int32(SHUT_RDWR))
        }

        private func enter(_ phase: Phase, for time: Duration) {
            self.phase = phase
            if deadline != nil { deadline = .now + time }
        }

        private func head(method: UnsafePointer<CChar>, path: UnsafePointer<CChar>) -> RequestHead? {
            let certificate = tls?.certificate()
            guard certificate != nil || tls == nil else { return nil }
            return RequestHead(
                method: String(cString: method), path: String(cString: path), query: fields(coffer_http_query),
                headers: fields(coffer_http_headers), peer: peer, certificate: certificate)
        }

        private func fields(_ kind: MHD_ValueKind) -> RequestFields {
            // The lengths matter: a C string would end at a `%00`, and so stand for another value than was sent.
            let add: MHD_KeyValueIteratorN = { fields, _, name, nameCount, value, valueCount in
                fields?.assumingMemoryBound(to: RequestFields.self).pointee.append(
                    String(decoding: UnsafeRawBufferPointer(start: name, count: nameCount), as: UTF8.self),
                    String(decoding: UnsafeRawBufferPointer(start: value, count: valueCount), as: UTF8.self))
                return coffer_http_yes
            }
            var fields = RequestFields()
            _ = withUnsafeMutablePointer(to: &fields) { MHD_get_connection_values_n(handle, kind, add, $0) }
            return fields
        }

        private func begin() -> Bool {
            guard let exchange else { return false }
            enter(.waiting, for: server.timeout)
            server.handler.begin(exchange)
            return takeNextStep()
        }

        /// Does what the handler has asked for, or suspends the connection until the handler has decided.
        private func takeNextStep() -> Bool {
            guard let exchange else { return false }
            switch exchange.nextStep(onResume: { [server] in server.schedule(self) }) {
            case .suspend:
                MHD_suspend_connection(handle)
                return true
            case .respond(let response): return send(response)
            case .readBody(let limit, let handle):
                guard hasUnreadBody else { return deliverBody(to: handle) }
                guard bodyLength ?? 0 <= limit.bytes else { return send(.failure(limit.exceeded)) }
                phase = .readingBody(limit, then: handle)
                return true
            }
        }

        private func take(_ piece: UnsafeRawBufferPointer, limit: SizeLimit) -> Bool {
            do {
                try limit.check(body.count + piece.count)
                // Only bytes that have arrived count against the budget. Reserved capacity uses no memory until it is
                // written.
                try exchange?.hold(piece.count)
                if body.count + piece.count > body.capacity, let length = bodyLength {
                    body.reserveCapacity(min(length, 128 * (body.count + piece.count)))
                }
                body += piece
            } catch {
                (phase, body) = (.skippingBody(.failure(error)), [])
                exchange?.account(for: 0)
            }
            return true
        }

        private func deliverBody(to handle: ([UInt8]) -> Void) -> Bool {
            hasUnreadBody = false
            enter(.waiting, for: server.timeout)
            handle(body)
            body = []
            return takeNextStep()
        }

        private func send(_ response: Response) -> Bool {
            // A response stays in memory until the client has read it, so it counts against the budget. It is sent even
            // if it does not fit, because its work is done; later requests are refused instead.
            if response.length > RequestBudget.allowance { exchange?.account(for: response.length) }
            answer = (response.status, response.error)
            enter(.answering, for: server.timeout)
            guard let made = response.makeBody() else { return false }
            defer { MHD_destroy_response(made) }
            if let type = response.type { MHD_add_response_header(made, "Content-Type", type) }
            if let id = exchange?.id, id.utf8.allSatisfy({ (0x20..<0x7F).contains($0) }) {
                MHD_add_response_header(made, "X-Request-Id", id)
            }
            if server.isDraining { MHD_add_response_header(made, "Connection", "close") }
            for (name, value) in response.headers { MHD_add_response_header(made, name, value) }
            return MHD_queue_response(handle, UInt32(response.status), made) == coffer_http_yes
        }
    }

    extension CofferError {
        fileprivate static let unreadable: CofferError = CofferError(
            .badInput, "the request is not HTTP, has too long a head, or broke off", hint: "check the client")
        fileprivate static let undelivered: CofferError = CofferError(
            .failed, "the connection closed before the answer was sent", hint: "check the client's timeout")

        fileprivate static func slow(after time: Duration) -> CofferError {
            CofferError(.badInput, "the request took more than \(time) to come", hint: "raise the service's timeout")
        }

        fileprivate static func late(after time: Duration) -> CofferError {
            CofferError(
                .failed, "the request was not finished in \(time)",
                hint: "see /healthcheck; if anything came of it after all, the journal has that under its X-Request-Id")
        }
    }
#endif
