internal import CExit
import CofferEncoding
import CofferSystem

extension EnclaveSpec {
    /// How long one call to a TPM or a token may take, in the whole process. The default is 30 seconds.
    ///
    /// A call that takes longer throws `locked`. So does every later call to that device, until the first has returned.
    public static var deviceTimeout: Duration {
        get { DeviceCalls.timeout.withLock { $0 } }
        set { DeviceCalls.timeout.withLock { $0 = min(newValue, .seconds(86_400)) } }
    }
}

/// Puts a time limit on the calls into one device's library, and has tenants take turns at it.
///
/// Neither tpm2-tss nor a PKCS#11 module can be interrupted safely. So a call runs on another thread, and its caller
/// stops waiting. The call's closure owns all that the library may write to, and its result is dropped if it comes
/// late, which wipes any secret in it. No call begins while another is overdue, so a late call cannot overtake a newer
/// one, and a dead device ties up at most `width` threads.
final class DeviceCalls: Sendable {
    private struct State {
        var free: Int
        /// The callers that wait for a turn. Each is told whether it has one, or the device has stopped answering.
        var waiting: FairQueue<Promise<Bool>> = FairQueue()
        var overdue: Int = 0
        var close: (@Sendable () -> Void)?
    }

    /// Its variables are guarded by the lock of `state`.
    private final class Call<Value: Sendable>: @unchecked Sendable {
        var body: (@Sendable () throws -> Value)?
        var hasReturned: Bool = false
        var isAbandoned: Bool = false
        let result: Promise<Result<Value, any Error>> = Promise()
    }

    /// The pool has no limit of its own, since each device limits its share.
    private enum Lane: Int, WorkLane {
        case calls

        static let queueLimit: Int = Quota.unlimited
    }

    fileprivate static let timeout: Lock<Duration> = Lock(.seconds(30))
    private static let pool: WorkerPool<Lane> = WorkerPool(named: "coffer.device") { _ in Quota.unlimited }
    /// The devices that the exit of the process has yet to deal with.
    private static let unclosed: Lock<[DeviceCalls]> = Lock([])

    private let name: String
    private let state: Lock<State>

    /// `name` is what errors call the device, and `width` is how many calls it takes at once.
    init(to name: String, width: Int) {
        (self.name, state) = (name, Lock(State(free: width)))
    }

    /// Runs `body` when its turn comes. The time counts from then, so a queue at a healthy device is no failure.
    func run<Value: Sendable>(_ body: @escaping @Sendable () throws -> Value) throws -> Value {
        guard waitForTurn() else { throw silence("has still not answered an earlier call") }
        let (call, timeout) = (Call<Value>(), EnclaveSpec.deviceTimeout)
        call.body = body
        do {
            try Self.pool.submit(to: .calls) { [self] in perform(call) }
        } catch {
            state.withLock(Self.passTurn)
            throw error
        }
        if let result = call.result.wait(until: Deadline(after: timeout)) { return try result.get() }
        guard abandon(call) else { return try call.result.wait().get() }
        closeAtExit()
        throw silence("did not answer within \(Int(timeout.components.seconds).counted("second"))")
    }

    /// Runs `body` exactly once. If the device does not answer, it is left to a thread that nobody waits for.
    func cleanUp(_ body: @escaping @Sendable () -> Void) {
        let pending = Lock<(@Sendable () -> Void)?>(body)
        let once: @Sendable () -> Void = { pending.withLock { $0.take() }?() }
        if (try? run(once)) == nil { _ = try? startThread(named: "coffer.device", once) }
    }

    /// Has `close` run as a call when the process exits, ahead of the exit handlers that are registered so far.
    ///
    /// If a call is overdue by then, those handlers are skipped. The library's own could wait for the stuck thread, or
    /// free the memory that it is using.
    func closeAtExit(_ close: (@Sendable () -> Void)? = nil) {
        state.withLock { $0.close = close ?? $0.close }
        Self.unclosed.withLock { if !$0.contains(where: { $0 === self }) { $0.append(self) } }
        coffer_close_at_exit { DeviceCalls.closeAll() }
    }

    /// Returns whether every device answered.
    private static func closeAll() -> Bool {
        let devices = unclosed.withLock { devices in
            defer { devices = [] }
            return devices
        }
        return devices.filter { device in (try? device.run(device.state.withLock { $0.close } ?? {})) == nil }.isEmpty
    }

    private func waitForTurn() -> Bool {
        let turn = Promise<Bool>()
        state.withLock { state in
            if state.overdue > 0 { return turn.fulfil(false) }
            guard state.free > 0 else { return state.waiting.append(turn, for: .current) }
            state.free -= 1
            turn.fulfil(true)
        }
        return turn.wait()
    }

    private static func passTurn(_ state: inout State) {
        if let next = state.waiting.removeNext() { next.fulfil(true) } else { state.free += 1 }
    }

    private func perform<Value>(_ call: Call<Value>) {
        // The closure is let go before the caller goes on, so that what it holds lives no longer than the caller thinks.
        guard let result = state.withLock({ _ in call.body.take() }).map({ Result(catching: $0) }) else { return }
        state.withLock { state in
            call.hasReturned = true
            if call.isAbandoned { state.overdue -= 1 }
            Self.passTurn(&state)
        }
        call.result.fulfil(result)
    }

    /// Gives up on a call, and turns away those that wait behind it. Returns false if it has just returned after all.
    private func abandon<Value>(_ call: Call<Value>) -> Bool {
        state.withLock { state in
            guard !call.hasReturned else { return false }
            call.isAbandoned = true
            state.overdue += 1
            while let turn = state.waiting.removeNext() { turn.fulfil(false) }
            return true
        }
    }

    private func silence(_ problem: String) -> CofferError {
        .away("\(name) \(problem)", advice: "check the device; if it is only slow, \(.raiseDeviceTimeout)")
    }
}
