#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A value that one thread at a time can use, and that threads can wait for a change in. Every other lock between
/// threads is built on this one.
///
/// It uses a pthread mutex because ThreadSanitizer raises false alarms on `Synchronization.Mutex`. Like the other
/// generic helpers that every request uses, it is inlinable: unspecialized, they cost a tenth of a signature.
@usableFromInline
package final class Lock<State>: @unchecked Sendable {
    @usableFromInline let mutex: UnsafeMutablePointer<pthread_mutex_t> = .allocate(capacity: 1)
    @usableFromInline let condition: Condition = Condition()
    @usableFromInline var state: State

    @inlinable
    package init(_ state: State) {
        self.state = state
        pthread_mutex_init(mutex, nil)
    }

    @inlinable
    deinit {
        condition.destroy()
        pthread_mutex_destroy(mutex)
        mutex.deallocate()
    }

    @inlinable
    package func withLock<Value>(_ body: (inout State) throws -> Value) rethrows -> Value {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return try body(&state)
    }

    /// Runs `attempt` under the lock, and again after each wake-up, until it returns a value.
    @inlinable
    package func wait<Value>(for attempt: (inout State) throws -> Value?) rethrows -> Value {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        while true {
            if let value = try attempt(&state) { return value }
            pthread_cond_wait(condition.pointer, mutex)
        }
    }

    /// As `wait(for:)`, but returns nil once the deadline has passed.
    package func wait<Value>(until deadline: Deadline, for attempt: (inout State) -> Value?) -> Value? {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        while true {
            if let value = attempt(&state) { return value }
            guard case let remaining = deadline.remaining, remaining > .zero else { return nil }
            condition.wait(with: mutex, atMost: remaining)
        }
    }

    @inlinable package func wakeOne() { pthread_cond_signal(condition.pointer) }

    @inlinable package func wakeAll() { pthread_cond_broadcast(condition.pointer) }
}

/// A condition variable whose timeouts do not move when the system's clock is set.
@usableFromInline
struct Condition {
    @usableFromInline let pointer: UnsafeMutablePointer<pthread_cond_t> = .allocate(capacity: 1)

    @usableFromInline
    init() {
        var attributes = pthread_condattr_t()
        pthread_condattr_init(&attributes)
        #if os(Linux)
            pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC)
        #endif
        pthread_cond_init(pointer, &attributes)
    }

    @usableFromInline
    func destroy() {
        pthread_cond_destroy(pointer)
        pointer.deallocate()
    }

    func wait(with mutex: UnsafeMutablePointer<pthread_mutex_t>, atMost time: Duration) {
        var end = timespec()
        #if os(Linux)
            clock_gettime(CLOCK_MONOTONIC, &end)
        #endif
        let (seconds, nanoseconds) = (end.tv_nsec + 1000 * time.wholeMicroseconds).quotientAndRemainder(
            dividingBy: 1_000_000_000)
        end = timespec(tv_sec: end.tv_sec + seconds, tv_nsec: nanoseconds)
        #if os(Linux)
            pthread_cond_timedwait(pointer, mutex, &end)
        #else
            pthread_cond_timedwait_relative_np(pointer, mutex, &end)
        #endif
    }
}

/// A value that one thread hands to another, once.
package final class Promise<Value: Sendable>: Sendable {
    private let value: Lock<Value?> = Lock(nil)

    package init() {}

    package func fulfil(_ result: Value) {
        value.withLock { $0 = result }
        value.wakeOne()
    }

    /// Waits for the value and takes it. The promise can then be fulfilled anew.
    package func wait() -> Value { value.wait { $0.take() } }

    package func wait(until deadline: Deadline) -> Value? { value.wait(until: deadline) { $0.take() } }
}
