import CofferEncoding
import CofferEngine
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
        /// A send gives its own answer when time runs out, since an error would say that nothing was paid.
        var isSend: Bool = false
        /// It may repeat a send that another machine made. Only a `CallFailure` then says that nothing was paid, and any
        /// other error leaves that in doubt.
        var mayRepeatSend: Bool = false
    }

    /// The text of one reply, in pieces, so that a long result need not be copied. A notification's has none.
    private typealias Reply = (parts: [ArraySlice<UInt8>], error: CofferError?)

    private struct State {
        var replies: [[ArraySlice<UInt8>]?]
        var missing: Int
        var firstError: CofferError?
        var sends: [Int: EthereumSend] = [:]
        var doubt: EthereumSender.InDoubt?
        var request: String?
    }

    /// The memory that is set aside for each call's reply before any work is done.
    static let usualSize: Int = 512
    private static let closingBrace: ArraySlice<UInt8> = [UInt8(ascii: "}")]
    private static let comma: ArraySlice<UInt8> = [UInt8(ascii: ",")]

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
            let sends = state.withLock { $0.sends }
            for index in slots.indices {
                if slots[index].isSend { sends[index]?.expire(with: error) } else { set(index, to: .failure(error)) }
            }
        }
    }

    /// Has a send told when time runs out, and whether its answer was delivered.
    func leave(_ index: Int, to send: EthereumSend) {
        state.withLock { $0.sends[index] = send }
    }

    /// A whole answer that is one error, for a body with no calls to reply to.
    static func response(_ failure: CallFailure) -> Response {
        var response = Response.json(["jsonrpc": "2.0", "id": .null, "error": failure.json])
        response.error = failure.cause
        return response
    }

    /// As `set`, for a result that is JSON text already. The caller has counted it against the request's memory.
    func set(_ index: Int, toText result: Result<ArraySlice<UInt8>, any Error>) {
        switch result {
        case .failure(let error): set(index, to: .failure(error))
        case .success(let text):
            let parts = slots[index].id.map { id in
                [
                    (Array(#"{"jsonrpc":"2.0","id":"#.utf8) + id.bytes + #","result":"#.utf8)[...], text,
                    Self.closingBrace,
                ]
            }
            store((parts ?? [], nil), at: index)
        }
    }

    /// Only the first result of a call counts. `request` is the id of the call's record, if it has one.
    func set(_ index: Int, to result: Result<JSON, any Error>, request: String? = nil) {
        var request = request
        let result = result.mapError { error -> any Error in
            slots[index].mayRepeatSend && !(error is CallFailure) ? EthereumSender.InDoubt(error) : error
        }
        if case .failure(let error as CofferError) = result { request = request ?? error.refusal?.request }
        if let request, !isBatch { state.withLock { $0.request = request } }
        if case .failure(let doubt as EthereumSender.InDoubt) = result {
            state.withLock { if $0.replies[index] == nil, $0.doubt?.mayBeStored != true { $0.doubt = doubt } }
        }
        store(encoded(index, result), at: index)
    }

    private func encoded(_ index: Int, _ result: Result<JSON, any Error>) -> Reply {
        func reply(_ name: String, _ value: JSON) -> [ArraySlice<UInt8>] {
            slots[index].id.map {
                [JSON.object([.init("jsonrpc", "2.0"), .init("id", $0), .init(name, value)]).bytes[...]]
            }
                ?? []
        }
        switch result.mapError(CallFailure.init) {
        case .success(let value): return (reply("result", value), nil)
        case .failure(let failure): return (reply("error", failure.json), failure.cause)
        }
    }

    private func store(_ reply: Reply, at index: Int) {
        let complete = state.withLock { state -> State? in
            guard state.replies[index] == nil else { return nil }
            metrics.countCall(method: slots[index].method, failure: reply.error?.code)
            state.replies[index] = reply.parts
            state.firstError = state.firstError ?? reply.error
            state.missing -= 1
            guard state.missing == 0 else { return nil }
            defer { state.sends = [:] }
            return state
        }
        guard let complete else { return }
        let isDeliverable = complete.sends.isEmpty || complete.doubt == nil && !exchange.hasClientHungUp
        for send in complete.sends.values { send.close(wasDelivered: isDeliverable) }
        // No JSON-RPC error may stand for a payment that is in doubt, and no hash that counts as lost may arrive.
        if let doubt = complete.doubt, !doubt.mayBeStored {
            return exchange.respond(.failure(doubt.error, status: 503))
        }
        guard isDeliverable else { return exchange.hangUp(because: complete.doubt?.error ?? .hungUp) }
        var parts = Array(
            complete.replies.compactMap { $0?.isEmpty == false ? $0 : nil }.joined(separator: [Self.comma]))
        if isBatch, !parts.isEmpty { parts = [[UInt8(ascii: "[")]] + parts + [[UInt8(ascii: "]")]] }
        var response: Response = parts.isEmpty ? .noContent : Response(type: "application/json", parts: parts)
        if !isBatch { response = response.throttled(by: complete.firstError) }
        response.error = complete.firstError
        exchange.respond(response.naming(request: complete.request))
    }
}

extension CofferError {
    fileprivate static let hungUp: CofferError = CofferError(
        .failed, "the client hung up before its send was answered", hint: "check the client's timeout")
}
