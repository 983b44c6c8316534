import Coffer
import CofferHTTP

/// What a request offers as proof of its client. A token counts before a certificate.
enum Credentials: Sendable {
    case token(String)
    case certificate([UInt8])

    var bytes: [UInt8] {
        switch self {
        case .token(let token): Array(token.utf8)
        case .certificate(let der): der
        }
    }

    /// Nil if there is none, or the Authorization header is of no known form.
    init?(_ head: RequestHead) {
        guard let header = head.authorization else {
            guard let certificate = head.certificate else { return nil }
            self = .certificate(certificate)
            return
        }
        let words = header.utf8.split(maxSplits: 2, whereSeparator: \.isASCIISpace).map { String(Substring($0)) }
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
        guard exchange.head.headers["origin"].isEmpty || exchange.head.authorization?.prefix(6).lowercased() == "bearer" else {
            let error = CofferError(.refused, "a web page must prove itself with a Bearer token", hint: "send one")
            return exchange.respond(.failure(error))
        }
        if wasKnown(credentials) { return admitted(credentials) }
        run(exchange, in: .intake) { [self] in
            if try identify(credentials, for: exchange) != nil { admitted(credentials) }
        }
    }

    /// The caller, by the manifest as it is now. If there is none, the request has been answered.
    ///
    /// Whether the journal knows of a newer manifest is left to whatever the request then asks of the wallet.
    func identify(_ credentials: Credentials, for exchange: Exchange) throws -> (caller: Caller, snapshot: Snapshot)? {
        let (client, snapshot): (String?, Snapshot)
        do {
            snapshot = try wallet.snapshot(askingJournal: false)
            client =
                switch credentials {
                case .token(let token): try wallet.authenticate(token: token, in: snapshot)
                case .certificate(let der): wallet.authenticate(certificateDER: der, in: snapshot)
                }
        } catch  where !wasKnown(credentials) {
            // The cause may name paths and hosts, which are not for strangers.
            var response = Response.failure(
                CofferError(.failed, "the service cannot check who asks", hint: "see /healthcheck, and try again"))
            response.error = CofferError(error)
            exchange.respond(response)
            return nil
        }
        guard let client else {
            exchange.respond(.unauthorized)
            return nil
        }
        exchange.note { $0.client = client }
        return (.client(client, requestID: exchange.id).proven(by: credentials.bytes), snapshot)
    }

    func wasKnown(_ credentials: Credentials) -> Bool {
        switch credentials {
        case .token(let token): wallet.lastKnew(token: token)
        case .certificate(let der): wallet.lastKnew(certificateDER: der)
        }
    }
}

extension Response {
    fileprivate static let unauthorized: Response = failure(
        CofferError(
            .refused, "the request has no valid token or certificate",
            hint: "send `Authorization: Bearer TOKEN`, with the token that `coffer client add` printed"), status: 401
    ).adding("WWW-Authenticate", #"Bearer realm="coffer""#).adding("WWW-Authenticate", #"Basic realm="coffer""#)
}
