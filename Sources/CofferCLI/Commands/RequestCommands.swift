import Coffer
import CofferService

extension Command {
    static let requestID: Parameter = .argument("ID", "The request, as `coffer request list` shows it")
    private static let requestState: Parameter = .option(
        "--state", "STATE", "Only requests in this state", choices: RequestState.allCases.map(\.rawValue))

    static let requestList: Command = Command(
        "request list", summary: "List the requests that have an id, newest first",
        details: "A request has an id if it came with an idempotency key, sends a transaction, or needs approval.",
        parameters: [requestState] + Parameter.remote, example: "coffer request list --state sent"
    ) { call in
        func forEachRequest(_ body: (JSON) throws -> Void) throws {
            if let service = try call.service() {
                let query = [(name: "state", value: call[requestState])]
                return try service.forEach("requests", of: "/v1/requests", query: query, atMost: .max, body)
            }
            var asked = RequestListRequest(state: call[requestState].flatMap(RequestState.init), limit: 1000)
            let engine = try call.wallet().engine
            repeat {
                let page = try engine.perform(asked, as: .operator)
                try page.records.map(\.json).forEach(body)
                asked.cursor = page.next
            } while asked.cursor != nil
        }
        try call.output.list(["ID", "CREATED", "CLIENT", "KEY", "STATE", "HASH OR SUMMARY"]) { listing in
            try forEachRequest { try listing.add(cells(ofRequest: $0), json: $0) }
        }
    }

    static let requestShow: Command = Command(
        "request show", summary: "Show a request, and what became of it", parameters: [requestID] + Parameter.remote,
        example: "coffer request show 7c0f5a9e41d2b86f3a1e90c4d75b2e68"
    ) { call in
        call.output.print(request: try call.request(call.value(requestID)))
    }

    static let requestSpeedUp: Command = replacing(
        by: .speedUp, summary: "Replace a send that is not mined by the same at higher fees")

    static let requestCancel: Command = replacing(
        by: .cancel, summary: "Replace a send that is not mined by a transfer of nothing")

    static let requestResume: Command = Command(
        "request resume", summary: "Let sends under idempotency keys go on after a restore",
        details: """
            A restore, or a journal that was put back, forgets idempotency keys, so a retry could be paid a second
            time. Sends under keys that the wallet does not know get HTTP 503 until this is run.

            First stop the clients' retries, and look up on the chain each payment that they still hold as open.
            """,
        parameters: Parameter.remote, example: "coffer request resume"
    ) { call in
        let answer = try call.change(.resumeSends)
        call.output.print(answer["wereHeld"] == true ? "Sends go on" : "No sends were held", json: answer)
    }

    private static func replacing(by kind: ReplaceRequest.Kind, summary: String) -> Command {
        Command(
            "request \(kind.rawValue)", summary: summary,
            details: """
                The new transaction has the same nonce, and fees that are an eighth higher, or as high as the base fee
                that it was stuck under calls for. The rules of the client that made the send must allow it.

                A running `coffer serve --upstream` sends it. Until the request is final or cancelled, any of its
                transactions may be the one that is mined.

                With --url, give the token of the client that made the send: a user's token signs nothing.
                """,
            parameters: [requestID] + Parameter.remote,
            example: "coffer request \(kind.rawValue) 7c0f5a9e41d2b86f3a1e90c4d75b2e68"
        ) { call in
            let id = try call.value(requestID)
            call.output.print(
                request: try call.service()?.post("\(path(ofRequest: id))/\(kind.rawValue)", [:])
                    ?? call.wallet().engine.perform(ReplaceRequest(id, by: kind, through: nil), as: .operator).json)
        }
    }

    static func path(ofRequest id: String) -> String { "/v1/requests/\(RemoteService.escaped(id.trimmed))" }

    private static func cells(ofRequest json: JSON) -> [String] {
        var json = json
        if json["stuck"]?.string != nil { json["state"] = "sent (stuck)" }
        if json["hash"]?.string == nil { json["hash"] = json["summary"] }
        return ["id", "created", "client", "key", "state", "hash"].map(json.cell)
    }
}

extension Invocation {
    func request(_ id: String) throws -> JSON {
        try service()?.get(Command.path(ofRequest: id)) ?? wallet().request(id).json
    }
}

extension Output {
    /// One line for each member that has a value, with those of the intent among them, and then any statement.
    func print(request json: JSON) {
        var shown = json
        shown["approvals"] = json["approvals"]?.array.map {
            .strings($0.map { "\($0.cell("user")), at \($0.cell("time"))" })
        }
        shown["rejection"] = json["rejection"]?["user"]
        shown["needs"] = json["needs"]?.array.map { needs in
            .strings(
                needs.map {
                    "\($0.cell("quorum")) of \($0["rule"]?.string.map { "the approvers of \($0)" } ?? "the admins")"
                })
        }
        let inStatement = ["statement", "payload", "wallet", "maxFee", "expires", "summary", "warnings", "difference"]
        let own = shown.memberList.filter { $0.name != "intent" && !inStatement.contains($0.name) }
        let intent = json["intent"]?.memberList.filter { json[$0.name] == nil } ?? []
        let rows = (own + intent).filter { $0.value != .null && $0.value != [] }.flatMap { member in
            (member.value.array ?? [member.value]).enumerated().map {
                [$0 == 0 ? member.name : "", $1.string ?? $1.description]
            }
        }
        let statement = json["statement"]?.string?.dropLast().split(separator: "\n", omittingEmptySubsequences: false)
        let below = statement.map { "\n\n" + $0.map { String($0).printable }.joined(separator: "\n") }
        print(Columns.text(rows) + (below ?? ""), json: json)
    }
}
