import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

/// Adds a user, and gives their token.
package struct AddUserRequest: ChangeRequest {
    let name: String
    let role: User.Role
    let sshKeys: [SSHPublicKey]

    package init(name: String, role: User.Role, sshKeys: [SSHPublicKey]) {
        (self.name, self.role, self.sshKeys) = (name, role, sshKeys)
    }

    /// The journal keeps the whole keys, so that an old approval can be checked after its user is gone.
    private var terms: JSON {
        ["name": .string(name), "givenRole": .string(role.rawValue), "sshKeys": .strings(sshKeys.map(\.description))]
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        try context.rehearse { try add(to: &$0, tokenHash: []) }
        return JournalAction.userAdd.granting(terms)
    }

    package func apply(in context: RequestContext) throws -> String {
        let token = try Credentials.makeToken()
        try context.journal.grant(.userAdd, by: context.principal, details: terms) {
            try add(to: &$0, tokenHash: Credentials.token(token).hash)
        }
        return token
    }

    private func add(to manifest: inout Manifest, tokenHash: [UInt8]) throws {
        try checkedName(name, of: "user")
        guard manifest.user(named: name) == nil else {
            throw CofferError(.exists, "there is already a user \"\(name)\"", hint: "choose another name")
        }
        guard sshKeys.count <= User.mostKeys else {
            throw CofferError(.badInput, "a user may have at most \(User.mostKeys) keys", hint: "leave some out")
        }
        var keys: [UserKey] = []
        for key in sshKeys.map(UserKey.ssh) where !keys.contains(key) {
            try manifest.requireUnclaimed(key)
            keys.append(key)
        }
        let user = User(
            name: name, role: role, keys: keys, tokenHash: tokenHash, generation: manifest.generation + 1,
            added: WallClock.milliseconds)
        manifest.users.insert(user, at: manifest.users.count { $0.name < name })
    }
}

/// Removes a user. Their token stops working, and their approvals stop counting. Removing an admin also ends every open
/// invitation.
package struct RemoveUserRequest: ChangeRequest {
    let name: String

    package init(name: String) {
        self.name = name
    }

    var terms: JSON { JournalAction.userRemove.granting(["name": .string(name)]) }

    /// This needs approval too, or one admin could remove all who would reject their requests.
    package func grant(in context: RequestContext) throws -> JSON? {
        try context.rehearse(remove)
        return terms
    }

    package func apply(in context: RequestContext) throws {
        try context.journal.changeManifest { manifest in
            try remove(from: &manifest)
            return [JournalDraft(.userRemove, by: context.principal, details: ["name": .string(name)])]
        }
    }

    private func remove(from manifest: inout Manifest) throws {
        guard let index = manifest.users.firstIndex(where: { $0.name == name }) else {
            throw CofferError(.notFound, "there is no user \(name.quoted)", advice: "\(.listUsers)")
        }
        // A restored wallet has rules whose approvers are not back yet. That must not keep anyone from being removed.
        let met = manifest.policy.policy.rules.filter { (try? manifest.requireEnoughApprovers(for: [$0])) != nil }
        // An admin may hold any open link, and could come back through it as another user.
        if manifest.users.remove(at: index).role == .admin {
            for other in manifest.users.indices { manifest.users[other].invitation = nil }
        }
        do {
            try manifest.requireEnoughAdmins()
            try manifest.requireEnoughApprovers(for: met)
        } catch let error as CofferError {
            throw CofferError(.refused, "without \"\(name)\", \(error.message)", advice: error.advice)
        }
    }
}

extension Manifest {
    /// Throws `exists` if a user has this key, in any of its forms. Its holder could otherwise approve twice.
    func requireUnclaimed(_ key: UserKey) throws {
        guard let owner = users.first(where: { $0.keys.contains(where: key.clashes) }) else { return }
        throw CofferError(
            .exists, "the key \(key.fingerprint) already belongs to the user \"\(owner.name)\"",
            hint: "give each user a key of their own")
    }
}
