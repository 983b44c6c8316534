import Coffer
import CofferService
import CofferSystem

extension Command {
    private static let clientName: Parameter = .argument("NAME", "The client")
    private static let certificate: Parameter = .option(
        "--certificate", "PEM", "A TLS certificate that proves the client, as its token does")
    private static let grace: Parameter = .option(
        "--grace", "TIME", "How long the old token goes on working, such as 24h (default: not at all)")
    private static let expires: Parameter = .option(
        "--expires", "TIME", "How long the token and certificate work, such as 90d (default: with no end)")

    static let clientAdd: Command = Command(
        "client add", summary: "Add a client of the service, and print its token",
        details: """
            The token is shown this once: the wallet keeps only its hash. A client gets nothing signed until a rule of
            the policy names it.
            """,
        parameters: [clientName, certificate, expires] + Parameter.remote,
        example: "coffer client add payments > payments.token"
    ) { call in
        let name = try checkedName(call.value(clientName), of: "client")
        let certificate = try call.parsed(certificate) {
            try ClientCertificate(parsing: File(path: $0).readAll(limit: SizeLimit("a certificate", mebibytes: 1)))
        }
        let terms = JSON.members([
            "name": .string(name), "certificate": certificate.map { .string($0.fingerprint.description) },
            "expires": try call.period(expires),
        ])
        call.output.print(token: try call.change(.addClient, terms))
    }

    static let clientList: Command = Command(
        "client list", summary: "List the clients", details: "The last use is known to within a minute.",
        parameters: Parameter.remote, example: "coffer client list"
    ) { call in
        let clients = try call.answer(to: Report.clients) { try $0.get("/v1/clients") }
        let headings = ["NAME", "TOKEN ISSUED", "OLD TOKEN UNTIL", "CERTIFICATE SHA-256", "EXPIRES", "LAST USED"]
        try call.output.list(headings, of: clients) {
            ["name", "tokenIssued", "oldTokenUntil", "certificate", "expires", "lastUsed"].map($0.cell)
        }
    }

    static let clientRevoke: Command = Command(
        "client revoke", summary: "Remove a client, with its tokens and certificate",
        details: "It holds in every running service from its next request. The rules that name the client stay.",
        parameters: [clientName] + Parameter.remote, example: "coffer client revoke payments"
    ) { call in
        let name = try call.value(clientName)
        let answer = try call.change(.revokeClient, ["name": .string(name)])
        call.output.print("Revoked \(name)", json: answer)
    }

    static let clientRotate: Command = Command(
        "client rotate", summary: "Give a client a new token, and print it",
        details: "Any token older than the one that it has now stops working at once, whatever grace it was given.",
        parameters: [
            clientName, grace, expires.described(as: "How long the new token works (default: as long as the old one)"),
        ] + Parameter.remote,
        example: "coffer client rotate payments --grace 24h > payments.token"
    ) { call in
        let terms = try JSON.members([
            "name": .string(call.value(clientName)), "grace": call.period(grace), "expires": call.period(expires),
        ])
        call.output.print(token: try call.change(.rotateClient, terms))
    }
}

extension Invocation {
    fileprivate func period(_ option: Parameter) throws -> JSON? {
        try parsed(option, by: Period.init(parsing:)).map { .string($0.description) }
    }
}
