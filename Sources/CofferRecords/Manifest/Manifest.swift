import CofferEncoding
import CofferStorage

/// The one item that holds all that can be withdrawn. A MAC cannot stop an old item from being put back, but a
/// manifest's generation only grows, and each machine remembers the newest that it has seen.
package struct Manifest: Record {
    /// Which keys the last backup holds.
    package struct BackupMark: Equatable, Sendable {
        /// It holds every key that was made before this generation.
        package var generation: Int = 0
        /// How many of those the wallet still has.
        package var keyCount: Int = 0

        package init(generation: Int = 0, keyCount: Int = 0) {
            (self.generation, self.keyCount) = (generation, keyCount)
        }
    }

    package let walletID: String
    package var generation: Int = 1
    package var enclaveKeys: [EnclaveKeyEntry] = []
    /// The ids of enclave keys that may never return.
    package var retired: [String] = []
    /// By name. A key that has only ever had one active version is not listed.
    package var histories: [String: KeyHistory] = [:]
    /// The ids of named P-256 keys and stored keys that were deleted.
    package var withdrawn: [String] = []
    package var backup: BackupMark = BackupMark()
    /// Oldest first.
    package var restores: [RestorePoint] = []
    /// Only in a backup's manifest: the kind of keychain that the wallet had. Backups of format 1 do not say.
    package var keychainKind: KeychainSpec.Kind?
    /// Only in a backup's manifest: the entries that the restored wallet's journal begins with, such as what was spent.
    package var carried: UnjournalledChange?
    /// The entries of the latest changes, kept here until the journal is known to have them.
    package var unjournalled: [UnjournalledChange] = []
    /// In the order of their names.
    package var clients: [Client] = []
    package var policy: StoredPolicy = .empty
    /// In the order of their names.
    package var users: [User] = []
    /// How many admins must approve whatever grants; 0 if the operator needs nobody.
    package var quorum: Int = 0
    package var freeze: Freeze?
    /// The address lists, by name.
    package var lists: [String: ListHead] = [:]

    package static let kind: ItemKind = .manifest
    package static let name: ItemName = kind.name("manifest")

    package init(walletID: String) {
        self.walletID = walletID
    }

    package func enclaveKey(_ id: String) -> EnclaveKeyEntry? { enclaveKeys.first { $0.id == id } }

    package func history(of name: String) -> KeyHistory { histories[name] ?? KeyHistory() }

    /// Takes enclave keys out. One that was never switched to was never the wallet's, and needs no remembering.
    package mutating func retireEnclaveKeys(where isRetired: (EnclaveKeyEntry) -> Bool) {
        retired += enclaveKeys.filter { isRetired($0) && $0.isActive }.map(\.id)
        enclaveKeys.removeAll(where: isRetired)
    }

    /// Reads a manifest that cannot be checked yet, because the key that checks it is sealed inside.
    package static func unverified(_ data: [UInt8]) throws -> Manifest {
        guard let document = AuthenticatedDocument(data: data) else {
            throw CofferError.damaged("the manifest is damaged")
        }
        return try StoredFormat.read("the manifest", document.json()) {
            try Manifest(account: name.account, content: $0)
        }
    }

    package var account: String { Self.name.account }

    package var content: JSON {
        .members([
            "walletId": .string(walletID), "generation": .integer(generation),
            "enclaveKeys": .array(enclaveKeys.map(\.json)), "retired": .strings(retired),
            "keys": .object(histories.sorted { $0.key < $1.key }.map { JSON.Member($0.key, $0.value.json) }),
            "withdrawn": .strings(withdrawn),
            "backup": .members(["generation": .integer(backup.generation), "keys": .integer(backup.keyCount)]),
            "clients": .array(clients.map(\.stored)), "policy": policy.json,
            "users": users.isEmpty ? nil : .array(users.map(\.stored)), "quorum": quorum == 0 ? nil : .integer(quorum),
            "freeze": freeze?.stored,
            "lists": lists.isEmpty
                ? nil : .object(lists.sorted { $0.key < $1.key }.map { JSON.Member($0.key, $0.value.json) }),
            "restores": restores.isEmpty ? nil : .array(restores.map(\.json)),
            "unjournalled": unjournalled.isEmpty ? nil : .array(unjournalled.map(\.json)), "carried": carried?.json,
            "keychain": keychainKind.map { .string($0.rawValue) },
        ])
    }

    package init(account: String, content: JSONFields) throws {
        walletID = try content.required("walletId").hex(count: 16).hex
        generation = try content.required("generation").integer()
        enclaveKeys = try content.required("enclaveKeys").map(EnclaveKeyEntry.init)
        retired = try content.required("retired").map { try $0.string() }
        let keys = try content.required("keys").object()
        for member in keys.members { histories[member.name] = try KeyHistory(keys.field(member)) }
        withdrawn = try content.required("withdrawn").map { try $0.string() }
        let mark = try content.required("backup").object()
        backup = BackupMark(
            generation: try mark.required("generation").integer(), keyCount: try mark.required("keys").integer())
        restores = try content["restores"]?.map(RestorePoint.init) ?? []
        unjournalled = try content["unjournalled"]?.map(UnjournalledChange.init) ?? []
        carried = try content["carried"].map(UnjournalledChange.init)
        keychainKind = try content["keychain"]?.choice()
        users = try content["users"]?.map(User.init(stored:)) ?? []
        quorum = try content["quorum"]?.integer() ?? 0
        freeze = try content["freeze"].map(Freeze.init(stored:))
        clients = try content.required("clients").map(Client.init(stored:))
        policy = try StoredPolicy(content.required("policy"))
        if let heads = try content["lists"]?.object() {
            for member in heads.members { lists[member.name] = try ListHead(heads.field(member)) }
        }
    }
}
