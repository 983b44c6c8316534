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
        defer { flock(file.descriptor, LOCK_UN) }
        return try body()
    }
}
