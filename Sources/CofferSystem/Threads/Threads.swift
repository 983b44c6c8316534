import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// What a thread is for. docs/architecture.md gives the rules, and `requireMayWait` enforces the main one.
package enum ThreadRole: Int, Sendable {
    /// A thread of the program, of a pool, or with a chore of its own. It may wait for a device or a commit.
    case general
    /// The thread that is committing to the journal, which every request waits for.
    case journal
    /// The HTTP server's only thread, which every connection waits for.
    case server

    private static let key: pthread_key_t = {
        var key = pthread_key_t()
        pthread_key_create(&key, nil)
        return key
    }()

    package static var current: ThreadRole {
        ThreadRole(rawValue: Int(bitPattern: pthread_getspecific(key))) ?? .general
    }

    /// Gives this thread the role while `body` runs.
    package func assume<Value>(_ body: () throws -> Value) rethrows -> Value {
        let before = pthread_getspecific(Self.key)
        pthread_setspecific(Self.key, UnsafeRawPointer(bitPattern: rawValue))
        defer { pthread_setspecific(Self.key, before) }
        return try body()
    }

    /// Stops the program if the journal's or the server's thread is about to wait for `what`. All other threads depend
    /// on those two, so such a wait would hang under load. Only a bug can cause it, and no input can.
    package static func requireMayWait(for what: StaticString) {
        precondition(current == .general, "the \(current) thread must not wait for \(what)")
    }
}

/// A thread that was started. The thread runs to its end even if its handle is dropped.
package final class ThreadHandle {
    private var thread: pthread_t?

    fileprivate init(_ thread: pthread_t?) {
        self.thread = thread
    }

    deinit { if let thread { pthread_detach(thread) } }

    /// Waits until the thread has ended and has let go of its closure.
    package func join() {
        if let thread = thread.take() { pthread_join(thread, nil) }
    }
}

private final class ThreadBody {
    let name: String
    let run: @Sendable () -> Void

    init(name: String, run: @escaping @Sendable () -> Void) {
        (self.name, self.run) = (name, run)
    }
}

/// Starts a thread, or throws if the system has none to give. Coffer starts threads in no other way.
///
/// Dispatch will not do: on Linux it stops at 255 threads, and then leaves work waiting for ever without a word.
/// Linux keeps 15 bytes of `name`.
@discardableResult
package func startThread(named name: String, _ body: @escaping @Sendable () -> Void) throws -> ThreadHandle {
    // The new thread inherits this mask, so that a signal to the process never interrupts a device's library.
    var (blocked, before) = (sigset_t(), sigset_t())
    sigfillset(&blocked)
    for fault in [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS, SIGPROF] { sigdelset(&blocked, fault) }
    pthread_sigmask(SIG_BLOCK, &blocked, &before)
    defer { pthread_sigmask(SIG_SETMASK, &before, nil) }

    let box = Unmanaged.passRetained(ThreadBody(name: name, run: body))
    #if os(Linux)
        var thread = pthread_t()
    #else
        var thread: pthread_t?
    #endif
    let status = pthread_create(
        &thread, nil,
        { pointer in
            guard let pointer = pointer as UnsafeMutableRawPointer? else { return nil }
            let body = Unmanaged<ThreadBody>.fromOpaque(pointer).takeRetainedValue()
            nameThisThread(body.name)
            body.run()
            return nil
        }, box.toOpaque())
    guard status == 0 else {
        box.release()
        throw CofferError.system("start a thread", status)
    }
    return ThreadHandle(thread)
}

private func nameThisThread(_ name: String) {
    #if os(Linux)
        // Swift imports neither `pthread_setname_np` nor `prctl` from glibc.
        try? File(path: "/proc/thread-self/comm", flags: O_WRONLY).write(Array(name.utf8))
    #else
        pthread_setname_np(name)
    #endif
}
