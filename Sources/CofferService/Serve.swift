import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Serves a wallet on this thread until SIGTERM or SIGINT, and returns once the requests that had begun are answered.
///
/// All that can be wrong with the options is found before the wallet is opened. `listening` is given the URL, and
/// the origin of the console if that is known.
package func serve(
    _ options: ServiceOptions, opening open: () throws -> any RequestEngine,
    listening: (String, WebOrigin?) throws -> Void
)
    throws
{
    #if Service
        guard options.tls != nil || options.address.isLoopback || options.allowsPlainHTTP else {
            throw CofferError(
                .refused, "other machines can reach \(options.address.host), and tokens would cross to it in the clear",
                hint: "give --tls-cert and --tls-key, or --allow-plain-http behind a proxy that does TLS")
        }
        let tls = try options.tls.map(TLS.init)
        let listener = try options.address.bind()
        let node = try options.upstream.map { try HTTPNode(url: $0, timeout: options.upstreamTimeout) }
        let chainID = try node?.chainID(expecting: options.chainID) ?? options.chainID
        let engine = try open()
        let stop = try WakeupPipe()
        Supervisor.wakeOnStop(stop)
        let (socket, port) = try listener.open()
        let scheme = tls == nil ? "http" : "https"
        let origin =
            try options.publicOrigin
            ?? (options.address.isLoopback ? WebOrigin(parsing: "\(scheme)://localhost:\(port)") : nil)
        let service = try Service(
            engine: engine, chainID: chainID, node: node, sending: options.sending, publicOrigin: origin,
            version: options.version,
            log: Log(to: .standardError, wording: options.wording))
        let server = try HTTPServer(socket: socket, tls: tls, timeout: options.timeout, handler: service)
        try listening("\(scheme)://\(options.address.host):\(port)", origin)
        Supervisor.notify("READY=1")
        try service.engine.meteringRefusals {
            ThreadRole.server.assume {
                server.run(until: stop) {
                    Supervisor.notify("STOPPING=1")
                    service.beginDraining()
                }
            }
        }
        service.readiness.stop()
        service.upstream?.sender.stop()
        service.log.event("stopped")
        service.log.flush()
    #else
        throw CofferError(
            .failed, "this build has no service: the package trait Service was left out",
            hint: "build with `make`, or with `swift build --traits Service`")
    #endif
}
