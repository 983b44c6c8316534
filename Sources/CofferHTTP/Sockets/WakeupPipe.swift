import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A pipe that lets a thread or a signal handler wake another thread from `poll`.
package final class WakeupPipe: Sendable {
    /// The descriptor to poll. It is readable from a call of `wake` until the next call of `clear`.
    let readEnd: Int32
    /// A signal handler, which can call no method, writes a byte to this descriptor.
    package let writeEnd: Int32

    package init() throws {
        var ends: [Int32] = [0, 0]
        try systemCall("make a pipe") { pipe(&ends) }
        ends.forEach(makeNonBlocking)
        (readEnd, writeEnd) = (ends[0], ends[1])
    }

    deinit {
        close(readEnd)
        close(writeEnd)
    }

    func wake() {
        _ = write(writeEnd, "!", 1)
    }

    func clear() {
        var bytes: UInt64 = 0
        _ = read(readEnd, &bytes, 8)
    }
}
