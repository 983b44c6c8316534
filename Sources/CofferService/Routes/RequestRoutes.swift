import CofferEncoding
import CofferEngine
import CofferHTTP

// The routes that show requests, and speed up or cancel sends. A replacement is a signature, so it takes a client.
extension Route {
    static let forRequests: [Route] = [
        Route("GET", "/v1/requests", for: .everyone, .client(.listing) { try $0.listRequests($1) }),
        Route("GET", "/v1/requests/{id}", for: .everyone, .client(.intake) { try $0.showRequest($1) }),
        Route("POST", "/v1/requests/{id}/speed-up", .client(.node) { try $0.replace($1, by: .speedUp) }),
        Route("POST", "/v1/requests/{id}/cancel", .client(.node) { try $0.replace($1, by: .cancel) }),
    ]
}

extension Service {
    fileprivate func listRequests(_ request: RouteRequest) throws -> Response {
        let query = try request.query(["state", "idempotencyKey", "hash", "cursor", "limit", "brief"])
        let limits = RequestListRequest.limits
        guard let limit = try query.single("limit").map(Int.init) ?? 100, limits.contains(limit) else {
            throw CofferError(.badInput, "the limit is out of range", hint: "give one from 1 to \(limits.upperBound)")
        }
        let asked = try RequestListRequest(
            state: query.single("state").map { try JSONField(.string($0), path: "state").choice() },
            idempotencyKey: query.single("idempotencyKey").map { try IdempotencyKey($0).text },
            hash: query.single("hash"), cursor: query.single("cursor"), limit: limit)
        let page = try engine.perform(asked, as: request.principal)
        return .json(try query.flag("brief") ? page.briefJSON : page.json)
    }

    fileprivate func showRequest(_ request: RouteRequest) throws -> Response {
        if try request.query(["review"]).flag("review") {
            return try answer(ReviewRequest(request.parameter), to: request)
        }
        return .json(try engine.perform(RequestStatusRequest(request.parameter), as: request.principal).json)
    }

    fileprivate func replace(_ request: RouteRequest, by kind: ReplaceRequest.Kind) throws -> Response {
        // The fees are Coffer's to choose, so a body that names any must not seem to have been heeded.
        guard request.body.allSatisfy({ $0.isASCIISpace || "{}".utf8.contains($0) }) else {
            throw CofferError(.badInput, "this route takes no fields", hint: "send an empty body")
        }
        return try answer(request, with: ReplaceRequest(request.parameter, by: kind, through: upstream?.sender)) {
            .json($0.json)
        }
    }

    /// Carries a request out, at most once if it has an idempotency key, and then names its record in the answer.
    func answer<Asked: RepeatableRequest>(
        _ request: RouteRequest, with asked: Asked, _ render: (Asked.Output) -> Response
    ) throws -> Response {
        let (id, value) = try engine.perform(asked, once: request.idempotencyKey(), as: request.principal)
        return render(value).naming(request: id)
    }
}

extension RouteRequest {
    func idempotencyKey() throws -> IdempotencyKey? {
        try exchange.head.headers.single("Idempotency-Key").map(IdempotencyKey.init(header:))
    }
}

extension Response {
    func naming(request id: String?) -> Response { id.map { adding("Coffer-Request", $0) } ?? self }
}
