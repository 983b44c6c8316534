import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

/// One reading of the clocks. All are in milliseconds.
package struct JournalTime: Sendable {
    /// The system's clock, since 1970. It can be set, rightly or wrongly.
    package let wall: Int
    /// The journal's clock, by which limits reopen and old tokens expire. It never goes back.
    package internal(set) var clock: Int
    /// How far `clock` is known to be ahead of the true time. It is zero until an operator sets the clock right.
    package internal(set) var skew: Int
}

/// The journal's clock. It counts the time that has passed, so a system clock that is wrong cannot move it.
///
/// While a machine is up, its uptime tells how much time has passed since an earlier reading. Processes share that
/// reading through the `JournalPin`. The system's clock is trusted only for the first reading after a boot. If the
/// journal is in a database server, that reading is also held to no later than the server's clock.
package final class JournalClock: Sendable {
    /// What the journal's clock showed at one moment of a boot.
    struct Anchor: Sendable {
        let boot: String
        let uptime: Int
        let clock: Int

        var json: JSON { ["boot": .string(boot), "uptime": .integer(uptime), "clock": .integer(clock)] }

        /// What the clock shows now; nil if the machine has been restarted since.
        func estimate(at now: SystemClocks) -> Int? {
            boot == now.boot && uptime <= now.uptime + tolerance ? clock + now.uptime - uptime : nil
        }
    }

    package typealias Source = @Sendable () -> SystemClocks

    /// While the system's clock is within this many milliseconds of the estimate, it is used instead. Otherwise the
    /// rounding errors of uptimes would add up.
    static let tolerance: Int = 1000

    /// This must not be a tuple. Swift wraps a closure that is a generic value, or part of a tuple that is, once more
    /// each time that it is lent as `inout`. Every reading would then take longer, until the stack overflowed.
    private struct State {
        var source: Source = SystemClocks.now
        var anchor: Anchor?
    }

    private let state: Lock<State> = Lock(State())

    /// Replaces the system's clocks with others, such as a test's, and forgets the last reading.
    package func follow(_ source: @escaping Source) {
        state.withLock { $0 = State(source: source) }
    }

    var anchor: Anchor? { state.withLock { $0.anchor } }

    /// Reads the clock for an entry that will follow `tip`. `pinned` is another process's last reading, and
    /// `serverTime` gives the store's own clock, if it has one.
    func read(after tip: JournalTip, pinned: Anchor?, serverTime: () throws -> Int?) rethrows -> JournalTime {
        let (source, own) = state.withLock { ($0.source, $0.anchor) }
        let now = source()
        let system = now.wall + tip.skew
        let estimated =
            try own?.estimate(at: now) ?? pinned?.estimate(at: now) ?? min(now.wall, serverTime() ?? .max) + tip.skew
        let clock = max(tip.clock, abs(system - estimated) <= Self.tolerance ? system : estimated)
        state.withLock { $0.anchor = Anchor(boot: now.boot, uptime: now.uptime, clock: clock) }
        return JournalTime(wall: now.wall, clock: clock, skew: tip.skew)
    }

    /// The last reading plus the time that has passed since; nil before the first. It reads no store.
    package var estimate: Int? {
        let (source, anchor) = state.withLock { ($0.source, $0.anchor) }
        return anchor?.estimate(at: source())
    }

    /// Compares the journal's clock with the system's. This runs without the wallet's key, so no MAC is checked.
    package static func diagnose(_ journal: any JournalReader, folder: String) throws -> [Finding] {
        guard let document = try journal.last().flatMap({ AuthenticatedDocument(data: $0.data) }) else { return [] }
        let last = try StoredFormat.read("the last journal entry", document.json()) { try JournalEntry($0, mac: "") }
        let now = SystemClocks.now()
        let estimated = JournalPin.unverified(in: folder)?.anchor?.estimate(at: now)
        let (clock, skew) = (last.clock.asBoundedTime, last.skew.asBoundedTime)
        let time = max(clock, estimated ?? now.wall + skew) - skew
        let advice: Phrase = "set the system's clock right; if it is right, \(.repinClock)"
        if abs(time - now.wall) > 60_000 {
            let relation = time > now.wall ? "has run ahead of" : "is behind"
            let times = "it shows \(WallClock.timestamp(time)) at \(WallClock.timestamp(now.wall))"
            return [Finding(.warning, "the journal's clock \(relation) the system's: \(times)", advice: advice)]
        }
        guard last.milliseconds > now.wall + 60_000 else {
            return [Finding(.fine, "the journal's clock agrees with the system's")]
        }
        let written = WallClock.timestamp(last.milliseconds.asBoundedTime)
        let message = "the last entry's writer had a clock that was ahead, at \(written)"
        return [Finding(.warning, message, hint: "set that machine's clock right; the journal's did not follow it")]
    }
}

extension JournalClock.Anchor {
    init(_ field: JSONField) throws {
        let fields = try field.object()
        func time(_ name: String) throws -> Int { (try fields.required(name).integer() as Int).asBoundedTime }
        try self.init(boot: fields.required("boot").string(), uptime: time("uptime"), clock: time("clock"))
    }
}

extension Int {
    /// The time, clamped so that sums cannot overflow. `diagnose` needs this because it reads times whose MAC is
    /// unchecked.
    fileprivate var asBoundedTime: Int { Swift.min(Swift.max(self, -1 << 60), 1 << 60) }
}
