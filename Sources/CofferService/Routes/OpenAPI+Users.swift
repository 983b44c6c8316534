import CofferEncoding
import CofferEngine
import CofferJournal
import CofferRecords

// The routes by which people oversee the wallet.
extension OpenAPI {
    static let userPaths: JSON = [
        "/v1/status": [
            "get": querying(
                ["activity": ["type": "boolean", "description": "Adds the last 24 hours' counts."]],
                operation("status", "For viewers: the wallet at a glance.", gives: named("Status")))
        ],
        "/v1/me": ["get": operation("me", "For viewers: the user whose token this is.", gives: named("User"))],
        "/v1/policy": [
            "get": querying(
                ["at": count],
                operation(
                    "policy", "For viewers: the policy in force, now or at a journal entry.", gives: anyObject,
                    fails: [404]))
        ],
        "/v1/usage": [
            "get": querying(
                [
                    "key": name, "client": name, "to": text("An address."), "subject": text("Such as a customer's id."),
                    "forecast": [
                        "type": "boolean", "description": "Adds roomReturns: when some room does, and when all.",
                    ],
                ],
                operation(
                    "usage", "What is left of each limit, in the windows that the query picks. A client gets its own.",
                    gives: list(anyObject)))
        ],
        "/v1/clients": ["get": operation("listClients", "For viewers: the clients.", gives: list(named("Client")))],
        "/v1/users": ["get": operation("listUsers", "For viewers: the users.", gives: list(named("User")))],
        "/v1/policy/history": [
            "get": operation(
                "policyHistory", "For viewers: the entry of every policy that was set.", gives: list(anyObject))
        ],
        "/v1/address-lists": [
            "get": operation(
                "listLists", "For viewers: the address lists.", gives: list(object(["name": name, "count": count])))
        ],
        "/v1/address-lists/{name}": [
            "get": operation(
                "showList", "For viewers: the addresses of a list.", parameter: ("name", name),
                gives: list(text("An address.")), fails: [404])
        ],
        "/v1/journal/head": [
            "get": operation(
                "journalHead", "For viewers: the end of the journal, to be saved elsewhere.",
                gives: object(["head": text("As `journal verify --head` takes it."), "entries": count]))
        ],
        "/v1/quorum": [
            "get": operation(
                "quorum", "For viewers: how many admins must approve whatever grants.", gives: object(["quorum": count])
            )
        ],
        "/v1/key-states": [
            "get": querying(
                ["name": name],
                operation(
                    "keyStates", "For viewers: the newest version of every key, or every version of one name.",
                    gives: list(named("Key")), fails: [404]))
        ],
        "/v1/journal": ["get": journal],
        "/v1/policy/test": [
            "post": operation(
                "testPolicy", "For viewers: the rule that would allow a client's request now. Nothing is signed.",
                takes: object(
                    [
                        "request": ["type": ["string", "object"], "description": "A PSBT, or any Ethereum request."],
                        "client": name, "key": keyReference, "subject": text("As in Coffer-Subject."),
                        "network": network,
                    ], requiring: ["request", "client", "key"]), gives: anyObject, fails: [404])
        ],
        "/v1/freeze": [
            "post": operation(
                "freeze", "For approvers: stops every client at once, on all machines.",
                takes: object(["reason": text("For the other users to read.")], requiring: []),
                gives: object(["frozen": named("Freeze")]))
        ],
        "/v1/changes": [
            "post": operation(
                "change",
                "For admins: makes a change. One that grants is refused with needsApproval until it has been approved.",
                takes: ["oneOf": .array(JSONChange.Action.allCases.map(schema))], gives: anyObject, fails: [404, 409])
        ],
    ]

    static let userSchemas: JSON = [
        "Freeze": object(["by": optionalText, "reason": optionalText, "since": time]),
        "Status": [
            "type": "object", "required": ["walletId", "keys", "keysSinceBackup", "quorum", "frozen"],
            "properties": [
                "walletId": pattern("^[0-9a-f]{32}$"), "keys": count, "keysSinceBackup": count, "quorum": count,
                "activity": [
                    "oneOf": [list(object(["start": time, "signed": count, "refused": count])), ["type": "null"]]
                ],
                "frozen": ["oneOf": [named("Freeze"), ["type": "null"]]],
            ],
        ],
        "Client": object([
            "name": name, "tokenIssued": time, "oldTokenUntil": optionalText, "certificate": optionalText,
            "expires": optionalText, "lastUsed": optionalText,
        ]),
        "User": object(["name": name, "role": choice(User.Role.self), "added": time, "keys": list(anyObject)]),
    ]

    private static let anyObject: JSON = ["type": "object"]
    private static let optionalText: JSON = ["type": ["string", "null"]]
    private static let time: JSON = ["type": "string", "format": "date-time"]
    private static let count: JSON = ["type": "integer", "minimum": 0]
    private static let name: JSON = pattern("^[A-Za-z0-9._-]{1,64}$")

    private static var journal: JSON {
        let moment = text("A day, a time of RFC 3339, or an age such as 24h.")
        var journal = operation(
            "journal", "For viewers: a page of the journal. It may be short, or empty, and still have a next.",
            gives: object(["entries": list(anyObject), "next": optionalText]))
        journal["responses"]?["200"]?["content"]?["text/csv"] = ["schema": text("Its cursor is in Coffer-Next.")]
        return querying(
            [
                "since": moment, "until": moment, "key": keyReference, "client": name,
                "requestId": text("An X-Request-Id, or the id of a request on record."),
                "paid": text("An address that was paid."), "hash": pattern("^(0x)?[0-9a-fA-F]{64}$"),
                "outcome": choice(JournalEntry.Outcome.self), "action": text("Such as eth.sign."),
                "order": choice(JournalQuery.Order.self), "limit": number(1, 1000), "cursor": pattern("^[0-9]{1,13}$"),
                "format": ["enum": ["json", "csv"]],
            ], journal)
    }

    private static func schema(of action: JSONChange.Action) -> JSON {
        let (period, addresses) = (pattern("^[0-9]+[smhd]$"), list(text("An address of either chain.")))
        let known: JSON = [
            "name": name, "key": keyReference,
            "policy": ["type": ["object", "string"], "description": "A policy, or the text of its file."],
            "certificate": pattern("^[0-9a-f]{64}$"),
            "expires": period, "grace": period, "role": choice(User.Role.self), "withoutBackup": flag, "quorum": count,
            "addresses": addresses, "add": addresses, "remove": addresses,
            "sshKeys": list(text("A line of a .pub file.")),
        ]
        var schema = object(["action": ["const": .string(action.rawValue)]])
        for field in action.fields { schema["properties"]?[field] = known[field] ?? [:] }
        return schema
    }

    private static func querying(_ parameters: JSON, _ operation: JSON) -> JSON {
        var operation = operation
        operation["parameters"] = .array(
            parameters.memberList.map { ["name": .string($0.name), "in": "query", "schema": $0.value] })
        return operation
    }
}
