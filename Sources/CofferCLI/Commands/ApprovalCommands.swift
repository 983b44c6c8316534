import Coffer
import CofferService
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension Command {
    private static let signingKey: Parameter = Parameter.option(
        "--ssh-key", "FILE", "Your private key, or its .pub file if an agent holds it"
    ).required
    private static let withoutAsking: Parameter = .flag("--yes", "Sign without asking")

    static let requestApprove: Command = voting(
        .approve, summary: "Approve a request, by signing its statement",
        effect: "Once it has all its approvals, whoever made the request makes it again, and it is carried out once.")

    static let requestReject: Command = voting(
        .reject, summary: "Reject a request, by signing its statement",
        effect: "One rejection ends a request, even one that is approved and not carried out yet.")

    private static func voting(_ vote: Vote, summary: String, effect: String) -> Command {
        Command(
            "request \(vote.rawValue)", summary: summary,
            details: """
                Works out the statement from the request's payload on this machine, shows it, asks, and has ssh-keygen
                sign it. \(effect)
                """,
            parameters: [requestID, signingKey, withoutAsking] + Parameter.remote,
            example: "coffer request \(vote.rawValue) 7c0f5a9e41d2b86f3a1e90c4d75b2e68 --ssh-key ~/.ssh/id_ed25519_sk"
        ) { call in
            let (id, key) = (try call.value(requestID).trimmed.lowercased(), try call.value(signingKey))
            _ = try File(path: key)
            let statement = try checkedStatement(of: call.request(id), id: id)
            try call.console.remarks.write(Array((statement + "\n").utf8))
            if !call.has(withoutAsking) { try call.confirm(vote == .approve ? "Approve this?" : "Reject this?") }
            let signature = JSON.string(try sign(statement, withSSHKey: key, namespace: vote.namespace))
            let answer =
                try call.service()?.post("\(path(ofRequest: id))/\(vote.rawValue)", ["signature": signature])
                ?? call.wallet().engine.perform(
                    VoteRequest(id, vote, signature: UserSignature(JSONField(signature))), as: .operator
                ).json
            call.output.print("The request is \(standing(of: answer))".printable, json: answer)
        }
    }

    /// The statement as this machine works it out, if that is the one which the wallet would verify a signature against.
    private static func checkedStatement(of request: JSON, id: String) throws -> String {
        let state: RequestState = try JSONField(request).object().required("state").choice()
        guard [.waiting, .approved].contains(state) else { throw CofferError.notOpen(id.printable, state: state) }
        let statement = try Statement(of: request).text
        guard request["id"]?.string == id, request["statement"]?.string?.utf8.elementsEqual(statement.utf8) == true
        else {
            throw CofferError(
                .refused, "the statement that came with the request is not the one that follows from its payload",
                hint:
                    "nothing was signed; if Coffer has the same version here and there, find out what changed the answer"
            )
        }
        return statement
    }

    /// The statement goes through a file, since ssh-keygen asks for a passphrase or a PIN on standard input.
    private static func sign(_ statement: String, withSSHKey key: String, namespace: String) throws -> String {
        try withTemporaryFolder(holding: ["statement", "statement.sig"]) { folder in
            try File(path: folder + "/statement", flags: O_WRONLY | O_CREAT | O_EXCL).write(Array(statement.utf8))
            guard try runProgram("ssh-keygen", ["-q", "-Y", "sign", "-n", namespace, "-f", key, folder + "/statement"])
            else {
                throw CofferError(
                    .locked, "ssh-keygen did not sign",
                    hint: "give the private key, or its .pub file while an agent holds it; OpenSSH must be 8.2 or later"
                )
            }
            return try SavedText.string(File(path: folder + "/statement.sig").readAll(limit: .keyFile))
        }
    }

    private static func standing(of request: JSON) -> String {
        let (state, given) = (request.cell("state"), (request["approvals"]?.array ?? []).map { $0.cell("user") })
        if let time = request["notBefore"]?.string { return "\(state), and is delayed until \(time)" }
        return state == RequestState.waiting.rawValue ? "still waiting, with the approval of \(given.listed())" : state
    }
}

extension Command {
    private static let count: Parameter = .argument("N", "How many admins: 2 or more, or 0 for no quorum")

    static let quorumSet: Command = Command(
        "quorum set", summary: "Have whatever grants wait for the approval of several admins",
        details: """
            Under a quorum the passphrase alone changes no policy, list, client, user or machine, and signs and exports
            nothing. Such a command exits 4 with the id of a request, and works when it is run again once that is approved.
            What only takes away still works at once.

            If too few admins can still sign, the recovery key sets the quorum without them.
            """,
        parameters: [count, Parameter.recoveryFile.described(as: "The recovery key, in place of the admins' approval")]
            + Parameter.remote,
        example: """
            coffer quorum set 2
            coffer quorum set 0 --recovery-file recovery.pem
            """
    ) { call in
        let quorum = try call.integer(count, in: 0...1000) ?? 0
        if call.has(.recoveryFile) {
            guard try call.service() == nil else {
                throw call.command.misuse(
                    "the recovery key is never sent to a service", hint: "run this on the wallet's machine")
            }
            try call.wallet().engine.setQuorum(quorum, by: call.recoveryKey())
        } else {
            _ = try call.change(.setQuorum, ["quorum": .integer(quorum)])
        }
        call.output.print(
            quorum == 0 ? "There is no quorum" : "The quorum is \(quorum)", json: ["quorum": .integer(quorum)])
    }

    static let quorumShow: Command = Command(
        "quorum show", summary: "Print how many admins must approve whatever grants, or 0",
        parameters: Parameter.remote,
        example: "coffer quorum show"
    ) { call in
        let quorum = try call.answer(to: Report.quorum) { try $0.get("/v1/quorum") }
        call.output.print(quorum.cell("quorum").printable, json: quorum)
    }
}

extension Invocation {
    /// Asks on standard error, and throws unless the next line of standard input says yes.
    fileprivate func confirm(_ question: String) throws {
        try console.remarks.write(Array("\(question) [y/N] ".utf8))
        var (line, byte) = ([UInt8](), UInt8())
        while line.count < 100, try withUnsafeMutableBytes(of: &byte, console.input.read) == 1, byte != 0x0A {
            line.append(byte)
        }
        guard ["y", "yes"].contains(String(decoding: line, as: UTF8.self).trimmed.lowercased()) else {
            throw CofferError(.refused, "nothing was signed", hint: "answer y, or give --yes")
        }
    }
}
