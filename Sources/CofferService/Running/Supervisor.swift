import CofferHTTP
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Talks to whatever started the process, such as systemd: it takes the signals to stop, and reports the service's
/// state.
enum Supervisor {
    /// A signal handler can reach nothing but a global.
    private nonisolated(unsafe) static var stopDescriptor: Int32 = -1

    /// Has SIGTERM and SIGINT write to the pipe, which must then live as long as the process.
    static func wakeOnStop(_ pipe: WakeupPipe) {
        stopDescriptor = Unmanaged.passRetained(pipe).takeUnretainedValue().writeEnd
        for number in [SIGTERM, SIGINT] {
            signal(number) { _ in
                let interrupted = errno
                var byte: UInt8 = 0
                _ = write(Supervisor.stopDescriptor, &byte, 1)
                errno = interrupted
            }
        }
    }

    /// Tells systemd, if it listens, as sd_notify(3) would.
    static func notify(_ state: String) {
        #if os(Linux)
            guard var path = environmentValue("NOTIFY_SOCKET").map({ Array($0.utf8) }) else { return }
            if path[0] == UInt8(ascii: "@") { path[0] = 0 }
            let address = withUnsafeBytes(of: sa_family_t(AF_UNIX), Array.init) + path
            let sender = socket(AF_UNIX, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
            defer { close(sender) }
            _ = address.withUnsafeBytes {
                sendto(
                    sender, state, state.utf8.count, Int32(MSG_DONTWAIT),
                    $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
            }
        #endif
    }
}
