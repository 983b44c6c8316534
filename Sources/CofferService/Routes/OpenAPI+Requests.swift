import CofferEncoding
import CofferEngine
import CofferJournal

// The part of the document that describes requests and idempotency keys.
extension OpenAPI {
    static var requestPaths: [JSON.Member] {
        let id = ("id", pattern("^[0-9a-f]{32}$"))
        var list = operation(
            "listRequests",
            "A client's own requests, or for a viewer all, newest first. Only a next of null ends the list.",
            gives: object(["requests": list(named("Request")), "next": orNull("string", "The next page's cursor.")]))
        let filters: KeyValuePairs<String, JSON> = [
            "state": choice(RequestState.self), "idempotencyKey": idempotencyKey,
            "hash": text("Any hash that was signed for the request."), "cursor": text("The next of the page before."),
            "limit": number(RequestListRequest.limits.lowerBound, RequestListRequest.limits.upperBound),
            "brief": ["type": "boolean", "description": "Leaves out the payload, the statement and the difference."],
        ]
        list["parameters"] = .array(filters.map { ["name": .string($0), "in": "query", "schema": $1] })
        var show = operation("showRequest", "One request.", parameter: id, gives: named("Request"), fails: [403, 404])
        let review: JSON = ["type": "boolean", "description": "For viewers: adds the member review."]
        show["parameters"] = .array(
            (show["parameters"]?.array ?? []) + [["name": "review", "in": "query", "schema": review]])
        func replacing(_ name: String, _ summary: String) -> JSON {
            [
                "post": idempotent(
                    operation(name, summary, parameter: id, gives: named("Request"), fails: [403, 404, 409]))
            ]
        }
        let paths: JSON = [
            "/v1/requests": ["get": list],
            "/v1/requests/{id}": ["get": show],
            "/v1/requests/{id}/speed-up": replacing(
                "speedUp", "Sends the same again at higher fees, under the policy."),
            "/v1/requests/{id}/cancel": replacing("cancel", "Sends a transfer of nothing at the same nonce."),
        ]
        return paths.memberList
            + Vote.allCases.map { vote in
                let signature = text("What `ssh-keygen -Y sign -n \(vote.namespace)` prints for the statement.")
                let voting = operation(
                    vote.rawValue, "For approvers: \(vote.rawValue)s a request that is waiting or approved.",
                    parameter: id,
                    takes: object(["signature": ["oneOf": [signature, credential]]]), gives: named("Request"),
                    fails: [404, 409])
                return JSON.Member("/v1/requests/{id}/\(vote.rawValue)", ["post": voting])
            }
    }

    static var requestSchema: JSON {
        var schema = object([
            "id": pattern("^[0-9a-f]{32}$"), "state": choice(RequestState.self),
            "client": orNull("string", "Who asked; null for the operator."), "key": orNull("string", "The key's name."),
            "idempotencyKey": orNull("string", "The key that came with it."),
            "intent": orNull("object", "What it does, as the journal has it."),
            "hash": orNull("string", "The transaction that was mined, or else the newest."),
            "hashes": list(text("A hash that was signed for it, oldest first.")),
            "nonce": orNull("integer", "The transaction's nonce."), "block": orNull("integer", "Where it was mined."),
            "succeeded": orNull("boolean", "Once mined: false if it reverted, or was cancelled."),
            "stuck": orNull("string", "Why it cannot be mined as it is."), "reason": orNull("string", "Why it failed."),
            "created": text("When it was made, in RFC 3339."),
        ])
        for member in approvalProperties.memberList { schema["properties"]?[member.name] = member.value }
        return schema
    }

    /// The members that only a request which needs approval has.
    private static var approvalProperties: JSON {
        let ballot = object([
            "user": text("Who signed."), "key": text("The key's fingerprint."), "time": text("In RFC 3339."),
            "signature": ["type": ["string", "object"]],
        ])
        let need = object([
            "rule": orNull("string", "Null for the quorum of admins."), "role": text("The least role that counts."),
            "by": list(text("A user's name, in which * stands for any characters.")), "quorum": ["type": "integer"],
            "delay": ["type": "integer", "description": "In seconds."],
        ])
        return [
            "wallet": text("The wallet's id."), "user": orNull("string", "The admin who proposed a change."),
            "payload": ["type": "object", "description": "What is asked for, without a nonce, gas, fees or coins."],
            "maxFee": orNull("string", "The greatest fee, in wei or satoshis."), "expires": text("In RFC 3339."),
            "statement": text("What approvers sign, byte for byte."), "summary": text("The request in one sentence."),
            "warnings": list(text("What an approver should not miss.")),
            "difference": orNull("array", "For a policy, the lines that it adds and removes."),
            "notBefore": orNull("string", "The end of its delay, while that lasts."), "needs": list(need),
            "approvers": list(text("A user who may approve or reject it now.")), "approvals": list(ballot),
            "review": [
                "type": "object",
                "description": "Its chain, movements and details, and what is known of its recipients.",
            ],
            "rejection": ["oneOf": [ballot, ["type": "null"]]],
        ]
    }

    /// Adds the `Idempotency-Key` header, and the responses that go with it, to an operation.
    static func idempotent(_ operation: JSON) -> JSON {
        var operation = operation
        let header: JSON = ["name": "Idempotency-Key", "in": "header", "schema": ["type": "string"]]
        operation["parameters"] = .array((operation["parameters"]?.array ?? []) + [header])
        operation["responses"]?["422"] = reply("The idempotency key was used for another request.", named("Error"))
        operation["responses"]?["200"]?["headers"] = ["Coffer-Request": ["schema": text("The request's id.")]]
        return operation
    }

    private static var idempotencyKey: JSON { pattern("^[ -~]{1,255}$") }

    private static func orNull(_ type: String, _ meaning: String) -> JSON {
        ["type": [.string(type), "null"], "description": .string(meaning)]
    }
}
