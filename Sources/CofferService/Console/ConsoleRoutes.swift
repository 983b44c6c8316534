import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferRecords

// The console's files, and the ways to sign in. After that the console calls the same routes as the command.
extension Route {
    static let forConsole: [Route] = [
        Route("GET", "/console", .open { $1.respond(ConsoleFiles.response(named: "index.html")) }),
        Route(
            "GET", "/console/",
            .open { $1.respond(Response(status: 308, type: nil, body: []).adding("Location", "/console")) }),
        Route(
            "GET", "/console/{file}",
            .open { $1.respond(ConsoleFiles.response(named: String($1.head.path.dropFirst("/console/".count)))) }),
        Route(
            "POST", "/v1/sign-in/challenge",
            .stranger { service, request in
                let origin = try service.passkeyOrigin()
                let challenge = try service.engine.perform(SignInChallengeRequest(), as: request.principal)
                return .json(["challenge": .string(challenge.base64URL), "origin": .string(origin.description)])
            }),
        Route(
            "POST", "/v1/sign-in",
            .stranger { service, request in
                let fields = try request.fields(["assertion", "token"])
                // Do not join these with `??`: if its right side throws, Swift 6.3 frees a request that was never made.
                if let token = try fields["token"]?.string() {
                    return try service.answer(SignInRequest.token(token), to: request)
                }
                let (assertion, origin) = try (PasskeyAssertion(fields.required("assertion")), service.passkeyOrigin())
                return try service.answer(SignInRequest.passkey(assertion, at: origin), to: request)
            }),
        Route(
            "POST", "/v1/enrol/options",
            .stranger { service, request in
                let invitation = try request.fields(["invitation"]).required("invitation").string()
                return try service.answer(
                    EnrolmentRequest.options(invitation: invitation, at: service.passkeyOrigin()), to: request)
            }),
        Route(
            "POST", "/v1/enrol",
            .stranger { service, request in
                let fields = try request.fields(["invitation", "credential"])
                let enrolment = try EnrolmentRequest.enrol(
                    invitation: fields.required("invitation").string(), credential: fields.required("credential"),
                    at: service.passkeyOrigin())
                return try service.answer(enrolment, to: request)
            }),
    ]
}

extension Service {
    /// A browser's attestation may hold a chain of certificates, though Coffer does not read it.
    private static let signInLimit: SizeLimit = SizeLimit("the body", kibibytes: 32)

    /// Runs a route that takes no credentials. It has a lane of its own, so strangers hold up nobody who is known.
    func begin(_ exchange: Exchange, asStranger handle: @escaping @Sendable (Service, RouteRequest) throws -> Response)
    {
        exchange.readBody(limit: Self.signInLimit) { [self] body in
            run(exchange, in: .signIn) { [self] in
                try requireOwnOrigin(of: exchange.head)
                let principal = Principal(.stranger, requestID: exchange.id)
                let request = RouteRequest(exchange: exchange, principal: principal, body: body, parameter: "")
                do {
                    exchange.respond(try handle(self, request))
                } catch let error as CofferError where ![.usage, .badInput, .refused, .exists].contains(error.code) {
                    exchange.respond(.cannotCheck(because: error))
                }
            }
        }
    }

    /// Refuses what a page of another site has sent. A program sends no origin.
    func requireOwnOrigin(of head: RequestHead) throws {
        guard let origin = try head.headers.single("origin"), origin != publicOrigin?.description else { return }
        guard let host = try head.headers.single("host"), ["https://\(host)", "http://\(host)"].contains(origin) else {
            throw CofferError(
                .refused, "the request comes from a page of another origin",
                hint: "use the console, at the URL that `coffer serve --public-url` names")
        }
    }

    func passkeyOrigin() throws -> WebOrigin {
        guard let publicOrigin else {
            throw CofferError(
                .refused, "passkeys are off, since the service does not know its own URL",
                hint: "start it with `coffer serve --public-url URL`")
        }
        return publicOrigin
    }
}
