import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferSystem

/// Makes a link that enrols one passkey for a user, within an hour. It takes the place of their earlier link.
package struct InviteUserRequest: ChangeRequest {
    private static let lifetimeMilliseconds: Int = 3_600_000

    let name: String

    package init(name: String) {
        self.name = name
    }

    /// Whoever holds the link can sign as the user, so the terms say what that user may do.
    package func grant(in context: RequestContext) throws -> JSON? {
        let manifest = try context.records.snapshot().manifest
        let user = manifest.users[try invitee(in: manifest)]
        return JournalAction.userInvite.granting(["name": .string(name), "givenRole": .string(user.role.rawValue)])
    }

    /// The link is relative if this machine has never served the console. Its secret is in the fragment, which a browser
    /// sends to no server.
    package func apply(in context: RequestContext) throws -> JSON {
        let (secret, time) = (try randomBytes(32).hex, try context.journal.time())
        let origin = try context.records.directory.consoleOrigin()
        try context.journal.grant(.userInvite, by: context.principal, details: ["name": .string(name)]) { manifest in
            manifest.users[try invitee(in: manifest)].invitation = User.Invitation(
                hash: Credentials.token(secret).hash, expiry: time.clock + Self.lifetimeMilliseconds)
        }
        return [
            "name": .string(name), "link": .string("\(origin?.description ?? "")/console#/enrol/\(secret)"),
            "expires": .string(WallClock.timestamp(time.wall + Self.lifetimeMilliseconds)),
        ]
    }

    private func invitee(in manifest: Manifest) throws -> Int {
        guard let index = manifest.users.firstIndex(where: { $0.name == name }) else {
            throw CofferError(.notFound, "there is no user \(name.quoted)", advice: "\(.listUsers)")
        }
        guard manifest.users[index].keys.count < User.mostKeys else {
            throw CofferError(
                .badInput, "a user may have at most \(User.mostKeys) keys", hint: "remove the user, and add them again")
        }
        return index
    }
}

/// The two steps by which the holder of an invitation's secret enrols a passkey.
package enum EnrolmentRequest: Request {
    /// Gives the options for `navigator.credentials.create`, in their JSON form. The invitation is not used up.
    case options(invitation: String, at: WebOrigin)
    /// Adds the credential to the user's keys, uses the invitation up, and gives a session.
    case enrol(invitation: String, credential: JSONField, at: WebOrigin)

    package func perform(in context: RequestContext) throws -> JSON {
        let (manifest, now) = (try context.records.snapshot().manifest, try context.journal.ticketTime())
        switch self {
        case .options(let secret, let origin):
            let user = manifest.users[try manifest.holder(ofInvitation: secret, at: now)]
            return [
                "user": ["name": .string(user.name), "role": .string(user.role.rawValue)],
                "origin": .string(origin.description),
                "publicKey": Self.options(for: user, of: manifest.walletID, secret: secret, origin: origin),
            ]
        case .enrol(let secret, let credential, let origin):
            var user = manifest.users[try manifest.holder(ofInvitation: secret, at: now)]
            let passkey = try Passkey(registration: credential, challenge: Self.challenge(secret), origin: origin)
            // The journal keeps the whole key, so that an old approval can be checked after its user is gone.
            let details: JSON = ["name": .string(user.name), "enrolled": UserKey.passkey(passkey).json]
            try context.journal.grant(.userEnrol, by: context.principal.proven(as: user), details: details) {
                manifest in
                let index = try manifest.holder(ofInvitation: secret, at: now)
                try manifest.requireUnclaimed(.passkey(passkey))
                manifest.users[index].keys.append(.passkey(passkey))
                manifest.users[index].invitation = nil
                user = manifest.users[index]
            }
            return try context.session(for: user)
        }
    }

    /// An invitation is random and used once, so its challenge need be nothing more than a hash of it.
    private static func challenge(_ secret: String) -> [UInt8] {
        SHA256.hash(Array("coffer-enrol\n\(secret)".utf8)).bytes
    }

    private static func options(for user: User, of walletID: String, secret: String, origin: WebOrigin) -> JSON {
        // An authenticator keeps one passkey for each handle, so no other user or wallet on this host may share it.
        let handle = SHA256.hash(Array("\(walletID) \(user.generation) \(user.name)".utf8)).bytes
        return [
            "challenge": .string(challenge(secret).base64URL), "rp": ["id": .string(origin.host), "name": "Coffer"],
            "user": [
                "id": .string(handle.base64URL), "name": .string(user.name),
                "displayName": "\(user.name), wallet \(walletID.prefix(8))",
            ],
            "pubKeyCredParams": [["type": "public-key", "alg": -7]], "attestation": "none",
            "authenticatorSelection": ["residentKey": "required", "userVerification": "required"],
            "excludeCredentials": .array(user.passkeys.map { ["type": "public-key", "id": .string($0.id.base64URL)] }),
        ]
    }
}

extension Manifest {
    /// The index of the user whose invitation this is.
    fileprivate func holder(ofInvitation secret: String, at now: Int) throws -> Int {
        let hash = Credentials.token(secret).hash
        guard let index = users.firstIndex(where: { $0.invitation?.hash == hash }),
            now < users[index].invitation?.expiry ?? 0
        else {
            throw CofferError(
                .refused, "the invitation has been used, has expired, or was replaced by a newer one",
                hint: "ask an admin for another")
        }
        return index
    }
}
