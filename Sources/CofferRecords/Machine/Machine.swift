import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferSecrets
import CofferStorage
import CofferSystem

/// What one machine knows of its wallet outside the keychain, and so can hold the keychain to.
package struct Machine: Equatable, Sendable {
    package enum Stage: String, Sendable, CaseIterable {
        /// `init` or `restore` has not finished: nothing was shown yet, and running it again starts over.
        case creating
        /// The machine waits for another to approve its enclave key.
        case joining
        case ready
    }

    package let walletID: String
    package let keychain: KeychainSpec
    package let cost: KDFCost
    package var stage: Stage
    /// The newest generation of the manifest that this machine has seen.
    package var generation: Int = 0
    /// That manifest's hash, unless it is the one that the wallet was made with.
    package var manifestHash: String?
    /// The enclave key in use. One rename of the file moves `pending` here, and this to `previous`.
    package var current: EnclaveSlot?
    package var pending: EnclaveSlot?
    package var previous: EnclaveSlot?
    /// Whether `previous` has another passphrase than `current`.
    package var passphraseChanged: Bool = false
    /// The id of the recovery key that unfinished work has put in a file, so that a second run knows the file as its own.
    package var pendingRecoveryID: String?
    /// Retired enclave keys whose device could not be reached. The next rotation tries once more.
    package var undestroyed: [RetiredKey] = []
    /// The devices that hold named keys, beside the one that the wallet is on.
    package var attachedDevices: [AttachedDevice] = []
    /// The absolute path of the folder in which this machine keeps a backup current.
    package var backupFolder: String?

    package init(walletID: String, keychain: KeychainSpec, cost: KDFCost, stage: Stage) {
        (self.walletID, self.keychain, self.cost, self.stage) = (walletID, keychain, cost, stage)
    }

    /// Whether there is no wallet yet. The step that ends `creating` also sets `current`, so one edit cannot fake it.
    package var isUnfinished: Bool { stage == .creating && current == nil }

    package var json: JSON {
        StoredFormat.stamp(
            .members([
                "walletId": .string(walletID), "keychain": .string(keychain.text), "kdfCost": .string(cost.rawValue),
                "stage": .string(stage.rawValue), "generation": .integer(generation),
                "manifestHash": manifestHash.map(JSON.string), "current": current?.json,
                "pending": pending?.json, "previous": previous?.json,
                "passphraseChanged": passphraseChanged ? true : nil,
                "pendingRecoveryId": pendingRecoveryID.map(JSON.string),
                "undestroyed": undestroyed.isEmpty ? nil : .array(undestroyed.map(\.json)),
                "attachedDevices": attachedDevices.isEmpty ? nil : .array(attachedDevices.map(\.json)),
                "backupFolder": backupFolder.map(JSON.string),
            ]))
    }
}

extension Machine {
    package init(_ fields: JSONFields) throws {
        walletID = try fields.required("walletId").hex(count: 16).hex
        keychain = try fields.required("keychain").parsed(by: KeychainSpec.init(parsing:))
        cost = try fields.required("kdfCost").choice()
        stage = try fields.required("stage").choice()
        // The file has no MAC, and adding to the number must not overflow.
        generation = try Int(fields.required("generation").integer(UInt32.self))
        manifestHash = try fields["manifestHash"]?.hex(count: 32).hex
        current = try fields["current"].map(EnclaveSlot.init)
        pending = try fields["pending"].map(EnclaveSlot.init)
        previous = try fields["previous"].map(EnclaveSlot.init)
        passphraseChanged = try fields["passphraseChanged"]?.bool() ?? false
        pendingRecoveryID = try fields["pendingRecoveryId"]?.string()
        undestroyed = try fields["undestroyed"]?.map(RetiredKey.init) ?? []
        attachedDevices = try fields["attachedDevices"]?.map(AttachedDevice.init) ?? []
        backupFolder = try fields["backupFolder"]?.string()
    }
}

/// One of this machine's enclave keys: where it is, and once it is made, its handle.
package struct EnclaveSlot: Equatable, Sendable {
    package let spec: EnclaveSpec
    package let label: String
    /// The folder that made the key, if a device keeps it.
    package let folder: FolderIdentity?
    private var publicKey: [UInt8] = []
    private var blob: [UInt8] = []
    /// Tells a damaged blob from a wrong passphrase, which look alike to an enclave.
    private var checksum: String = ""
    /// Nil until the key is made.
    package private(set) var id: String?

    package init(spec: EnclaveSpec, folder: FolderIdentity? = nil) throws {
        self.spec = spec
        self.folder = folder
        label = try randomBytes(16).hex
    }

    package init(_ field: JSONField) throws {
        let fields = try field.object()
        spec = try fields.required("enclave").parsed(by: EnclaveSpec.init(parsing:))
        label = try fields.required("label").string()
        folder = try fields["folder"].map(FolderIdentity.init(_:))
        publicKey = try fields.required("publicKey").hex()
        blob = try fields.required("blob").base64()
        checksum = try fields.required("checksum").string()
        id = (try? NISTPublicKey(x963: publicKey))?.enclaveKeyID
    }

    package var json: JSON {
        .members([
            "enclave": .string(spec.description), "label": .string(label), "publicKey": .string(publicKey.hex),
            "blob": .string(blob.base64), "checksum": .string(checksum), "folder": folder?.json,
        ])
    }

    package mutating func fill(with handle: EnclaveKeyHandle) {
        (publicKey, blob, id) = (handle.publicKey.x963, handle.blob, handle.publicKey.enclaveKeyID)
        checksum = expectedChecksum
    }

    package func handle() throws -> EnclaveKeyHandle {
        guard checksum == expectedChecksum, let publicKey = try? NISTPublicKey(x963: publicKey) else {
            throw CofferError(
                .damaged, "the stored handle of the enclave key is damaged",
                advice: "\(.recover) with the recovery file")
        }
        return EnclaveKeyHandle(label: label, purpose: .agreement, publicKey: publicKey, blob: blob)
    }

    private var expectedChecksum: String { Array(SHA256.hash(label.utf8 + publicKey + blob).bytes[..<8]).hex }
}
