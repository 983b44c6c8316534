import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

/// A change that is written as JSON, and answered in JSON: `{"action": "client.revoke", "name": "payments"}`.
///
/// The command makes the same value whether it has the wallet or calls a service, so it prints the same in both cases.
package struct JSONChange: Request {
    /// The changes that an admin can ask a service for.
    package enum Action: String, CaseIterable, Sendable {
        case setPolicy = "policy.set"
        case setList = "list.set"
        case editList = "list.edit"
        case deleteList = "list.delete"
        case addClient = "client.add"
        case rotateClient = "client.rotate"
        case revokeClient = "client.revoke"
        case addUser = "user.add"
        case inviteUser = "user.invite"
        case removeUser = "user.remove"
        case disableKey = "key.disable"
        case enableKey = "key.enable"
        case deleteKey = "key.delete"
        case unfreeze = "wallet.unfreeze"
        case setQuorum = "quorum.set"
        case resumeSends = "request.resume"

        /// The members that it takes beside `action`.
        package var fields: [String] {
            switch self {
            case .setPolicy: ["policy"]
            case .setList: ["name", "addresses"]
            case .editList: ["name", "add", "remove"]
            case .deleteList: ["name"]
            case .addClient: ["name", "certificate", "expires"]
            case .rotateClient: ["name", "grace", "expires"]
            case .revokeClient, .inviteUser, .removeUser: ["name"]
            case .addUser: ["name", "role", "sshKeys"]
            case .setQuorum: ["quorum"]
            case .disableKey, .enableKey: ["key"]
            case .deleteKey: ["key", "withoutBackup"]
            case .unfreeze, .resumeSends: []
            }
        }
    }

    package let json: JSON

    package init(json: JSON) {
        self.json = json
    }

    package init(_ action: Action, _ terms: JSON = [:]) {
        json = JournalAction(action.rawValue).granting(terms)
    }

    package func perform(in context: RequestContext) throws -> JSON {
        try context.records.snapshot().overseen(by: context.principal, as: .admin)
        let action: Action = try JSONField(json).object().required("action").choice()
        let fields = try JSONField(json).object(allowing: ["action"] + action.fields)
        func text(_ name: String) throws -> String { try fields.required(name).string() }
        func time(_ name: String) throws -> Duration? {
            try fields[name].map { .seconds(try $0.parsed(by: Period.init(parsing:)).seconds) }
        }
        func addresses(_ field: JSONField?) throws -> [ListedAddress] {
            try field?.map { try $0.parsed(by: ListedAddress.init(parsing:)) } ?? []
        }
        func named(_ member: String, _ value: JSON) throws -> JSON {
            ["name": .string(try text("name")), member: value]
        }

        switch action {
        case .setPolicy:
            let given = try fields.required("policy").value
            let policy = try given.string.map { try Policy(parsing: Array($0.utf8)) } ?? Policy(json: JSONField(given))
            try context.perform(SetPolicyRequest(policy))
            return ["rules": .integer(policy.rules.count), "warnings": .strings(try context.engine.policyWarnings())]
        case .setList:
            let edit = try ListEdit(setting: text("name"), to: addresses(fields.required("addresses")))
            return try context.perform(EditListRequest(edit)).json
        case .editList:
            let edit = try ListEdit(text("name"), add: addresses(fields["add"]), remove: addresses(fields["remove"]))
            return try context.perform(EditListRequest(edit)).json
        case .deleteList:
            try context.perform(DeleteListRequest(name: text("name")))
            return try named("deleted", true)
        case .addClient:
            let request = try AddClientRequest(
                name: text("name"), certificate: fields["certificate"].map { try Digest32(bytes: $0.hex(count: 32)) },
                lifetime: time("expires"))
            return try named("token", .string(context.perform(request)))
        case .rotateClient:
            let request = try RotateTokenRequest(
                client: text("name"), grace: time("grace") ?? .zero, lifetime: time("expires"))
            return try named("token", .string(context.perform(request)))
        case .revokeClient:
            try context.perform(RevokeClientRequest(name: text("name")))
            return try named("revoked", true)
        case .addUser:
            let request = try AddUserRequest(
                name: text("name"), role: fields.required("role").choice(),
                sshKeys: fields["sshKeys"]?.map { try $0.parsed(by: SSHPublicKey.init(parsing:)) } ?? [])
            return try named("token", .string(context.perform(request)))
        case .inviteUser:
            return try context.perform(InviteUserRequest(name: text("name")))
        case .removeUser:
            try context.perform(RemoveUserRequest(name: text("name")))
            return try named("removed", true)
        case .setQuorum:
            let quorum = Int(try fields.required("quorum").integer(UInt16.self))
            try context.perform(SetQuorumRequest(quorum))
            return ["quorum": .integer(quorum)]
        case .disableKey:
            let references = try context.perform(KeyStateRequest.disable(text("key")))
            var answer = try context.describeKey(references[0], state: "disabled")
            answer["disabled"] = .strings(references)
            return answer
        case .enableKey:
            return try context.describeKey(context.perform(KeyStateRequest.enable(text("key")))[0], state: "active")
        case .deleteKey:
            let request = try KeyStateRequest.delete(
                text("key"), withoutBackup: fields["withoutBackup"]?.bool() ?? false)
            return try context.describeKey(context.perform(request)[0], state: "deleted")
        case .resumeSends: return ["wereHeld": .bool(try context.perform(ResumeSendsRequest()))]
        case .unfreeze:
            try context.perform(UnfreezeRequest())
            return ["frozen": .null]
        }
    }
}

extension RequestContext {
    /// The whole key, or what is known without its item, which may be deleted or damaged.
    fileprivate func describeKey(_ reference: String, state: String) throws -> JSON {
        if let key = try? records.withSnapshot({ try vault.catalog.record(of: reference, in: $0).key }) {
            return key.json
        }
        let parsed = try KeyReference(parsing: reference)
        return .members([
            "name": .string(parsed.name), "version": parsed.version.map(JSON.integer), "state": .string(state),
        ])
    }
}
