#if Service
    import CofferEncoding
    import CofferSystem
    import Dispatch
    import Foundation
    import Testing

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    @testable import CofferHTTP

    /// Keeps the exchange that the server hands over, so that the test can be the handler.
    private final class Inbox: RequestHandler {
        let exchange: Lock<Exchange?> = Lock(nil)
        let arrived: DispatchSemaphore = DispatchSemaphore(value: 0)

        func begin(_ exchange: Exchange) {
            self.exchange.withLock { $0 = exchange }
            arrived.signal()
        }

        func end(_ outcome: RequestOutcome) {}
    }

    /// Sends `request` to a server of its own on loopback, and lends `body` the exchange and the client's socket.
    private func serving(_ request: String, _ body: (Exchange, _ client: Int32) throws -> Void) throws {
        let (inbox, stop, stopped) = (Inbox(), try WakeupPipe(), DispatchSemaphore(value: 0))
        let listening = try ListenAddress(parsing: "127.0.0.1:0").bind().open()
        let server = try HTTPServer(socket: listening.descriptor, tls: nil, timeout: .seconds(60), handler: inbox)
        Thread.detachNewThread {
            server.run(until: stop) {}
            stopped.signal()
        }
        defer {
            stop.wake()
            stopped.wait()
        }

        var address: UnsafeMutablePointer<addrinfo>?
        try #require(getaddrinfo("127.0.0.1", listening.port, nil, &address) == 0)
        defer { freeaddrinfo(address) }
        let found = try #require(address).pointee
        let client = File(descriptor: socket(AF_INET, found.ai_socktype, 0), name: "the socket", closes: true)
        try #require(connect(client.descriptor, found.ai_addr, found.ai_addrlen) == 0)
        try client.write(Array(request.utf8))

        try #require(inbox.arrived.wait(timeout: .now() + 60) == .success)
        let exchange = try #require(inbox.exchange.withLock { $0 })
        defer { withExtendedLifetime(client) { exchange.respond(.noContent) } }
        try body(exchange, client.descriptor)
    }

    struct ServerTests {
        @Test func `a header is found in any letter case, and a repeated one is not taken as single`() throws {
            let head = "GET / HTTP/1.1\r\nHost: a\r\nidempotency-KEY: Pay-7\r\nCookie: a=1\r\nCookie: b=2\r\n\r\n"
            try serving(head) { exchange, _ in
                let headers = exchange.head.headers
                let (key, origin) = (try headers.single("Idempotency-Key"), try headers.single("Origin"))
                #expect(key == "Pay-7")
                #expect(origin == nil)
                #expect(headers["Cookie"] == ["a=1", "b=2"])
                #expect(throws: CofferError.self) { try headers.single("Cookie") }
            }
        }

        @Test func `query parameters are decoded whole, and are no part of the path`() throws {
            try serving("GET /keys?name=a%20b%00c&all&limit=5 HTTP/1.1\r\nHost: a\r\n\r\n") { exchange, _ in
                let query = exchange.head.query
                #expect(exchange.head.path == "/keys")
                #expect(query.names == ["name", "all", "limit"])
                #expect(query.names.map { query[$0] } == [["a b\0c"], [""], ["5"]])
            }
        }

        @Test func `a handler can tell that the client has hung up`() throws {
            try serving("GET / HTTP/1.1\r\nHost: a\r\n\r\n") { exchange, client in
                #expect(!exchange.hasClientHungUp)
                shutdown(client, Int32(SHUT_RDWR))
                let deadline = Deadline(after: .seconds(30))
                while !exchange.hasClientHungUp, deadline.pause() {}
                #expect(exchange.hasClientHungUp)
            }
        }
    }
#endif
