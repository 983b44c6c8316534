#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A lock that many readers can hold at once, or one writer alone. It is not recursive.
///
/// New readers queue behind a waiting writer, so that a steady stream of them cannot starve it.
package final class ReadWriteLock: @unchecked Sendable {
    private let lock: UnsafeMutablePointer<pthread_rwlock_t> = .allocate(capacity: 1)

    package init() {
        var attributes = pthread_rwlockattr_t()
        pthread_rwlockattr_init(&attributes)
        #if os(Linux)
            pthread_rwlockattr_setkind_np(&attributes, Int32(PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP))
        #endif
        pthread_rwlock_init(lock, &attributes)
    }

    deinit {
        pthread_rwlock_destroy(lock)
        lock.deallocate()
    }

    package func withReadLock<Value>(_ body: () throws -> Value) rethrows -> Value {
        try holding(pthread_rwlock_rdlock(lock), body)
    }

    package func withWriteLock<Value>(_ body: () throws -> Value) rethrows -> Value {
        try holding(pthread_rwlock_wrlock(lock), body)
    }

    private func holding<Value>(_ status: Int32, _ body: () throws -> Value) rethrows -> Value {
        precondition(status == 0, "a thread took a read-write lock that it already holds")
        defer { pthread_rwlock_unlock(lock) }
        return try body()
    }
}
