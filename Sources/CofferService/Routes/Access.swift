import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferRecords
import CofferSystem

extension Credentials {
    /// Nil if there is none, or the Authorization header is of no known form. A token counts before a certificate.
    init?(_ head: RequestHead) {
        guard let header = head.authorization else {
            guard let certificate = head.certificate else { return nil }
            self = .certificate(certificate)
            return
        }
        let words = Array(header.utf8).split(maxSplits: 2) { $0.isASCIISpace }.map {
            String(decoding: $0, as: UTF8.self)
        }
        guard words.count == 2 else { return nil }
        switch words[0].lowercased() {
        case "bearer": self = .token(words[1])
        case "basic":
            guard let pair = Base64.decode(words[1]), let colon = pair.firstIndex(of: UInt8(ascii: ":")) else {
                return nil
            }
            self = .token(String(decoding: pair[(colon + 1)...], as: UTF8.self))
        default: return nil
        }
    }
}

extension Service {
    /// Calls `admitted` if the request may send its body, and otherwise answers it.
    ///
    /// The server's thread cannot read the keychain, so it goes by the last manifest that was read, and leaves a client
    /// that is not in that to a worker. That is no decision yet: `identify` makes it, when the body has come.
    func admit(_ exchange: Exchange, then admitted: @escaping @Sendable (Credentials) -> Void) {
        guard let credentials = Credentials(exchange.head) else { return exchange.respond(.unauthorized) }
        // A browser adds a certificate or a Basic password to whatever any page has it send.
        guard exchange.head.headers["origin"].isEmpty || exchange.head.authorization?.prefix(6).lowercased() == "bearer"
        else {
            let error = CofferError(.refused, "a web page must prove itself with a Bearer token", hint: "send one")
            return exchange.respond(.failure(error))
        }
        let letIn: @Sendable (Principal.Identity) -> Void = { identity in
            let principal = Principal(identity)
            exchange.note { ($0.client, $0.user) = (principal.client, principal.user) }
            do { try exchange.admit(for: Tenant(named: identity)) } catch { return exchange.respond(.failure(error)) }
            admitted(credentials)
        }
        if let identity = engine.lastIdentity(of: credentials) { return letIn(identity) }
        run(exchange, in: .intake) { [self] in
            if let principal = try identify(credentials, for: exchange) { letIn(principal.identity) }
        }
    }

    /// The principal, by the manifest as it is now. If there is none, the request has been answered.
    func identify(_ credentials: Credentials, for exchange: Exchange) throws -> Principal? {
        let principal: Principal?
        do {
            principal = try engine.authenticate(credentials, requestID: exchange.id)
        } catch  where engine.lastIdentity(of: credentials) == nil {
            exchange.respond(.cannotCheck(because: error))
            return nil
        }
        if principal == nil { exchange.respond(credentials.isSession ? .signedOut : .unauthorized) }
        if principal?.user != nil { try requireOwnOrigin(of: exchange.head) }
        exchange.note { ($0.client, $0.user) = (principal?.client, principal?.user) }
        guard principal != nil, let subject = try exchange.head.headers.single("Coffer-Subject") else {
            return principal
        }
        return try principal?.on(behalfOf: subject.trimmed)
    }
}

extension Response {
    /// The cause may name paths and hosts, which are not for strangers, so it goes only to the log.
    static func cannotCheck(because cause: any Error) -> Response {
        var response = Response.failure(
            CofferError(.failed, "the service cannot check who asks", hint: "see /healthcheck, and try again"))
        response.error = CofferError(cause)
        return response
    }

    /// It does not offer Basic, for which a browser would put up a password dialog over the console.
    fileprivate static let signedOut: Response = failure(
        CofferError(.refused, "the session has ended", hint: "sign in again"), status: 401
    ).adding("WWW-Authenticate", #"Bearer realm="coffer""#)

    fileprivate static let unauthorized: Response = failure(
        CofferError(
            .refused, "the request has no valid token or certificate",
            hint: "send `Authorization: Bearer TOKEN`, with the token that `coffer client add` printed"), status: 401
    ).adding("WWW-Authenticate", #"Bearer realm="coffer""#).adding("WWW-Authenticate", #"Basic realm="coffer""#)
}
