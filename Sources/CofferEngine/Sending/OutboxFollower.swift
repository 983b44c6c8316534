import CofferEncoding
import CofferSystem

/// The sends on one chain that are not mined.
package struct OutboxBacklog: Sendable {
    package internal(set) var depth: Int = 0
    package internal(set) var stuck: Int = 0
    /// How long the oldest has waited.
    package internal(set) var oldestMilliseconds: Int = 0
}

extension OutboxBacklog {
    package static let empty: OutboxBacklog = OutboxBacklog()
}

/// The thread that runs an `OutboxRound` at each interval. It holds the sender weakly, and ends when the sender is
/// freed.
final class OutboxFollower: Sendable {
    private struct State {
        weak var sender: EthereumSender?
        var isStopping: Bool = false
        var hasStopped: Bool = false
        var backlog: OutboxBacklog = OutboxBacklog()
    }

    private let state: Lock<State> = Lock(State())

    init(options: EthereumSender.Options, report: @escaping @Sendable (CofferError?) -> Void) throws {
        try startThread(named: "coffer.outbox") { [state] in
            var (memory, wasFailing) = (OutboxMemory(), false)
            state.wait { $0.sender != nil || $0.isStopping ? () : nil }
            repeat {
                guard let sender = state.withLock({ $0.isStopping ? nil : $0.sender }) else { break }
                var round = OutboxRound(sender: sender, options: options, memory: memory)
                let failure = round.run { backlog in state.withLock { $0.backlog = backlog } }
                if (failure != nil) != wasFailing { report(failure) }
                (memory, wasFailing) = (round.memory, failure != nil)
            } while state.wait(until: Deadline(after: options.pollInterval), for: { $0.isStopping ? () : nil }) == nil
            state.withLock { $0.hasStopped = true }
            state.wakeAll()
        }
    }

    var backlog: OutboxBacklog { state.withLock { $0.backlog } }

    func begin(for sender: EthereumSender) {
        state.withLock { $0.sender = sender }
        state.wakeAll()
    }

    func stop(waiting time: Duration) {
        state.withLock { $0.isStopping = true }
        state.wakeAll()
        state.wait(until: Deadline(after: time)) { $0.hasStopped ? () : nil }
    }
}
