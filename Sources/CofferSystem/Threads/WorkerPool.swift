import CofferEncoding

/// The kinds of work that share a pool. Raw values count from 0, in the order in which free threads look for work.
package protocol WorkLane: CaseIterable, RawRepresentable<Int>, Sendable {
    /// How many jobs may wait in one lane.
    static var queueLimit: Int { get }
}

/// Threads that are started when needed. Tenants take turns in each lane, and each has a `Quota` of its threads and of
/// its queue. A job must never wait for a later job of its own lane, which might get no thread.
package final class WorkerPool<Lane: WorkLane>: Sendable {
    package typealias Job = @Sendable () -> Void

    /// Whose job a thread has, and in which lane.
    private typealias Turn = (lane: Int, tenant: Tenant)

    private struct State {
        var queues: [FairQueue<Job>] = Lane.allCases.map { _ in FairQueue() }
        var places: [Quota] = Lane.allCases.map { _ in Quota(capacity: Lane.queueLimit) }
        var threads: [Quota]
        /// The thread that slept last is woken first, since its caches are warm.
        var sleepers: [Promise<Void>] = []
        var threadCount: Int = 0
        /// Whether a thread is on its way to look for a job. It will wake the next one if it leaves any job behind.
        var isWaking: Bool = false

        var nextTurn: Turn? {
            for lane in queues.indices where queues[lane].count > 0 && !threads[lane].isExhausted {
                if let tenant = queues[lane].next(where: { threads[lane].allows(1, for: $0) }) { return (lane, tenant) }
            }
            return nil
        }
    }

    private let name: String
    private let state: Lock<State>

    /// `width` is how many of one tenant's jobs a lane runs at once. It has half as many threads again, for others.
    package init(named name: String, width: (Lane) -> Int) {
        self.name = name
        state = Lock(State(threads: Lane.allCases.map { Quota(share: width($0)) }))
    }

    /// Queues a job, or throws if too many wait already or no thread can run it.
    ///
    /// Pass `follows` from a job of this pool that is about to end. No thread is woken then, since this one looks next.
    package func submit(to lane: Lane, for tenant: Tenant = .current, follows: Bool = false, _ job: @escaping Job)
        throws
    {
        let sleeper = try state.withLock { state in
            if state.threadCount == 0 { try addThread(&state) }
            try state.places[lane.rawValue].take(1, for: tenant, of: "queues")
            state.queues[lane.rawValue].append(job, for: tenant)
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
        guard !state.isWaking, state.nextTurn != nil else { return nil }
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
        var turn: Turn?
        while true {
            let (job, sleeper) = state.withLock { state -> (Job?, Promise<Void>?) in
                if let turn { state.threads[turn.lane].add(-1, for: turn.tenant) } else { state.isWaking = false }
                turn = state.nextTurn
                guard let (lane, tenant) = turn else {
                    state.sleepers.append(alarm)
                    return (nil, nil)
                }
                state.threads[lane].add(1, for: tenant)
                state.places[lane].add(-1, for: tenant)
                return (state.queues[lane].removeFirst(of: tenant), threadToWake(&state))
            }
            sleeper?.fulfil(())
            // With `serve(job)`, Swift 6.3 never releases the job, nor the request that it holds.
            if let job, let turn { turn.tenant.serve { job() } } else { alarm.wait() }
        }
    }
}

/// The one lane of the library's `async` calls. A waiting job is only a suspended task, so any number may wait.
private enum AsyncLane: Int, WorkLane {
    case calls

    static let queueLimit: Int = Quota.unlimited
    /// It is wider than the cores, since most of its threads wait for a commit, and those that wait together share one.
    static let pool: WorkerPool<AsyncLane> = WorkerPool(named: "coffer.async") { _ in 32 }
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
