import CofferEncoding

/// Turns requests into responses.
///
/// The server calls both methods on its only thread, so neither may block: slow work belongs on another thread.
package protocol RequestHandler: Sendable {
    /// Called when a request's head has arrived. The handler must end the exchange with `respond`, and may call
    /// `readBody` first. It can do either later, and from any thread.
    func begin(_ exchange: Exchange)
    /// Called once for each request when it is over, whether or not the response reached the client.
    func end(_ outcome: RequestOutcome)
}

/// How a request ended.
package struct RequestOutcome: Sendable {
    package let peer: String
    /// Nil if the request's head was malformed or never arrived whole.
    package var exchange: Exchange?
    package let status: Int
    package let error: CofferError?
    package let duration: Duration
}
