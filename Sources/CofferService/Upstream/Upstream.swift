import CofferEncoding
import CofferEngine
import CofferEthereum
import CofferHTTP
import CofferRecords
import CofferSystem

/// A node whose long answers can be counted before they are read.
protocol UpstreamNode: EthereumNode {
    /// How long one request may take.
    var timeout: Duration { get }

    /// As `post(_:mayRepeat:)`. `makeRoom` is called once, before an answer grows past `shortAnswer` bytes, and what it
    /// throws ends the request.
    func post(_ request: [UInt8], mayRepeat: Bool, shortAnswer: Int, makeRoom: @escaping () throws -> Void) throws
        -> [UInt8]
}

/// Gives the calls that need the node to the lanes that may wait for it.
final class Upstream: Sendable {
    /// Each thread may read this much of an answer before it counts against the memory budget.
    private static let shortAnswer: Int = 128 << 10

    let sender: EthereumSender
    private let node: any UpstreamNode
    private let workers: Workers

    init(node: any UpstreamNode, sender: EthereumSender, workers: Workers) {
        (self.node, self.sender, self.workers) = (node, sender, workers)
    }

    /// Each call is written anew from its method and parameters, so that the node reads what was checked and no more.
    func passOn(_ calls: [(index: Int, call: Call)], replying replies: Replies) {
        replies.later(calls.map(\.index), in: .node, of: workers) { [self] in
            let batch = NodeBatch(calls.map { ($0.call.method, $0.call.params ?? []) })
            for (call, result) in zip(calls, try batch.results(in: post(batch, for: replies.exchange))) {
                replies.set(call.index, toText: result.mapError { $0 })
            }
        }
    }

    /// The node's answer, counted against the request's memory.
    ///
    /// A long one waits until there is room for the longest. If answers took room bit by bit, all could stop half way.
    private func post(_ batch: NodeBatch, for exchange: Exchange) throws -> [UInt8] {
        let deadline = Deadline(after: node.timeout)
        var spare = 0
        defer { exchange.release(spare) }
        let answer = try node.post(batch.request, mayRepeat: batch.mayRepeat, shortAnswer: Self.shortAnswer) {
            try exchange.hold(SizeLimit.nodeAnswer.bytes, by: deadline)
            spare = SizeLimit.nodeAnswer.bytes
        }
        if spare == 0 { try exchange.hold(answer.count, by: deadline) } else { spare -= answer.count }
        return answer
    }

    func send(
        _ drafts: [(index: Int, draft: EthereumDraft, key: IdempotencyKey?)], as principal: Principal,
        replying replies: Replies
    ) {
        let sends = drafts.map { index, draft, key in
            let send = EthereumSend(draft, key: key, as: principal, through: sender) { [exchange = replies.exchange] in
                !exchange.isAnswered && !exchange.hasClientHungUp
            } answer: { result, request in
                replies.set(index, to: result.map { .string($0.value) }, request: request)
            }
            replies.leave(index, to: send)
            return send
        }
        SendBatch(sends, workers: workers).start()
    }
}

/// The sends of one request. They wait for the node side by side, but take their nonces in the request's order.
private final class SendBatch: Sendable {
    /// How many are prepared ahead, so that a long batch leaves the lane room for others.
    private static let window: Int = 16

    private struct State {
        var prepared: Set<Int> = []
        var next: Int = 0
        var isCommitting: Bool = false
    }

    private let sends: [EthereumSend]
    private let workers: Workers
    private let state: Lock<State> = Lock(State())

    init(_ sends: [EthereumSend], workers: Workers) {
        (self.sends, self.workers) = (sends, workers)
    }

    func start() {
        for index in sends.indices.prefix(Self.window) { prepare(index) }
    }

    private func prepare(_ index: Int) {
        do {
            try workers.submit(to: .sending) { [self] in
                sends[index].prepare()
                commitInOrder(afterPreparing: index)
            }
        } catch {
            for send in sends[index...] { send.expire(with: CofferError(error)) }
        }
    }

    private func commitInOrder(afterPreparing index: Int) {
        let isOurs = state.withLock { state in
            state.prepared.insert(index)
            defer { state.isCommitting = true }
            return !state.isCommitting
        }
        guard isOurs else { return }
        while let index = takeNext() {
            let send = sends[index]
            send.commit()
            if index + Self.window < sends.count { prepare(index + Self.window) }
            let isHandedOn = index + 1 < sends.count && (try? workers.submit(to: .sending) { send.deliver() }) != nil
            if !isHandedOn { send.deliver() }
        }
    }

    private func takeNext() -> Int? {
        state.withLock { state in
            state.isCommitting = state.prepared.remove(state.next) != nil
            guard state.isCommitting else { return nil }
            state.next += 1
            return state.next - 1
        }
    }
}
