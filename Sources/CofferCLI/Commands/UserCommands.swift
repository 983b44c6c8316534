import Coffer
import CofferService
import CofferSystem

extension Command {
    private static let userName: Parameter = .argument("NAME", "The user")
    private static let role: Parameter = Parameter.option(
        "--role", "ROLE", "What the user may do", choices: User.Role.allCases.map(\.rawValue)
    ).required
    private static let publicKeys: Parameter = .option(
        "--ssh-key", "FILE", "The .pub file of the key that they approve with, or a file of several such lines")

    static let userAdd: Command = Command(
        "user add", summary: "Add a person, and print their token",
        details: """
            A viewer reads. An approver can also freeze the wallet, and approves the payments whose rule names them. An
            admin can also revoke clients and disable keys, and proposes and approves changes.

            The token is shown this once. It grants nothing: an approval takes the user's SSH key or passkey as well.
            """,
        parameters: [userName, role, publicKeys] + Parameter.remote,
        example: "coffer user add alice --role approver --ssh-key alice.pub > alice.token"
    ) { call in
        let name = try checkedName(call.value(userName), of: "user")
        let keys = try call.parsed(publicKeys) { path in
            // It may be the private key by mistake, so it is looked at in secret memory first.
            try SecretBytes.contents(ofFile: path).withBytes { bytes in
                guard !bytes.lazy.filter({ $0 != 0 }).containsPrivateKey else {
                    throw CofferError(
                        .badInput, "the file holds a private key", hint: "give the .pub file that lies beside it")
                }
                return try SSHPublicKey.all(in: Array(bytes))
            }
        }
        let terms: JSON = [
            "name": .string(name), "role": .string(try call.value(role)),
            "sshKeys": .strings(keys?.map(\.description) ?? []),
        ]
        call.output.print(token: try call.change(.addUser, terms))
        if keys == nil, call[role] != User.Role.viewer.rawValue {
            call.output.remark(
                "\(name) has no key yet, and so can approve nothing; `coffer user invite \(name)` enrols a passkey")
        }
    }

    static let userInvite: Command = Command(
        "user invite", summary: "Print a link that enrols a passkey for a user",
        details: """
            The link works once, within an hour, and takes the place of any earlier one. Whoever opens it can sign in to
            the console and approve as that user, so hand it over as you would a password.
            """,
        parameters: [userName] + Parameter.remote, example: "coffer user invite alice"
    ) { call in
        let answer = try call.change(.inviteUser, ["name": .string(try call.value(userName))])
        call.output.print(answer.cell("link").printable, json: answer)
        if answer.cell("link").hasPrefix("/") {
            call.output.remark("this machine has never served the console, so put the service's --public-url in front")
        }
    }

    static let userList: Command = Command(
        "user list", summary: "List the users, with their roles and keys", parameters: Parameter.remote,
        example: "coffer user list"
    ) { call in
        let users = try call.answer(to: Report.users) { try $0.get("/v1/users") }
        try call.output.list(["NAME", "ROLE", "ADDED", "KEYS"], of: users) { user in
            let keys = (user["keys"]?.array ?? []).map { $0.cell("fingerprint") }
            return ["name", "role", "added"].map(user.cell) + [keys.isEmpty ? "-" : keys.joined(separator: " ")]
        }
    }

    static let userRemove: Command = Command(
        "user remove", summary: "Remove a user, with their token and keys",
        details: """
            Their approvals of requests that are not signed yet stop counting. It is refused if a rule's approval or the
            quorum could not be met without them.
            """,
        parameters: [userName] + Parameter.remote, example: "coffer user remove alice"
    ) { call in
        let name = try call.value(userName)
        let answer = try call.change(.removeUser, ["name": .string(name)])
        call.output.print("Removed \(name)", json: answer)
    }

    private static let reason: Parameter = .option("--reason", "TEXT", "Why, for the other users to read")

    static let freeze: Command = Command(
        "freeze", summary: "Stop every client at once, on all machines",
        details: """
            No client gets a signature, a key or an address, and no send is repeated, until `coffer unfreeze`. What has
            been signed or sent already cannot be called back. Any approver or admin can freeze, with their token alone.
            """,
        parameters: [reason] + Parameter.remote, example: "coffer freeze --reason 'payouts that we did not order'"
    ) { call in
        let answer = try call.answer(to: FreezeRequest(reason: call[reason])) {
            try $0.post("/v1/freeze", .members(["reason": call[reason].map(JSON.string)]))
        }
        call.output.print("The wallet is frozen", json: answer)
    }

    static let unfreeze: Command = Command(
        "unfreeze", summary: "End the freeze", parameters: Parameter.remote, example: "coffer unfreeze"
    ) { call in
        let answer = try call.change(.unfreeze)
        call.output.print("The wallet is not frozen", json: answer)
    }
}

extension Collection<UInt8> {
    /// Whether the text has the heading of a private key, as OpenSSH, OpenSSL or PuTTY writes one.
    fileprivate var containsPrivateKey: Bool {
        indices.contains {
            self[$0...].starts(with: "PRIVATE KEY-".utf8) || self[$0...].starts(with: "PuTTY-User".utf8)
        }
    }
}
