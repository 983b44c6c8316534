import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// One request and its one response. The server's thread and the handler's threads share it.
package final class Exchange: Sendable {
    /// What the server is to do next.
    enum Step {
        case readBody(SizeLimit, then: @Sendable ([UInt8]) -> Void)
        case respond(Response)
        /// The handler has not decided yet, so the server suspends the connection.
        case suspend
    }

    /// What the handler has learnt about the request, for the log and the metrics. A note must never hold text that the
    /// client chose freely.
    package struct Notes: Sendable {
        package var route: String?
        package var client: String?
        package var user: String?
        package var method: String?
        package var calls: Int?
    }

    private struct State {
        var step: Step = .suspend
        /// Resumes the connection. It is set while the connection is suspended.
        var resume: (@Sendable () -> Void)?
        var isAnswered: Bool = false
        var expiry: (@Sendable (CofferError) -> Void)?
        /// The client's socket. It is nil once the request is over, since the descriptor may then be reused.
        var socket: Int32?
        /// Nil until the request is admitted.
        var tenant: Tenant?
        var heldBytes: Int = 0
        var notes: Notes = Notes()
    }

    package let head: RequestHead
    /// The client's `X-Request-Id`, or one that the server made up if the client sent none.
    package let id: String
    private let budget: RequestBudget
    private let state: Lock<State>

    init(_ head: RequestHead, id: String, socket: Int32, budget: RequestBudget) {
        self.head = head
        self.id = id
        self.budget = budget
        state = Lock(State(socket: socket))
    }

    deinit { account(for: 0) }

    /// Whom the request's work is for.
    package var tenant: Tenant { state.withLock { $0.tenant } ?? .anonymous }

    /// Whether a response has been chosen, which may be the error for a timeout. Work that has not begun is then
    /// pointless.
    package var isAnswered: Bool { state.withLock { $0.isAnswered } }

    /// Whether the client has closed its end of the connection, so that it will not read an answer.
    ///
    /// Each use makes a system call. A client that only shuts down its sending half counts as gone too.
    package var hasClientHungUp: Bool { state.withLock { $0.socket.map(hasPeerClosed) ?? true } }

    package var notes: Notes { state.withLock { $0.notes } }

    package func note(_ change: (inout Notes) -> Void) {
        state.withLock { change(&$0.notes) }
    }

    /// Asks the server to read the body, and then to call `handle` on the server's thread. If the body is past the
    /// limit, or there is no memory for it, the server responds with the error and does not call `handle`.
    package func readBody(limit: SizeLimit, then handle: @escaping @Sendable ([UInt8]) -> Void) {
        advance(to: .readBody(limit, then: handle))
    }

    /// Sends the response. A second response to the same request is ignored.
    package func respond(_ response: Response) {
        advance(to: .respond(response))
    }

    /// Closes the connection without an answer, where any answer could be a false one. `error` goes to the log.
    package func hangUp(because error: CofferError) {
        state.withLock { if let socket = $0.socket { shutdown(socket, Int32(SHUT_RDWR)) } }
        respond(.failure(error))
    }

    /// Has `answer` respond if the request times out, in place of the server's plain 503.
    package func onExpiry(_ answer: @escaping @Sendable (CofferError) -> Void) {
        state.withLock { if !$0.isAnswered { $0.expiry = answer } }
    }

    /// Counts the request against a tenant's share, from now until it is over. Call it once, before anything is held.
    /// Throws if the tenant has too many requests under way.
    package func admit(for tenant: Tenant) throws {
        try state.withLock { state in
            guard state.socket != nil else { return }
            try budget.connections.withLock { try $0.take(1, for: tenant, of: "connections") }
            state.tenant = tenant
        }
    }

    /// Counts more bytes against the memory budget until the request is over. Throws if they do not fit its tenant's
    /// share.
    package func hold(_ count: Int) throws {
        try state.withLock { state in
            let (more, tenant) = (Self.counted(state.heldBytes + count) - Self.counted(state.heldBytes), state.tenant)
            if more > 0 { try budget.memory.withLock { try $0.take(more, for: tenant ?? .anonymous, of: "memory") } }
            state.heldBytes += count
        }
    }

    /// As `hold`, but it waits for other requests to give memory back.
    package func hold(_ count: Int, by deadline: Deadline) throws {
        let tenant = tenant
        while true {
            do {
                return try hold(count)
            } catch {
                guard !isAnswered,
                    budget.memory.wait(until: deadline, for: { $0.allows(count, for: tenant) ? () : nil }) != nil
                else { throw error }
            }
        }
    }

    /// Gives back bytes that were held and are not needed after all.
    package func release(_ count: Int) {
        state.withLock { account(for: max(0, $0.heldBytes - count), in: &$0) }
    }

    /// Raises the bytes that this request counts against the budget to `count`. Throws as `hold` does.
    package func hold(atLeast count: Int) throws {
        guard count > RequestBudget.allowance else { return }
        try hold(max(0, count - state.withLock { $0.heldBytes }))
    }

    /// Sets the bytes that this request counts against the budget. This cannot fail, as it is for memory that is
    /// already allocated.
    func account(for count: Int) {
        state.withLock { account(for: count, in: &$0) }
    }

    private func account(for count: Int, in state: inout State) {
        let (more, tenant) = (Self.counted(count) - Self.counted(state.heldBytes), state.tenant ?? .anonymous)
        state.heldBytes = count
        guard more != 0 else { return }
        budget.memory.withLock { $0.add(more, for: tenant) }
        budget.memory.wakeAll()
    }

    private static func counted(_ heldBytes: Int) -> Int { max(0, heldBytes - RequestBudget.allowance) }

    private func advance(to step: Step) {
        let resume = state.withLock { state -> (@Sendable () -> Void)? in
            guard !state.isAnswered else { return nil }
            if case .respond = step { (state.isAnswered, state.expiry) = (true, nil) }
            state.step = step
            return state.resume.take()
        }
        resume?()
    }
}

// Only the server calls these.
extension Exchange {
    /// Takes the handler's next step. If that is `suspend`, `resume` is called once the handler has decided.
    func nextStep(onResume resume: @escaping @Sendable () -> Void) -> Step {
        state.withLock { state in
            if case .suspend = state.step { state.resume = resume }
            defer { state.step = .suspend }
            return state.step
        }
    }

    /// Answers a request whose handler has run out of time.
    func expire(with error: CofferError) {
        let expiry = state.withLock { $0.expiry }
        // If the handler has its own answer to a timeout, only that is used. A plain failure could otherwise overtake a
        // response that another thread has just completed.
        if let expiry { expiry(error) } else { respond(.failure(error)) }
    }

    /// Ends the exchange. Its closures are released, since they may refer back to it.
    func close() {
        state.withLock { state in
            if let tenant = state.tenant { budget.connections.withLock { $0.add(-1, for: tenant) } }
            (state.isAnswered, state.step, state.resume, state.expiry, state.socket) = (true, .suspend, nil, nil, nil)
        }
    }
}
