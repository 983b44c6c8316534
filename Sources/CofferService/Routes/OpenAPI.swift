import CofferBitcoin
import CofferEncoding
import CofferEngine
import CofferJournal
import CofferRecords

/// The service's routes in OpenAPI 3.1.
enum OpenAPI {
    static func document(version: String) -> [UInt8] {
        let document: JSON = [
            "openapi": "3.1.0",
            "info": [
                "title": "Coffer", "version": .string(version),
                "description": "Signs Ethereum and Bitcoin requests for known clients, as far as the policy allows.",
            ],
            "security": [["bearer": []], ["basic": []], ["certificate": []]],
            "paths": .object(allPaths.memberList + userPaths.memberList + consolePaths.memberList),
            "components": [
                "securitySchemes": [
                    "bearer": ["type": "http", "scheme": "bearer"],
                    "basic": [
                        "type": "http", "scheme": "basic", "description": "Any user, and the token as password.",
                    ],
                    "certificate": ["type": "mutualTLS"],
                ],
                "schemas": .object(schemas.memberList + userSchemas.memberList),
            ],
        ]
        return document.bytes
    }

    private static var allPaths: JSON {
        var all = paths
        for path in [
            "/", "/geth", "/v1/bitcoin/sign", "/v1/keys", "/v1/keys/{name}/addresses", "/api/v1/eth1/sign/{publicKey}",
        ] {
            all[path]?["post"] = paths[path]?["post"].map(idempotent)
        }
        for member in requestPaths { all[member.name] = member.value }
        return all
    }

    private static let paths: JSON = [
        "/": ["post": rpc("call", "eth_signTransaction gives the signed bytes in hex.")],
        "/geth": ["post": rpc("callAsGeth", "eth_signTransaction gives {raw, tx}, as geth does.")],
        "/v1/bitcoin/sign": [
            "post": operation(
                "signPSBT", "Signs every input of a PSBT that is the key's.",
                takes: object(
                    ["key": keyReference, "psbt": text("Base64 or hex."), "network": network, "finalize": flag],
                    requiring: ["key", "psbt"]),
                gives: object([
                    "psbt": text("Base64."), "complete": flag,
                    "transaction": ["type": ["string", "null"], "description": "Hex, once every input is final."],
                    "txid": text("The transaction's id, provisional while a legacy input lacks signatures."),
                ]), fails: [403, 404])
        ],
        "/v1/keys": [
            "get": operation("listKeys", "The keys that the client's rules name.", gives: list(named("Key"))),
            "post": operation(
                "makeKey", "Makes a key, under a keys.create rule.",
                takes: object(["name": pattern("^[A-Za-z0-9._-]{1,64}$"), "hd": flag], requiring: ["name"]),
                gives: named("Key"), fails: [403, 409]),
        ],
        "/v1/keys/{name}/addresses": [
            "post": operation(
                "giveAddresses",
                "Records and gives addresses, under an addresses.derive rule. With no index they are the next unused.",
                parameter: ("name", keyReference),
                takes: object(
                    [
                        "chain": choice(Service.Chain.self), "index": number(0, Int(Int32.max)),
                        "count": number(1, AddressLimits.clientReach), "network": network,
                        "type": choice(BitcoinAddressType.self),
                    ], requiring: ["chain"]),
                gives: object(["index": number(0, Int(Int32.max)), "addresses": list(text("An address."))]),
                fails: [403, 404])
        ],
        "/v1/lists/{name}": [
            "patch": operation(
                "editList", "Adds and removes addresses of either chain in one step, under a lists.edit rule.",
                parameter: ("name", pattern("^[A-Za-z0-9._-]{1,64}$")),
                takes: object(["add": list(text("An address.")), "remove": list(text("An address."))], requiring: []),
                gives: object([
                    "name": text("The list's name."), "count": number(0, AddressLists.capacity),
                    "added": number(0, Service.mostListChanges), "removed": number(0, Service.mostListChanges),
                ]), fails: [403, 404])
        ],
        "/api/v1/eth1/publicKeys": [
            "get": operation("listPublicKeys", "The public keys of eth_accounts.", gives: list(publicKey))
        ],
        "/api/v1/eth1/sign/{publicKey}": [
            "post": operation(
                "signData", "Signs the Keccak-256 of the data with no prefix, under a digest rule.",
                parameter: ("publicKey", publicKey), takes: object(["data": pattern("^(0x)?([0-9a-fA-F]{2})*$")]),
                gives: pattern("^0x[0-9a-f]{130}$"), as: "text/plain", fails: [403, 404])
        ],
        "/upcheck": ["get": open("upcheck", "Liveness.", ["200": reply("It runs.", text("OK"), as: "text/plain")])],
        "/healthcheck": [
            "get": open(
                "healthcheck", "Readiness.",
                ["200": reply("It can sign.", named("Health")), "503": reply("A part is down.", named("Health"))])
        ],
        "/openapi.json": ["get": open("openAPI", "This document.", ["200": reply("Done.", ["type": "object"])])],
        "/metrics": ["get": operation("metrics", "Prometheus metrics.", gives: text("Samples."), as: "text/plain")],
    ]

