import CofferBitcoin
import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferJournal
import CofferPolicy
import CofferRecords

// The routes by which people oversee the wallet. None needs the enclave, so they work while it is stuck.
extension Route {
    static let forUsers: [Route] = [
        Route("GET", "/v1/status", for: .users(.viewer), .client(.oversight) { try $0.readStatus($1) }),
        reading("/v1/me", .me), reading("/v1/journal/head", .journalHead),
        Route("GET", "/v1/policy", for: .users(.viewer), .client(.oversight) { try $0.readPolicy($1) }),
        reading("/v1/clients", .clients), reading("/v1/users", .users), reading("/v1/quorum", .quorum),
        reading("/v1/policy/history", .policyHistory), reading("/v1/address-lists", .lists),
        Route(
            "GET", "/v1/address-lists/{name}", for: .users(.viewer),
            .client(.oversight) { try $0.answer(Report.list(named: $1.parameter), to: $1) }),
        Route(
            "GET", "/v1/key-states", for: .users(.viewer),
            .client(.oversight) { service, request in
                try service.answer(Report.keys(named: request.query(["name"]).single("name")), to: request)
            }),
        Route("GET", "/v1/usage", for: .everyone, .client(.listing) { try $0.readUsage($1) }),
        Route("GET", "/v1/journal", for: .users(.viewer), .client(.oversight) { try $0.readJournal($1) }),
        Route("POST", "/v1/policy/test", for: .users(.viewer), .client(.wallet) { try $0.testPolicy($1) }),
        Route(
            "POST", "/v1/freeze", for: .users(.approver),
            .client(.control) { service, request in
                let reason = try request.body.isEmpty ? nil : request.fields(["reason"])["reason"]?.string()
                return try service.answer(FreezeRequest(reason: reason), to: request)
            }),
        Route(
            "POST", "/v1/changes", for: .users(.admin),
            .client(.control) { service, request in
                try service.answer(JSONChange(json: JSON(parsing: request.body)), to: request)
            }),
    ]

    private static func reading(_ path: String, _ report: Report) -> Route {
        Route("GET", path, for: .users(.viewer), .client(.oversight) { try $0.answer(report, to: $1) })
    }
}

extension Service {
    /// The answer may hold a new token, so nothing may keep a copy.
    func answer(_ asked: some Request<JSON>, to request: RouteRequest) throws -> Response {
        let bytes = try engine.perform(asked, as: request.principal).bytes
        try request.exchange.hold(atLeast: bytes.count)
        return Response.json(bytes: bytes).adding("Cache-Control", "no-store")
    }

    /// A table has no place for the cursor of the next page, so that is in a header.
    fileprivate func readJournal(_ request: RouteRequest) throws -> Response {
        let parameters = try request.query(JournalQuery.parameterNames + ["format"])
        let format = try parameters.single("format") ?? "json"
        guard ["json", "csv"].contains(format) else {
            throw CofferError(.badInput, "the format cannot be \(format.quoted)", hint: "use json or csv")
        }
        let page = try engine.perform(
            JournalPageRequest(JournalQuery { try parameters.single($0) }), as: request.principal)
        let bytes = format == "csv" ? page.csv : page.json.bytes
        try request.exchange.hold(atLeast: bytes.count)
        guard format == "csv" else { return .json(bytes: bytes) }
        let table = Response(type: "text/csv; charset=utf-8", body: bytes)
        return page.next.map { table.adding("Coffer-Next", String($0)) } ?? table
    }

    fileprivate func readStatus(_ request: RouteRequest) throws -> Response {
        try answer(request.query(["activity"]).flag("activity") ? Report.activity : .status, to: request)
    }

    fileprivate func readPolicy(_ request: RouteRequest) throws -> Response {
        let place = try request.query(["at"]).single("at").map {
            Int(try JSONField(.number($0), path: "at").integer(UInt32.self))
        }
        return try answer(Report.policy(atEntry: place), to: request)
    }

    fileprivate func readUsage(_ request: RouteRequest) throws -> Response {
        let query = try request.query(Policy.Partition.allCases.map(\.rawValue) + ["forecast"])
        var values: [Policy.Partition: String] = [:]
        for partition in Policy.Partition.allCases { values[partition] = try query.single(partition.rawValue) }
        let asked = UsageRequest(values: values, forecasting: try query.flag("forecast"))
        return .json(.array(try engine.perform(asked, as: request.principal).map(\.json)))
    }

    fileprivate func testPolicy(_ request: RouteRequest) throws -> Response {
        let fields = try JSONField(JSON(parsing: request.body)).object(allowing: [
            "request", "client", "key", "subject", "network",
        ])
        let tried = try fields.required("request").value
        let test = try PolicyTestRequest(
            tried.string.map { Array($0.utf8) } ?? tried.bytes, client: fields.required("client").string(),
            key: fields.required("key").string(), subject: fields["subject"]?.string(),
            network: fields["network"]?.choice())
        return try answer(test, to: request)
    }
}

extension RouteRequest {
    /// The query's parameters. One that is not in `names` is an error, so that a misspelt filter is never ignored.
    func query(_ names: [String]) throws -> RequestFields {
        let query = exchange.head.query
        guard let stray = query.names.first(where: { !names.map { $0.lowercased() }.contains($0) }) else {
            return query
        }
        throw CofferError(.badInput, "the route has no parameter \(stray.quoted)", hint: "it has \(names.listed())")
    }
}
