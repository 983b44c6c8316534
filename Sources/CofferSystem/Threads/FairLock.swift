/// A lock that threads get in the order in which they asked for it. It suits a lock that is held for long, as around a
/// commit or a call to a device, where a plain mutex could starve a thread.
package final class FairLock: Sendable {
    /// The threads that wait for the lock, first in line first. It is nil while the lock is free.
    private let waiters: Lock<[Promise<Void>]?> = Lock(nil)

    package init() {}

    package func withLock<Value>(_ body: () throws -> Value) rethrows -> Value {
        let turn = waiters.withLock { waiters -> Promise<Void>? in
            let turn = waiters == nil ? nil : Promise<Void>()
            waiters = (waiters ?? []) + (turn.map { [$0] } ?? [])
            return turn
        }
        turn?.wait()
        defer {
            waiters.withLock { waiters in
                if waiters?.isEmpty == false { waiters?.removeFirst().fulfil(()) } else { waiters = nil }
            }
        }
        return try body()
    }
}
