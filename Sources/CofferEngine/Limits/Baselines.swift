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

        /// Moves past the archives that have left the window whole, and returns false if the window begins inside one.
        /// All of that archive then counts, since its entries can no longer be read.
        mutating func passArchives(endingBy cutoff: Int, in journal: CheckedJournal) throws -> Bool {
            guard let newest = try journal.newestArchive(), newest.range.through.sequence > ledger.head.sequence else {
                return true
            }
            let passed = try (newest.clock <= cutoff ? [newest] : journal.archives())
                .filter { $0.clock <= cutoff && $0.range.through.sequence > ledger.head.sequence }
            try passed.max { $0.clock < $1.clock }?.restore(&ledger)
            return newest.clock <= cutoff
        }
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
        guard baseline.nextClock <= cutoff, baseline.ledger.head.sequence < tip.head.sequence else {
            return baseline.ledger
        }
        if tip.clock <= cutoff {
            baseline = Baseline(ledger: ledger, nextClock: tip.clock)
        } else if try baseline.passArchives(endingBy: cutoff, in: journal) {
            // Entries of one commit share their clock, so `newer` also shows that `older` was committed.
            let (older, newer) = try journal.boundary(in: baseline.ledger.head.sequence...tip.head.sequence) {
                $0.clock > cutoff
            }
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
