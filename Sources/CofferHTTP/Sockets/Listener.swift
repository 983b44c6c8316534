import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// An address to listen on.
package struct ListenAddress: Sendable {
    /// The host as the user wrote it, with the brackets of an IPv6 address.
    package let host: String
    /// Whether only this machine can reach the address.
    package let isLoopback: Bool
    private let family: Int32
    private let socketAddress: [UInt8]

    /// Reads `HOST:PORT`. A host name stands for its first IPv4 address, or else for its first IPv6 address.
    package init(parsing text: String) throws {
        let colon = text.lastIndex(of: ":") ?? text.startIndex
        host = String(text[..<colon])
        let isBracketed = host.hasPrefix("[") && host.hasSuffix("]")
        guard let port = UInt16(text[colon...].dropFirst()), !host.isEmpty, isBracketed || !host.contains(":") else {
            throw CofferError(
                .usage, "\(text.quoted) is not a host and a port", hint: "write it like 127.0.0.1:8545 or [::1]:8545")
        }
        var (hints, list) = (addrinfo(), UnsafeMutablePointer<addrinfo>?.none)
        hints.ai_socktype = Self.stream
        let name = isBracketed ? String(host.dropFirst().dropLast()) : host
        let status = getaddrinfo(name, String(port), &hints, &list)
        guard status == 0, let first = list else {
            throw CofferError(
                .badInput, "cannot find the host \(host.quoted): \(String(cString: gai_strerror(status)))",
                hint: "give an address of this machine")
        }
        defer { freeaddrinfo(first) }
        let entries = sequence(first: first.pointee) { $0.ai_next?.pointee }
        let entry = entries.first { $0.ai_family == AF_INET } ?? first.pointee
        family = entry.ai_family
        socketAddress = Array(UnsafeRawBufferPointer(start: entry.ai_addr, count: Int(entry.ai_addrlen)))
        let number = numericName(of: entry.ai_addr).host
        isLoopback = number == "::1" || number.hasPrefix("127.") || number.hasPrefix("::ffff:127.")
    }

    /// Binds the port without listening yet, so that a port in use is reported before the user types a passphrase.
    package func bind() throws -> Listener {
        let descriptor = try systemCall("make a socket") { socket(family, Self.stream, 0) }
        let listener = Listener(descriptor: descriptor)
        var on: Int32 = 1
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, socklen_t(MemoryLayout<Int32>.size))
        let status = socketAddress.withUnsafeBytes {
            bindSocket(descriptor, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
        }
        guard status == 0 else { throw Listener.failure() }
        return listener
    }

    #if os(Linux)
        private static let stream: Int32 = Int32(SOCK_STREAM.rawValue)
    #else
        private static let stream: Int32 = SOCK_STREAM
    #endif
}

private func bindSocket(_ descriptor: Int32, _ address: UnsafePointer<sockaddr>?, _ length: socklen_t) -> Int32 {
    bind(descriptor, address, length)
}

/// A socket that is bound, and takes no connections until it is opened.
package final class Listener {
    private var descriptor: Int32?

    fileprivate init(descriptor: Int32) {
        self.descriptor = descriptor
        makeNonBlocking(descriptor)
    }

    deinit { if let descriptor { close(descriptor) } }

    /// Starts to listen, and hands over the socket, which the caller must close.
    package func open() throws -> (descriptor: Int32, port: String) {
        guard let descriptor, listen(descriptor, SOMAXCONN) == 0 else { throw Self.failure() }
        self.descriptor = nil
        var (storage, length) = (sockaddr_storage(), socklen_t(MemoryLayout<sockaddr_storage>.size))
        return withUnsafeMutablePointer(to: &storage) {
            $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { address in
                getsockname(descriptor, address, &length)
                return (descriptor, numericName(of: address).port)
            }
        }
    }

    fileprivate static func failure() -> CofferError {
        CofferError(
            .failed, "cannot listen on that address: \(String(cString: strerror(errno)))",
            hint: "give an address of this machine and a free port, or port 0 to have one picked")
    }
}
