import CofferCrypto
import CofferEncoding
import CofferSystem

/// A person who oversees the wallet. Their token lets them read and take away; only their signature grants anything.
public struct User: Hashable, Sendable {
    /// What a user may do. Each role includes those before it.
    @nonexhaustive
    public enum Role: String, Sendable, CaseIterable {
        /// Reads the status, the policy, the journal and the requests.
        case viewer
        /// Freezes the wallet, and approves the payments whose rule names them.
        case approver
        /// Revokes clients, disables keys, and proposes and approves changes.
        case admin

        package func includes(_ other: Role) -> Bool { Self.allCases.drop { $0 != other }.contains(self) }
    }

    /// A link that enrols one passkey.
    package struct Invitation: Hashable, Sendable {
        /// Of the link's secret.
        package let hash: [UInt8]
        /// By the journal's clock.
        package let expiry: Int

        package init(hash: [UInt8], expiry: Int) {
            (self.hash, self.expiry) = (hash, expiry)
        }
    }

    package static let mostKeys: Int = 16

    /// What the policy and the journal call them.
    public let name: String
    /// What they may do.
    public let role: Role
    package var keys: [UserKey]
    package var invitation: Invitation?
    package let tokenHash: [UInt8]
    /// The generation of the manifest that added them. It tells them from an earlier user of the same name.
    package let generation: Int
    /// When they were added, in milliseconds since 1970.
    private let added: Int

    package init(name: String, role: Role, keys: [UserKey], tokenHash: [UInt8], generation: Int, added: Int) {
        (self.name, self.role, self.keys, self.tokenHash) = (name, role, keys, tokenHash)
        (self.generation, self.added) = (generation, added)
    }

    /// Whether their signature can count where `role` is asked for.
    package func canSign(as role: Role) -> Bool { self.role.includes(role) && !keys.isEmpty }

    package var passkeys: [Passkey] { keys.compactMap { if case .passkey(let passkey) = $0 { passkey } else { nil } } }

    package func passkey(id: [UInt8]) -> Passkey? { passkeys.first { $0.id == id } }

    /// What `user list --json` prints.
    package var json: JSON {
        [
            "name": .string(name), "role": .string(role.rawValue), "added": .string(WallClock.timestamp(added)),
            "keys": .array(keys.map(\.json)),
        ]
    }

    var stored: JSON {
        .members([
            "name": .string(name), "role": .string(role.rawValue), "token": .string(tokenHash.hex),
            "generation": .integer(generation), "added": .integer(added), "keys": .array(keys.map(\.stored)),
            "invitation": invitation.map { ["hash": .string($0.hash.hex), "expiry": .integer($0.expiry)] },
        ])
    }
}

extension User {
    init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            name: fields.required("name").string(), role: fields.required("role").choice(),
            keys: fields.required("keys").map(UserKey.init(stored:)),
            tokenHash: fields.required("token").hex(count: 32),
            generation: fields.required("generation").integer(), added: fields.required("added").integer())
        invitation = try (fields["invitation"]?.object()).map {
            try Invitation(hash: $0.required("hash").hex(count: 32), expiry: $0.required("expiry").integer())
        }
    }
}

/// A public key with which a user signs statements.
package enum UserKey: Hashable, Sendable {
    case ssh(SSHPublicKey)
    case passkey(Passkey)

    init(stored field: JSONField) throws {
        let fields = try field.object()
        if let passkey = fields["passkey"] {
            self = .passkey(try Passkey(passkey))
        } else {
            self = .ssh(try fields.required("ssh").parsed(by: SSHPublicKey.init(parsing:)))
        }
    }

    package var fingerprint: String {
        switch self {
        case .ssh(let key): key.fingerprint
        case .passkey(let passkey): passkey.fingerprint
        }
    }

    /// Keys of any kinds that have the same point have the same holder.
    package var point: [UInt8] {
        switch self {
        case .ssh(let key): key.pointBytes
        case .passkey(let passkey): passkey.key.x963
        }
    }

    /// Whether the two could be taken for each other: they have one holder, or one id by which a signature names its key.
    package func clashes(with other: UserKey) -> Bool {
        if case (.passkey(let one), .passkey(let another)) = (self, other), one.id == another.id { return true }
        return point == other.point
    }

    package var json: JSON {
        switch self {
        case .ssh(let key): ["kind": "ssh", "fingerprint": .string(fingerprint), "publicKey": .string(key.description)]
        case .passkey(let passkey):
            [
                "kind": "passkey", "fingerprint": .string(fingerprint), "publicKey": .string(passkey.key.pem),
                "id": .string(passkey.id.base64URL),
            ]
        }
    }

    var stored: JSON {
        switch self {
        case .ssh(let key): ["ssh": .string(key.description)]
        case .passkey(let passkey): ["passkey": passkey.json]
        }
    }
}

extension Manifest {
    package func user(named name: String) -> User? { users.first { $0.name == name } }
}

extension CofferError {
    package static func needsRole(_ role: User.Role) -> CofferError {
        let roles = User.Role.allCases.filter { $0.includes(role) }.map(\.rawValue)
        return CofferError(
            .refused, "this is only for a user with the role \(roles.listed(with: "or"))",
            hint: "use such a user's token")
    }
}