    private static let schemas: JSON = [
        "Error": object([
            "error": object(
                [
                    "code": choice(CofferError.Code.self), "message": text("The cause."), "hint": text("What to do."),
                    "reason": choice(Refusal.Reason.self), "rule": text("The rule that decided, or came nearest."),
                    "remaining": text("What the limit has left, in the smallest unit or in requests."),
                    "retryAfter": ["type": "integer", "description": "The seconds until the request could pass."],
                    "request": text("The id of the request that waits for approval."),
                ], requiring: ["code", "message", "hint"])
        ]),
        "Key": object([
            "name": text("Its name."), "version": number(1, Int(Int32.max)), "kind": choice(Key.Kind.self),
            "state": choice(Key.State.self), "publicKey": pattern("^0[23][0-9a-f]{64}$"),
            "fingerprint": pattern("^[0-9a-f]{8}$"), "ethereumAddress": pattern("^0x[0-9a-fA-F]{40}$"),
            "exportable": flag,
        ]),
        "Request": requestSchema,
        "Health": object([
            "status": upOrDown, "checks": list(object(["id": text("The part."), "status": upOrDown])),
            "outcome": upOrDown,
        ]),
        "Call": object(
            [
                "jsonrpc": ["const": "2.0"], "id": callID, "params": ["type": "array"],
                "method": [
                    "anyOf": [
                        ["enum": .strings(Method.allCases.map(\.rawValue))],
                        text("With --upstream, other eth_, net_ and web3_ methods are passed on."),
                    ]
                ],
            ], requiring: ["jsonrpc", "method"]),
        "Reply": object(
            [
                "jsonrpc": ["const": "2.0"], "id": callID, "result": [:],
                "error": ["type": "object", "description": "Code -32602 is bad input, and -32003 a refusal."],
            ], requiring: ["jsonrpc", "id"]),
    ]

    private static let failures: [Int: String] = [
        400: "The request is malformed.", 401: "There is no valid token or certificate.",
        403: "The policy, a safety check, the key's state or the asker's role forbids it.",
        404: "There is no such key, client, user or request.",
        409: "The name is taken, or the request has no waiting transaction.", 413: "The request is past a limit.",
        429: "The asker has used up its share of the service. Retry-After says for how many seconds.",
        503: "The keychain, journal or enclave cannot be used, or the service is too busy.",
    ]

    static let flag: JSON = ["type": "boolean"]
    private static let callID: JSON = ["type": ["string", "number", "null"]]
    private static let upOrDown: JSON = ["enum": ["UP", "DOWN"]]
    static let network: JSON = choice(BitcoinNetwork.self)
    static let keyReference: JSON = pattern("^[A-Za-z0-9._-]{1,64}(@[0-9]+)?$")
    private static let publicKey: JSON = pattern("^0x[0-9a-fA-F]{128}$")

    private static func rpc(_ id: String, _ remark: String) -> JSON {
        func oneOrMore(_ name: String) -> JSON { ["oneOf": [named(name), list(named(name))]] }
        var operation = operation(
            id, "JSON-RPC 2.0, with batches. \(remark)", takes: oneOrMore("Call"), gives: oneOrMore("Reply"))
        operation["responses"]?["204"] = ["description": "Every call was a notification."]
        return operation
    }

    static func operation(
        _ id: String, _ summary: String, parameter: (name: String, schema: JSON)? = nil, takes body: JSON? = nil,
        gives result: JSON, as type: String = "application/json", fails: [Int] = []
    ) -> JSON {
        var responses: JSON = ["200": reply("Done.", result, as: type)]
        for (status, meaning) in failures.sorted(by: { $0.key < $1.key })
        where fails.contains(status) || [400, 401, 403, 413, 429, 503].contains(status) {
            responses[String(status)] = reply(meaning, named("Error"))
        }
        return .members([
            "operationId": .string(id), "summary": .string(summary),
            "parameters": parameter.map { [["name": .string($0), "in": "path", "required": true, "schema": $1]] },
            "requestBody": body.map { ["required": true, "content": ["application/json": ["schema": $0]]] },
            "responses": responses,
        ])
    }

    static func open(_ id: String, _ summary: String, _ responses: JSON) -> JSON {
        ["operationId": .string(id), "summary": .string(summary), "security": [], "responses": responses]
    }

    static func reply(_ meaning: String, _ schema: JSON, as type: String = "application/json") -> JSON {
        ["description": .string(meaning), "content": .object([JSON.Member(type, ["schema": schema])])]
    }

    /// Unless `required` says otherwise, all properties are.
    static func object(_ properties: KeyValuePairs<String, JSON>, requiring required: [String]? = nil) -> JSON {
        [
            "type": "object", "properties": .object(properties.map(JSON.Member.init)),
            "required": .strings(required ?? properties.map(\.key)), "additionalProperties": false,
        ]
    }

    static func choice<Choice: RawRepresentable<String> & CaseIterable>(_: Choice.Type) -> JSON {
        ["type": "string", "enum": .strings(Choice.allCases.map(\.rawValue))]
    }

    static func number(_ least: Int, _ most: Int) -> JSON {
        ["type": "integer", "minimum": .integer(least), "maximum": .integer(most)]
    }

    static func named(_ schema: String) -> JSON { ["$ref": "#/components/schemas/\(schema)"] }
    static func list(_ element: JSON) -> JSON { ["type": "array", "items": element] }
    static func text(_ meaning: String) -> JSON { ["type": "string", "description": .string(meaning)] }
    static func pattern(_ pattern: String) -> JSON { ["type": "string", "pattern": .string(pattern)] }
}
