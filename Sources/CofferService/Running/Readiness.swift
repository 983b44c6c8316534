import CofferEncoding
import CofferEngine
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Checks whether the wallet could sign now. An answer is never stale: it comes from checks that began after it was
/// asked for.
///
/// Anyone may ask, so the work is bounded: callers that wait share one round of checks, and there is a short pause
/// between rounds.
final class Readiness: Sendable {
    typealias Report = [(check: Component, isUp: Bool)]

    /// How long a part may take before it counts as down.
    private static let patience: Duration = .seconds(3)
    private static let pauseMicroseconds: UInt32 = 100_000
    /// If nobody asks, the checks still run this often, to keep the metrics and the log up to date.
    private static let maxInterval: Duration = .seconds(10)

    private struct State {
        var askers: [@Sendable (Report) -> Void] = []
        /// The checks that have not returned yet. A check that hangs is not started a second time.
        var running: Set<Component> = []
        var results: [Component: CofferError] = [:]
        var down: Set<Component> = []
        var isStopping: Bool = false

        var report: Report { Component.allCases.map { ($0, !down.contains($0)) } }
    }

    private let engine: any RequestEngine
    private let log: Log
    private let state: Lock<State> = Lock(State())
    private let stopped: Promise<Void> = Promise()

    init(of engine: any RequestEngine, log: Log) throws {
        self.engine = engine
        self.log = log
        try startThread(named: "coffer.health") { [self] in
            while true {
                state.wait(until: Deadline(after: Self.maxInterval)) { $0.askers.isEmpty && !$0.isStopping ? nil : () }
                if state.withLock({ $0.isStopping }) { return stopped.fulfil(()) }
                checkAll()
                usleep(Self.pauseMicroseconds)
            }
        }
    }

    /// Returns once no check will begin any more, so that none uses a library that is shutting down.
    func stop() {
        state.withLock { $0.isStopping = true }
        state.wakeOne()
        stopped.wait()
    }

    var lastReport: Report { state.withLock { $0.report } }

    func ask(_ answer: @escaping @Sendable (Report) -> Void) {
        state.withLock { $0.askers.append(answer) }
        state.wakeOne()
    }

    /// Each part is checked on a thread of its own, so that one that hangs does not hide the state of the others.
    private func checkAll() {
        let (askers, parts) = state.withLock { state in
            defer { (state.askers, state.running) = ([], Set(Component.allCases)) }
            return (state.askers, Component.allCases.filter { !state.running.contains($0) })
        }
        for part in parts {
            if (try? startThread(named: "coffer.check") { self.check(part) }) == nil { check(part) }
        }
        state.wait(until: Deadline(after: Self.patience)) { $0.running.isDisjoint(with: parts) ? () : nil }
        let report = state.withLock { state in
            for part in Component.allCases {
                let failure = state.running.contains(part) ? "it does not answer" : state.results[part]?.description
                guard (failure != nil) != state.down.contains(part) else { continue }
                state.down.formSymmetricDifference([part])
                log.event(
                    failure == nil ? "up" : "down",
                    .members(["check": .string(part.rawValue), "message": failure.map(JSON.string)]))
            }
            return state.report
        }
        for answer in askers { answer(report) }
    }

    private func check(_ part: Component) {
        var failure: CofferError?
        do { try engine.check(part) } catch { failure = CofferError(error).worded(log.wording) }
        state.withLock { state in
            state.results[part] = failure
            state.running.remove(part)
        }
        state.wakeOne()
    }
}
