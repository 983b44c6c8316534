import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferEthereum
import CofferHTTP
import CofferRecords
import CofferSystem

/// Gives the calls that need the node to the lanes that may wait for it.
final class Upstream: Sendable {
    private let node: any EthereumNode
    private let sender: EthereumSender
    private let workers: Workers
    /// For each account that is sending, the sends that come after. They wait here, and hold no thread.
    private let lines: Lock<[EthereumAddress: Queue<Workers.Job>]> = Lock([:])

    init(node: any EthereumNode, engine: any RequestEngine, chainID: UInt256?, workers: Workers) {
        self.node = node
        self.workers = workers
        sender = engine.sender(to: node, guards: .leftToPolicy(onlyChain: chainID))
    }

    /// Each call is written anew from its method and parameters, so that the node reads what was checked and no more.
    func passOn(_ calls: [(index: Int, call: Call)], replying replies: Replies) {
        replies.later(calls.map(\.index), in: .node, of: workers) { [node] in
            for (call, result) in zip(calls, try node.call(calls.map { ($0.call.method, $0.call.params ?? []) })) {
                replies.hold(call.index, result.mapError { $0 })
            }
        }
    }

    /// The sends of one request go one after another, so that their nonces are in its order.
    func send(
        _ sends: ArraySlice<(index: Int, draft: EthereumDraft)>, as principal: Principal, replying replies: Replies
    ) {
        for (index, _) in sends {
            replies.onExpiry(of: index) {
                CofferError(
                    .failed, "the transaction was not sent: \($0.message)", hint: "see /healthcheck, and send it again")
            }
        }
        sendFirst(of: sends, as: principal, replying: replies)
    }

    private func sendFirst(
        of sends: ArraySlice<(index: Int, draft: EthereumDraft)>, as principal: Principal, replying replies: Replies
    ) {
        guard let (index, draft) = sends.first else { return }
        let finish: @Sendable (Result<JSON, any Error>) -> Void = { [self] result in
            replies.set(index, to: result)
            sendFirst(of: sends.dropFirst(), as: principal, replying: replies)
        }
        replies.later(sends.map(\.index), in: .node, of: workers) { [self] in
            do {
                let filled = try sender.fill(draft, as: principal)
                try inLine(of: draft.from) { [sender] in
                    let isWanted = { !replies.exchange.isAnswered }
                    let result = Result {
                        try sender.send(filled, as: principal, while: isWanted) { hash in
                            replies.onExpiry(of: index) { EthereumSender.UnknownOutcome(of: hash, because: $0) }
                        }
                    }
                    finish(result.map { .prefixedHex($0.bytes) })
                }
            } catch {
                finish(.failure(error))
            }
        }
    }

    private func inLine(of account: EthereumAddress, _ job: @escaping Workers.Job) throws {
        try lines.withLock { lines in
            guard let count = lines[account]?.count else {
                try workers.submit(to: .sending) { self.run(job, for: account) }
                lines[account] = Queue()
                return
            }
            guard count < Lane.queueLimit else { throw CofferError.busy }
            lines[account]?.append(job)
        }
    }

    private func run(_ first: @escaping Workers.Job, for account: EthereumAddress) {
        var next: Workers.Job? = first
        while let job = next {
            job()
            next = lines.withLock { lines in
                guard let job = lines[account]?.removeFirst() else {
                    lines[account] = nil
                    return nil
                }
                // Other accounts get a turn, unless there is no room to queue behind them.
                let isQueued = (try? workers.submit(to: .sending) { self.run(job, for: account) }) != nil
                return isQueued ? nil : job
            }
        }
    }
}
