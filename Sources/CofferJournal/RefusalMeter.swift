import CofferEncoding
import CofferRecords
import CofferSystem

/// Keeps a principal's refusals from filling the disk. Past a rate they are only counted, and one entry gives the count.
///
/// It is a token bucket for each principal, in which an entry costs a token for each KiB. It lets every refusal pass
/// until it is started, and the operator's always.
package final class RefusalMeter: Sendable {
    private struct Count {
        let since: Int
        var byReason: [String: Int] = [:]
    }

    private struct State {
        /// Appends entries. It is nil unless the meter is running.
        var append: (@Sendable ([JournalDraft]) throws -> Void)?
        /// When each principal's bucket will be full again.
        var fullAt: [Principal.Identity: ContinuousClock.Instant] = [:]
        var counts: [Principal.Identity: Count] = [:]
    }

    /// A batch of the greatest length may be refused whole, and each call is still told why.
    private static let burst: Int = 1000
    private static let timeForToken: Duration = .seconds(1)
    private static let timeBetweenCounts: Duration = .seconds(10)

    private let state: Lock<State> = Lock(State())
    /// Held while counts are on their way to the journal.
    private let writing: Lock<Void> = Lock(())

    func start(appendingBy append: @escaping @Sendable ([JournalDraft]) throws -> Void) throws {
        state.withLock { $0.append = append }
        try startThread(named: "coffer.refusals") { [self] in
            while state.wait(until: Deadline(after: Self.timeBetweenCounts), for: { $0.append == nil ? () : nil })
                == nil
            {
                writeCounts()
            }
        }
    }

    /// Writes the last counts, and lets every refusal pass again.
    package func stop() {
        writeCounts()
        state.withLock { $0.append = nil }
        state.wakeAll()
    }

    /// Returns if the refusal's entry may be appended. Otherwise it counts the refusal, and throws its error as throttled.
    package func admit(_ refusal: JournalledRefusal) throws {
        let (identity, now) = (refusal.entry.author, ContinuousClock.now)
        try state.withLock { state in
            guard state.append != nil, identity != .operator else { return }
            let fullAt = max(now, state.fullAt[identity] ?? now)
            let wait = fullAt - now - Self.timeForToken * (Self.burst - 1)
            guard wait > .zero else {
                let size = refusal.entry.members.count + JSON.object(refusal.entry.annotations).bytes.count
                state.fullAt[identity] = fullAt + Self.timeForToken * (1 + size / 1024)
                return
            }
            let reason = refusal.error.refusal?.reason.rawValue ?? refusal.error.code.rawValue
            state.counts[identity, default: Count(since: WallClock.milliseconds)].byReason[reason, default: 0] += 1
            throw Self.unrecorded(refusal.error).at("too many requests were refused, and this one too")
                .throttled(for: wait)
        }
    }

    /// The entry of a refusal for want of approval is what opens its request. Without it there is no id to name.
    private static func unrecorded(_ error: CofferError) -> CofferError {
        guard let refusal = error.refusal, refusal.request != nil else { return error }
        return CofferError(
            Refusal(refusal.reason, rule: refusal.rule), "it needs approval, and was not put before anyone",
            advice: "wait, and ask again")
    }

    /// Counts that the journal does not take are kept for the next time.
    private func writeCounts() {
        writing.withLock { _ in
            let (counts, append) = state.withLock { state in
                defer { state.counts = [:] }
                state.fullAt = state.fullAt.filter { $0.value > .now }
                return (state.counts, state.append)
            }
            guard (try? append?(counts.map { Self.entry(of: $0.value, for: $0.key) })) == nil else { return }
            state.withLock { state in
                state.counts.merge(counts) {
                    Count(since: $1.since, byReason: $0.byReason.merging($1.byReason, uniquingKeysWith: +))
                }
            }
        }
    }

    private static func entry(of count: Count, for identity: Principal.Identity) -> JournalDraft {
        let total = count.byReason.values.reduce(0, +)
        let details: JSON = [
            "reason": .string("\(total.counted("more request")) refused, too many to record one by one"),
            "count": .integer(total), "since": .string(WallClock.timestamp(count.since)),
            "reasons": .object(
                count.byReason.sorted { $0.key < $1.key }.map { JSON.Member($0.key, .integer($0.value)) }),
        ]
        var draft = JournalDraft(.refusalCount, outcome: .refused, by: Principal(identity), details: details)
        // The state that is folded from the journal sees only annotations.
        draft.annotations.append(JSON.Member("refusals", .integer(total)))
        return draft
    }
}
