import CofferEncoding

/// The kinds of work that share a pool. Raw values count from 0, in the order in which free threads look for work.
package protocol WorkLane: CaseIterable, RawRepresentable<Int>, Sendable {
    /// How many jobs may wait in one lane.
    static var queueLimit: Int { get }
    /// How many of the lane's jobs run at once.
    var width: Int { get }
}

/// Threads that are started when needed, up to the sum of the lanes' widths. A job must never wait for a later job of
/// its own lane, which might get no thread.
package final class WorkerPool<Lane: WorkLane>: Sendable {
    package typealias Job = @Sendable () -> Void

    private struct State {
        var queues: [Queue<Job>] = Lane.allCases.map { _ in Queue() }
        var free: [Int] = Lane.allCases.map(\.width)
        /// The thread that slept last is woken first, since its caches are warm.
        var sleepers: [Promise<Void>] = []
        var threadCount: Int = 0
        /// Whether a thread is on its way to look for a job. It will wake the next one if it leaves any job behind.
        var isWaking: Bool = false

        var nextLane: Int? { queues.indices.first { free[$0] > 0 && queues[$0].count > 0 } }
    }

    private let name: String
    private let state: Lock<State> = Lock(State())

    package init(named name: String) {
        self.name = name
    }

    /// Queues a job, or throws if too many wait already or no thread can run it.
    ///
    /// Pass `follows` from a job of this pool that is about to end. No thread is woken then, since this one looks next.
    package func submit(to lane: Lane, follows: Bool = false, _ job: @escaping Job) throws {
        let sleeper = try state.withLock { state in
            guard state.queues[lane.rawValue].count < Lane.queueLimit else { throw CofferError.busy }
            if state.threadCount == 0 { try addThread(&state) }
            state.queues[lane.rawValue].append(job)
            return follows ? nil : threadToWake(&state)
        }
        sleeper?.fulfil(())
    }

    package func waitingJobs(in lane: Lane) -> Int {
        state.withLock { $0.queues[lane.rawValue].count }
    }

    /// If a job could run now, returns a sleeping thread for it or starts a new one. If none can be started, the job
    /// waits for one of the threads that exist.
    private func threadToWake(_ state: inout State) -> Promise<Void>? {
        guard !state.isWaking, state.nextLane != nil else { return nil }
        let sleeper = state.sleepers.popLast()
        if sleeper == nil { try? addThread(&state) } else { state.isWaking = true }
        return sleeper
    }

    private func addThread(_ state: inout State) throws {
        try startThread(named: name, work)
        (state.threadCount, state.isWaking) = (state.threadCount + 1, true)
    }

    @Sendable private func work() {
        let alarm = Promise<Void>()
        var lastLane: Int?
        while true {
            let (job, sleeper) = state.withLock { state -> (Job?, Promise<Void>?) in
                if let lastLane { state.free[lastLane] += 1 } else { state.isWaking = false }
                lastLane = state.nextLane
                guard let lane = lastLane else {
                    state.sleepers.append(alarm)
                    return (nil, nil)
                }
                state.free[lane] -= 1
                return (state.queues[lane].removeFirst(), threadToWake(&state))
            }
            sleeper?.fulfil(())
            if let job { job() } else { alarm.wait() }
        }
    }
}

extension CofferError {
    /// The error of a request that finds a queue, or the memory for bodies, full.
    package static let busy: CofferError = CofferError(
        .failed, "the service is too busy to take this request", hint: "try again in a moment")
}

/// The one lane of the library's `async` calls. A waiting job is only a suspended task, so any number may wait.
private enum AsyncLane: Int, WorkLane {
    case calls

    static let queueLimit: Int = .max
    static let pool: WorkerPool<AsyncLane> = WorkerPool(named: "coffer.async")

    /// More than the cores, since most of these threads wait for a commit, and those that wait together share one.
    var width: Int { 32 }
}

/// Runs blocking work away from Swift's cooperative pool, which must never wait for a device or a person.
package func offloaded<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value) async throws -> Value {
    try Task.checkCancellation()
    return try await withCheckedThrowingContinuation { continuation in
        do {
            try AsyncLane.pool.submit(to: .calls) { continuation.resume(with: Result { try work() }) }
        } catch {
            continuation.resume(throwing: error)
        }
    }
}

/// First in, first out, in constant time on average.
package struct Queue<Element> {
    private var incoming: [Element] = []
    private var outgoing: [Element] = []

    package init() {}

    package var count: Int { incoming.count + outgoing.count }

    package mutating func append(_ element: Element) {
        incoming.append(element)
    }

    package mutating func removeFirst() -> Element? {
        if outgoing.isEmpty {
            swap(&incoming, &outgoing)
            outgoing.reverse()
        }
        return outgoing.popLast()
    }
}
