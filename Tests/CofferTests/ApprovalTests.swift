import CofferSystem
import Testing

@testable import Coffer
@testable import CofferJournal

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Lends a wallet with the key `hot`, the client `app`, and two admins whose keys OpenSSH has made. `sign` has one of them
/// sign a request's statement.
private func withAdmins(_ body: (Wallet, _ sign: (String, String, String) throws -> String) throws -> Void) throws {
    try withTemporaryFolder(holding: ["ann", "ann.pub", "ben", "ben.pub", "statement", "statement.sig"]) { folder in
        func text(_ name: String) throws -> String {
            try SavedText.string(File(path: "\(folder)/\(name)").readAll(limit: .keyFile))
        }
        let wallet = try Wallet.inMemory()
        _ = try wallet.makeKey(named: "hot")
        _ = try wallet.addClient(named: "app")
        for (name, kind) in [("ann", "ed25519"), ("ben", "ecdsa")] {
            try #require(try runProgram("ssh-keygen", ["-q", "-t", kind, "-N", "", "-f", "\(folder)/\(name)"]))
            _ = try wallet.addUser(named: name, role: .admin, sshKeys: [SSHPublicKey(parsing: text("\(name).pub"))])
        }
        try body(wallet) { name, id, namespace in
            let (path, statement) = (folder + "/statement", try #require(try wallet.request(id).statement))
            unlink(path + ".sig")
            try File(path: path, flags: O_WRONLY | O_CREAT | O_TRUNC).write(Array(statement.utf8))
            let options = ["-q", "-Y", "sign", "-n", namespace, "-f", "\(folder)/\(name)", path]
            try #require(try runProgram("ssh-keygen", options))
            return try text("statement.sig")
        }
    }
}

/// The id under which a call waits for approval.
private func waiting<Value>(_ call: () throws -> Value) throws -> String {
    let refusal = #expect(throws: CofferError.self) { _ = try call() }?.refusal
    #expect(refusal?.reason == .needsApproval)
    return try #require(refusal?.request)
}

struct ApprovalTests {
    private let message: EthereumMessage = EthereumMessage("Sign in")

    private func logins(_ approval: Policy.Approval) throws -> Policy {
        try Policy(rules: [
            Policy.Rule(name: "logins", clients: ["app"], keys: ["hot"], allow: .ethereumMessage, approval: approval)
        ])
    }

    @Test func `a client's request is signed once two users have approved it, and only once`() throws {
        try withAdmins { wallet, sign in
            try wallet.setPolicy(logins(Policy.Approval(by: ["*"], quorum: 2)))
            let ask = { try wallet.sign(message, with: .key("hot"), as: .client("app")) }
            let id = try waiting(ask)
            #expect(throws: CofferError.self) {
                try wallet.approveRequest(id, signature: sign("ann", id, "coffer-reject"))
            }
            #expect(try wallet.approveRequest(id, signature: sign("ann", id, "coffer-approve")).state == .waiting)
            #expect(try waiting(ask) == id)
            #expect(
                try wallet.approveRequest(id, signature: sign("ben", id, "coffer-approve")).approvedBy == [
                    "ann", "ben",
                ])
            try message.verify(ask(), by: wallet.key("hot").ethereumAddress)
            let next = try waiting(ask)
            #expect(try wallet.rejectRequest(next, signature: sign("ben", next, "coffer-reject")).state == .rejected)
            #expect(try wallet.request(id).state == .signed)
        }
    }

    @Test func `an approval that is not used within a day has expired`() throws {
        try withAdmins { wallet, sign in
            try wallet.setPolicy(logins(Policy.Approval(by: ["ann"])))
            let ask = { try wallet.sign(message, with: .key("hot"), as: .client("app")) }
            let id = try waiting(ask)
            try wallet.approveRequest(id, signature: sign("ann", id, "coffer-approve"))
            func pass(hours: Int) {
                wallet.vault.journal.clock.follow {
                    let now = SystemClocks.now()
                    return SystemClocks(wall: now.wall + hours * 3_600_000, uptime: now.uptime, boot: "hour \(hours)")
                }
            }
            pass(hours: 23)
            #expect(try wallet.request(id).state == .approved)
            pass(hours: 25)
            #expect(try wallet.request(id).state == .expired)
            #expect(try waiting(ask) != id)
        }
    }

    @Test func `under a quorum a signing session and every change wait for the admins`() throws {
        try withAdmins { wallet, sign in
            try wallet.setQuorum(2)
            let (policy, signer) = try (logins(Policy.Approval(by: ["ann"])), wallet.key("hot").ethereumAddress)
            let calls: [() throws -> Void] = [
                { try message.verify(wallet.withSigningSession(for: "hot") { try $0.sign(message) }, by: signer) },
                { try wallet.setPolicy(policy) }, { _ = try wallet.addClient(named: "desk") },
                { _ = try wallet.setAddressList("payees", to: [signer.description]) }, { try wallet.setQuorum(0) },
            ]
            for call in calls {
                let id = try waiting(call)
                for name in ["ann", "ben"] {
                    try wallet.approveRequest(id, signature: sign(name, id, "coffer-approve"))
                }
                try call()
            }
            #expect(try wallet.quorum() == 0 && wallet.policy() == policy && wallet.addressLists() == ["payees": 1])
        }
    }
}
