import CofferEncoding
import CofferHTTP
import CofferSystem

/// Gathers the replies to the calls of one request from any threads, and answers once it has them all.
final class Replies: Sendable {
    /// What is kept of a call in order to reply to it.
    struct Slot {
        /// Nil for a notification, which gets no reply.
        let id: JSON?
        /// One of a fixed list of names.
        let method: String
    }

    private struct State {
        var replies: [[UInt8]?]
        var missing: Int
        var firstError: CofferError?
        var lateErrors: [Int: LateError] = [:]
    }

    /// Makes a call's own error out of the one that says that time ran out.
    typealias LateError = @Sendable (CofferError) -> any Error

    /// The memory that is set aside for each call's reply before any work is done.
    static let usualSize: Int = 512

    let exchange: Exchange
    private let slots: [Slot]
    private let isBatch: Bool
    private let metrics: Metrics
    private let state: Lock<State>

    init(to exchange: Exchange, slots: [Slot], isBatch: Bool, metrics: Metrics) {
        self.exchange = exchange
        self.slots = slots
        self.isBatch = isBatch
        self.metrics = metrics
        state = Lock(State(replies: slots.map { _ in nil }, missing: slots.count))
        // What was signed in time is still handed over.
        exchange.onExpiry { [self] error in
            let lateErrors = state.withLock { $0.lateErrors }
            for index in slots.indices { set(index, to: .failure(lateErrors[index]?(error) ?? error)) }
        }
    }

    /// Sets what a call is told if time runs out. False if it has already, and the client is told what was set before.
    @discardableResult
    func onExpiry(of index: Int, _ error: @escaping LateError) -> Bool {
        exchange.ifStillOpen { state.withLock { $0.lateErrors[index] = error } }
    }

    /// A whole answer that is one error, for a body with no calls to reply to.
    static func response(_ failure: CallFailure) -> Response {
        var response = Response.json(["jsonrpc": "2.0", "id": .null, "error": failure.json])
        response.error = failure.cause
        return response
    }

    /// As `set`, for a reply whose size the request does not bound.
    func hold(_ index: Int, _ result: Result<JSON, any Error>) {
        let reply = encoded(index, result)
        do {
            if reply.bytes.count > Self.usualSize { try exchange.hold(reply.bytes.count) }
            store(reply, at: index)
        } catch {
            set(index, to: .failure(error))
        }
    }

    /// Only the first result of a call counts.
    func set(_ index: Int, to result: Result<JSON, any Error>) {
        store(encoded(index, result), at: index)
    }

    private func encoded(_ index: Int, _ result: Result<JSON, any Error>) -> (bytes: [UInt8], error: CofferError?) {
        func reply(_ name: String, _ value: JSON) -> [UInt8] {
            slots[index].id.map { JSON.object([.init("jsonrpc", "2.0"), .init("id", $0), .init(name, value)]).bytes }
                ?? []
        }
        switch result.mapError(CallFailure.init) {
        case .success(let value): return (reply("result", value), nil)
        case .failure(let failure): return (reply("error", failure.json), failure.cause)
        }
    }

    private func store(_ reply: (bytes: [UInt8], error: CofferError?), at index: Int) {
        let complete = state.withLock { state -> State? in
            guard state.replies[index] == nil else { return nil }
            metrics.countCall(method: slots[index].method, failure: reply.error?.code)
            state.replies[index] = reply.bytes
            state.firstError = state.firstError ?? reply.error
            state.missing -= 1
            return state.missing == 0 ? state : nil
        }
        guard let complete else { return }
        let parts = complete.replies.compactMap { $0?.isEmpty == false ? $0 : nil }
        let body = isBatch ? Array("[".utf8) + parts.joined(separator: ",".utf8) + Array("]".utf8) : parts.first ?? []
        var response: Response = parts.isEmpty ? .noContent : .json(bytes: body)
        response.error = complete.firstError
        exchange.respond(response)
    }
}
