import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A lock between processes and threads, which the kernel lifts when its holder dies.
package enum FileLock {
    /// Waits for the lock on `path`, making the file if need be, and holds it while `body` runs.
    package static func holding<Value>(_ path: String, _ body: () throws -> Value) throws -> Value {
        try holding(File(path: path, flags: O_RDONLY | O_CREAT), body)
    }

    /// Locks a file that is open already. Threads that share the `File` do not exclude each other.
    package static func holding<Value>(_ file: File, _ body: () throws -> Value) throws -> Value {
        try systemCall("lock \(file.name)") { flock(file.descriptor, LOCK_EX) }
        defer { release(file) }
        return try body()
    }

    /// Like `holding(_:_:)`, but throws `timeout` if someone else still has the lock at the deadline.
    package static func holding<Value>(
        _ path: String, by deadline: Deadline, orThrow timeout: @autoclosure () -> CofferError,
        _ body: () throws -> Value
    ) throws -> Value {
        let file = try File(path: path, flags: O_RDONLY | O_CREAT)
        guard try acquire(file, by: deadline) else { throw timeout() }
        defer { release(file) }
        return try body()
    }

    /// Takes the lock, which the caller must release. Returns false if someone else still has it at the deadline.
    package static func acquire(_ file: File, by deadline: Deadline) throws -> Bool {
        while flock(file.descriptor, LOCK_EX | LOCK_NB) != 0, case let number = errno {
            guard number == EWOULDBLOCK || number == EINTR else {
                throw CofferError.system("lock \(file.name)", number)
            }
            guard deadline.pause() else { return false }
        }
        return true
    }

    package static func release(_ file: File) { flock(file.descriptor, LOCK_UN) }
}
