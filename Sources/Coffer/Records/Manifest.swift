/// The one item that holds all that can be withdrawn. A MAC cannot stop an old item from being put back, but a
/// manifest's generation only grows, and each machine remembers the newest that it has seen.
package struct Manifest: Record {
    /// Which keys the last backup holds.
    struct BackupMark: Equatable {
        /// It holds every key that was made before this generation.
        var generation: Int = 0
        /// How many of those the wallet still has.
        var keyCount: Int = 0
    }

    let walletID: String
    package var generation: Int = 1
    var enclaveKeys: [EnclaveKeyEntry] = []
    /// The ids of enclave keys that may never return.
    var retired: [String] = []
    /// By name. A key that has only ever had one active version is not listed.
    var histories: [String: KeyHistory] = [:]
    /// The ids of named P-256 keys and stored keys that were deleted.
    var withdrawn: [String] = []
    var backup: BackupMark = BackupMark()
    /// Oldest first.
    var restores: [RestorePoint] = []
    /// Only in a backup's manifest: the kind of keychain that the wallet had. Backups of format 1 do not say.
    var keychainKind: KeychainSpec.Kind?
    /// In the order of their names.
    var clients: [Client] = []
    var policy: StoredPolicy = .empty

    package static let kind: ItemKind = .manifest
    static let name: ItemName = kind.name("manifest")

    init(walletID: String) {
        self.walletID = walletID
    }

    func enclaveKey(_ id: String) -> EnclaveKeyEntry? { enclaveKeys.first { $0.id == id } }

    func history(of name: String) -> KeyHistory { histories[name] ?? KeyHistory() }

    /// Takes enclave keys out. One that was never switched to was never the wallet's, and needs no remembering.
    mutating func retireEnclaveKeys(where isRetired: (EnclaveKeyEntry) -> Bool) {
        retired += enclaveKeys.filter { isRetired($0) && $0.isActive }.map(\.id)
        enclaveKeys.removeAll(where: isRetired)
    }

    /// Reads a manifest that cannot be checked yet, because the key that checks it is sealed inside.
    static func unverified(_ data: [UInt8]) throws -> Manifest {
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
            "restores": restores.isEmpty ? nil : .array(restores.map(\.json)),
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
        keychainKind = try content["keychain"]?.choice()
        clients = try content.required("clients").map(Client.init(stored:))
        policy = try StoredPolicy(content.required("policy"))
    }
}

/// The versions of one name, and what became of them. A version's number is never used twice.
struct KeyHistory: Equatable {
    var last: Int = 1
    var disabled: Set<Int> = []
    /// Deleted, though the item may be there still: a keychain without transactions can stop in between.
    var deleting: Set<Int> = []
    var deleted: Set<Int> = []

    init() {}

    init(_ field: JSONField) throws {
        let fields = try field.object()
        func versions(_ name: String) throws -> Set<Int> { Set(try fields[name]?.map { try $0.integer() } ?? []) }
        last = try fields.required("last").integer()
        (disabled, deleting, deleted) = try (versions("disabled"), versions("deleting"), versions("deleted"))
    }

    var json: JSON {
        func list(_ versions: Set<Int>) -> JSON? {
            versions.isEmpty ? nil : .array(versions.sorted().map(JSON.integer))
        }
        return .members([
            "last": .integer(last), "disabled": list(disabled), "deleting": list(deleting), "deleted": list(deleted),
        ])
    }

    func has(_ version: Int) -> Bool {
        version >= 1 && version <= last && !deleted.contains(version) && !deleting.contains(version)
    }

    /// The versions that the wallet has, newest first.
    var versions: [Int] { stride(from: last, through: 1, by: -1).filter(has) }
    var newest: Int? { stride(from: last, through: 1, by: -1).first(where: has) }
}
