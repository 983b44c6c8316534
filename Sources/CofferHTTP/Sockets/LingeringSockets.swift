import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Sockets whose request was answered while the client was still sending its body.
///
/// Closing such a socket at once would reset the connection, and most clients would report the reset rather than the
/// 401 or 413. So the socket stays open for a moment, and whatever arrives is discarded.
struct LingeringSockets {
    private static let maxCount: Int = 64
    private static let timeout: Duration = .seconds(2)

    private var sockets: [(descriptor: Int32, deadline: ContinuousClock.Instant)] = []

    var descriptors: [Int32] { sockets.map(\.descriptor) }

    /// Keeps the socket open after its owner has closed `descriptor`.
    mutating func add(_ descriptor: Int32) {
        guard sockets.count < Self.maxCount, case let copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0), copy >= 0 else {
            return
        }
        sockets.append((copy, .now + Self.timeout))
    }

    /// Discards what has arrived, and closes each socket whose client has finished or whose time is up.
    mutating func drain() {
        guard !sockets.isEmpty else { return }
        let now = ContinuousClock.now
        withUnsafeTemporaryAllocation(byteCount: 1 << 16, alignment: 1) { buffer in
            sockets.removeAll { descriptor, deadline in
                let count = recv(descriptor, buffer.baseAddress, buffer.count, Int32(MSG_DONTWAIT))
                if now < deadline, count > 0 || count < 0 && errno == EAGAIN { return false }
                close(descriptor)
                return true
            }
        }
    }
}
