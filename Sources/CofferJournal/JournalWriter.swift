import CofferSystem

/// The journal's one writer in this process. Requests that arrive during a commit share the next one (group commit).
///
/// A caller that finds no commit under way commits on its own thread, which saves a thread switch. Requests that queue
/// up behind it are committed by a dedicated thread, so that they never wait for a place in a pool.
///
/// Tenants take turns, and a commit is bounded, so one tenant's backlog delays another by two short commits at most.
final class JournalWriter: Sendable {
    typealias Completion = @Sendable (Result<Void, any Error>) -> Void
    /// Makes one commit, and gives each request's result.
    typealias Commit = @Sendable ([AppendRequest]) throws -> [Result<Void, any Error>]

    private final class Waiter: Sendable {
        let request: AppendRequest
        let completion: Completion

        init(_ request: AppendRequest, _ completion: @escaping Completion) {
            (self.request, self.completion) = (request, completion)
        }
    }

    private struct State {
        var waiting: FairQueue<Waiter> = FairQueue()
        /// Whether some thread has taken on the waiting requests.
        var isCommitting: Bool = false
        var hasThread: Bool = false
        var isThreadWanted: Bool = false
    }

    /// The thread ends after this long without work, so that a wallet which is no longer used can be freed.
    private static let idleTimeout: Duration = .seconds(1)

    /// How many requests a commit takes for each tenant that waits.
    private static let share: Int = 32

    private let commit: Commit
    private let state: Lock<State> = Lock(State())

    init(commit: @escaping Commit) {
        self.commit = commit
    }

    /// Returns once the request is decided and its entries are durable.
    func append(_ request: AppendRequest) throws {
        ThreadRole.requireMayWait(for: "a commit")
        let result = Promise<Result<Void, any Error>>()
        if enqueue(request, completion: result.fulfil), commitWaiting() { handOver() }
        try result.wait().get()
    }

    /// Returns at once. `completion` runs on the thread that commits.
    func append(_ request: AppendRequest, completion: @escaping Completion) {
        if enqueue(request, completion: completion) { handOver() }
    }

    /// Queues the request. Returns true if no thread is committing, in which case the caller must commit or hand over.
    private func enqueue(_ request: AppendRequest, completion: @escaping Completion) -> Bool {
        state.withLock { state in
            state.waiting.append(Waiter(request, completion), for: .current)
            defer { state.isCommitting = true }
            return !state.isCommitting
        }
    }

    /// Leaves the waiting requests to the journal's thread, or commits them here if no thread can be started.
    private func handOver() {
        let hasThread = state.withLock { state in
            state.hasThread = state.hasThread || (try? startThread(named: "coffer.journal", run)) != nil
            state.isThreadWanted = state.hasThread
            return state.hasThread
        }
        if hasThread { state.wakeOne() } else { while commitWaiting() {} }
    }

    @Sendable private func run() {
        while true {
            state.wait(until: Deadline(after: Self.idleTimeout)) { $0.isThreadWanted ? () : nil }
            let hasWork = state.withLock { state in
                (state.hasThread, state.isThreadWanted) = (state.isThreadWanted, false)
                return state.hasThread
            }
            guard hasWork else { return }
            while commitWaiting() {}
        }
    }

    /// Makes one commit, and returns whether any request still waits.
    private func commitWaiting() -> Bool {
        let waiting = state.withLock { state in
            (0..<min(state.waiting.count, Self.share * state.waiting.tenantCount)).compactMap { _ in
                state.waiting.removeNext()
            }
        }
        ThreadRole.journal.assume {
            let results = Result { try commit(waiting.map(\.request)) }
            for (index, waiter) in waiting.enumerated() { waiter.completion(results.flatMap { $0[index] }) }
        }
        return state.withLock { state in
            state.isCommitting = state.waiting.count > 0
            return state.isCommitting
        }
    }
}
