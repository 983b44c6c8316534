import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The numeric host and port of an IPv4 or IPv6 socket address.
func numericName(of address: UnsafePointer<sockaddr>?) -> (host: String, port: String) {
    let isIPv4 = address?.pointee.sa_family == sa_family_t(AF_INET)
    let length = isIPv4 ? MemoryLayout<sockaddr_in>.size : MemoryLayout<sockaddr_in6>.size
    var (host, port) = ([CChar](repeating: 0, count: 64), [CChar](repeating: 0, count: 8))
    getnameinfo(address, socklen_t(length), &host, 63, &port, 7, NI_NUMERICHOST | NI_NUMERICSERV)
    func text(_ characters: [CChar]) -> String {
        String(decoding: characters.prefix { $0 != 0 }.map(UInt8.init(truncatingIfNeeded:)), as: UTF8.self)
    }
    return (text(host), text(port))
}

/// Makes the descriptor non-blocking, and keeps child processes from inheriting it.
func makeNonBlocking(_ descriptor: Int32) {
    _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
    _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
}

/// Whether the other end has closed the connection, even if bytes that it sent before are still unread.
func hasPeerClosed(_ socket: Int32) -> Bool {
    #if os(Linux)
        let closed: Int16 = 0x2000  // This is POLLRDHUP, which Swift does not import.
    #else
        let closed = Int16(POLLHUP)
    #endif
    var watched = pollfd(fd: socket, events: closed, revents: 0)
    return poll(&watched, 1, 0) > 0
}

/// Raises the process's limit on open files as far as `count` connections need, and returns how many connections fit.
/// Some descriptors are left over for databases and outgoing connections.
func raiseDescriptorLimit(forConnections count: Int) throws -> Int {
    #if os(Linux)
        let resource = __rlimit_resource_t(RLIMIT_NOFILE.rawValue)
    #else
        let resource = RLIMIT_NOFILE
    #endif
    // With fewer descriptors than the minimum, connections could leave none for the rest of the process.
    let (reserve, minimum) = (512, 256)
    let wanted = rlim_t(count + reserve)
    var limit = rlimit()
    getrlimit(resource, &limit)
    limit.rlim_cur = max(limit.rlim_cur, min(wanted, limit.rlim_max))
    setrlimit(resource, &limit)
    getrlimit(resource, &limit)
    let available = Int(min(limit.rlim_cur, wanted))
    guard available >= minimum else {
        throw CofferError(
            .failed, "the service may open \(available) files, and needs \(minimum)",
            hint: "raise the limit on open files (ulimit -n, or LimitNOFILE in systemd)")
    }
    return max(available - reserve, available / 2)
}
