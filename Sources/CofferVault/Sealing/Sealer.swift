import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferSystem

/// Where a `Sealer` keeps its one record: an enclave key's handle and a salt, which are worthless without the enclave.
public protocol SealerStore: Sendable {
    /// Returns the record. Return nil only if there is certainly none, and throw if in doubt: after nil the sealer
    /// makes a new key, which cannot open what the old one sealed.
    func read() throws -> [UInt8]?
    /// Stores the record durably and returns true, unless there is one already. If it throws, the next `read` must show
    /// whether the record was stored.
    func add(_ record: [UInt8]) throws -> Bool
}

/// A `SealerStore` in one file, which is its owner's alone.
public struct FileSealerStore: SealerStore {
    private let path: String

    /// The file need not exist yet, but its folder must.
    public init(path: String) {
        self.path = path
    }

    /// The file's contents, or nil if there is no such file.
    public func read() throws -> [UInt8]? {
        try Path.status(of: path) == nil ? nil : File(path: path).readAll(limit: .keyFile)
    }

    /// Makes the file in one step, unless it exists.
    public func add(_ record: [UInt8]) throws -> Bool {
        do {
            try AtomicFile.create(path) { try $0.write(record) }
            return true
        } catch let error as CofferError where error.code == .exists {
            return false
        }
    }
}

/// Seals data with an enclave alone, and no wallet. There is no recovery key: the data lasts as long as the enclave key.
///
/// The result is AES-256-GCM in CryptoKit's combined form, under HKDF-SHA256 of the enclave key's ECDH with its own
/// public key. The first `seal` makes that key and a salt, and is `refused` if the software enclave's passphrase has
/// fewer than 12 characters.
public final class Sealer: Sealing, Sendable {
    private typealias Opened = (key: any EnclaveKey, salt: [UInt8])

    private let spec: EnclaveSpec
    private let passphrase: Passphrase
    private let cost: KDFCost
    private let store: any SealerStore
    private let opened: Lock<Opened?> = Lock(nil)

    /// Makes a sealer. The enclave and the store are not used until the first call.
    public init(
        enclave: EnclaveSpec = .software, passphrase: Passphrase, kdfCost: KDFCost = .standard, store: any SealerStore
    ) {
        (spec, self.passphrase, cost, self.store) = (enclave, passphrase, kdfCost, store)
    }

    /// Seals at most 64 MiB: a 12-byte nonce, the ciphertext and a 16-byte tag.
    public func seal(_ bytes: [UInt8]) throws -> [UInt8] {
        try SizeLimit.message.check(bytes.count)
        return try bytes.withUnsafeBytes { try symmetricKey(mayMakeKey: true).seal($0) }
    }

    /// Opens what was sealed. It never makes a key: with an empty store, it is `notFound`.
    public func unseal(_ sealed: [UInt8]) throws -> [UInt8] {
        try SizeLimit.message.check(sealed.count - SymmetricKey.overhead)
        guard let bytes = try symmetricKey(mayMakeKey: false).open(sealed) else { throw CofferError.sealBroken() }
        return bytes
    }

    /// The key is derived anew for each call, so that it is in memory no longer than the call lasts.
    private func symmetricKey(mayMakeKey: Bool) throws -> SymmetricKey {
        let (key, salt) = try opened.withLock { opened in
            let found = try opened ?? open(mayMakeKey: mayMakeKey)
            opened = found
            return found
        }
        return try SymmetricKey(derivedFrom: key.agree(with: key.publicKey), salt: salt, info: "")
    }

    private func open(mayMakeKey: Bool) throws -> Opened {
        var record = try store.read()
        let passphrase = passphrase.remembered()
        let enclave = try spec.open(passphrase: passphrase, cost: cost)
        if record == nil, mayMakeKey {
            try spec.checkNewPassphrase(passphrase, cost: cost)
            try makeKey(in: enclave)
            record = try store.read()
        }
        guard let record else {
            throw CofferError(
                .notFound, "the store holds no sealing key", hint: "use the store that the data was sealed with")
        }
        let (slot, salt) = try Self.parse(record)
        guard slot.spec.kind == spec.kind else {
            throw CofferError(.locked, "the sealing key is in the \(slot.spec.kind) enclave", hint: "name that enclave")
        }
        return (try enclave.openKey(slot.handle()), salt)
    }

    /// Makes the enclave key and stores its record. If the record is certainly not stored, the key is destroyed again.
    private func makeKey(in enclave: any Enclave) throws {
        let salt = try randomBytes(32)
        var slot = try EnclaveSlot(spec: spec)
        slot.fill(with: try enclave.makeKey(label: slot.label, for: .agreement))
        let isAdded: Bool
        do {
            isAdded = try store.add(StoredFormat.stamp(["key": slot.json, "salt": .string(salt.base64)]).bytes)
        } catch {
            // A store can fail after it has written, and others may be sealing with that key already.
            if (try? storeHoldsKey(label: slot.label)) == false { try? enclave.destroyKey(label: slot.label) }
            throw error
        }
        // Another process stored its record first. Its key is the one to use, so ours is destroyed.
        if !isAdded { try enclave.destroyKey(label: slot.label) }
    }

    private func storeHoldsKey(label: String) throws -> Bool {
        try store.read().map(Self.parse)?.slot.label == label
    }

    private static func parse(_ record: [UInt8]) throws -> (slot: EnclaveSlot, salt: [UInt8]) {
        try StoredFormat.read("the sealing key's record", JSON(parsing: record)) {
            (try EnclaveSlot($0.required("key")), try $0.required("salt").base64())
        }
    }
}
