import CofferJournal
import CofferPolicy
import CofferSystem

/// For each length of window, a ledger from before the window began.
///
/// One that is too old only overstates what was spent, so it is moved only when a request would not fit.
final class Baselines: Sendable {
    private struct Baseline {
        var ledger: Ledger = Ledger()
        /// No entry after the ledger's has an earlier clock.
        var nextClock: Int = .min
    }

    private let byWindow: Lock<[Int: Baseline]> = Lock([:])

    /// The baseline as it was last moved, which costs no reading.
    func last(for window: Period) -> Ledger {
        byWindow.withLock { $0[window.seconds]?.ledger } ?? Ledger()
    }

    /// The ledger at the last entry that is older than the window. `ledger` is the one at `tip`.
    func exact(for window: Period, now: Int, ledger: Ledger, tip: JournalTip, in journal: CheckedJournal) throws
        -> Ledger
    {
        let cutoff = now - window.milliseconds
        var baseline = byWindow.withLock { $0[window.seconds] } ?? Baseline()
        let (start, end) = (baseline.ledger.head.sequence, tip.head.sequence)
        guard baseline.nextClock <= cutoff, start < end else { return baseline.ledger }
        if tip.clock <= cutoff {
            baseline = Baseline(ledger: ledger, nextClock: tip.clock)
        } else {
            // Entries of one commit share their clock, so `newer` also shows that `older` was committed.
            let (older, newer) = try journal.boundary(in: start...end) { $0.clock > cutoff }
            if let older { try baseline.ledger.advance(to: older.head, checkpoint: older.checkpoint, in: journal) }
            baseline.nextClock = newer.clock
        }
        byWindow.withLock { baselines in
            if baseline.ledger.head.sequence >= baselines[window.seconds]?.ledger.head.sequence ?? 0 {
                baselines[window.seconds] = baseline
            }
        }
        return baseline.ledger
    }
}
