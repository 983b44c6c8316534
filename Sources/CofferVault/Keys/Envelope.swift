import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferSecrets

/// A key wrapped for one enclave key, in Apple's ECIES. docs/format.md gives it byte by byte.
struct Envelope: Equatable, Sendable {
    let enclaveKeyID: String
    let ciphertext: [UInt8]

    static let algorithm: ECIESAlgorithm = .cofactorVariableIV

    init(wrapping secret: KeySecret, of key: Key, for enclaveKey: EnclaveKeyInfo, walletID: [UInt8]) throws {
        enclaveKeyID = enclaveKey.id
        let plaintext = try secret.plaintext(header: Self.header(of: key, walletID: walletID))
        ciphertext = try Self.algorithm.encrypt(plaintext, to: enclaveKey.publicKey)
    }

    init(_ field: JSONField) throws {
        let fields = try field.object()
        let algorithm = try fields.required("algorithm")
        guard try algorithm.string() == Self.algorithm.rawValue else {
            throw algorithm.reject("is unknown", hint: "upgrade Coffer")
        }
        enclaveKeyID = try fields.required("enclaveKey").string()
        ciphertext = try fields.required("ciphertext").base64()
    }

    var json: JSON {
        [
            "enclaveKey": .string(enclaveKeyID), "algorithm": .string(Self.algorithm.rawValue),
            "ciphertext": .string(ciphertext.base64),
        ]
    }

    /// Decrypts an envelope. Returns nil if the ciphertext is damaged or is for another key, and throws if the enclave
    /// fails.
    static func open(_ ciphertext: [UInt8], with enclaveKey: any EnclaveKey) throws -> SecretBytes? {
        do {
            return try algorithm.decryptSecret(ciphertext, on: .p256, agree: enclaveKey.agree)
        } catch let error as CofferError where error.code == .badInput {
            return nil
        }
    }

    /// What comes before the secret in the plaintext. It binds the secret to its wallet, name, version and public key.
    static func header(of key: Key, walletID: [UInt8]) -> [UInt8] {
        var header: [UInt8] = [1, key.kind == .single ? 0 : 1]
        header.reserveCapacity(56 + key.name.utf8.count)
        header += walletID
        header += UInt32(clamping: key.version).bigEndianBytes
        header += key.publicKey.compressed
        header.append(UInt8(clamping: key.name.utf8.count))
        header += key.name.utf8
        return header
    }
}

extension KeyRecord {
    /// Unwraps the key. This is the only place where that happens.
    func unwrap(with enclaveKey: UnlockedKey, walletID: [UInt8]) throws -> KeySecret {
        guard let envelope = envelope(for: enclaveKey.id) else {
            throw CofferError.damaged(
                "the key \(key.reference) has no envelope for the enclave key \(enclaveKey.id): its item is an old one")
        }
        let header = Envelope.header(of: key, walletID: walletID)
        guard let plaintext = try Envelope.open(envelope.ciphertext, with: enclaveKey.key),
            plaintext.count == header.count + (key.kind == .single ? 32 : 64),
            plaintext.withBytes({ $0.starts(with: header) })
        else { throw CofferError.damaged("the envelope of the key \(key.reference) does not open to that key") }
        return try KeySecret(plaintext: plaintext, headerCount: header.count)
    }

    /// Unwraps the key and checks it against its public key. Signing does not need this, because verifying the
    /// signature proves the same.
    @discardableResult
    func prove(with enclaveKey: UnlockedKey, walletID: [UInt8]) throws -> KeySecret {
        let secret = try unwrap(with: enclaveKey, walletID: walletID)
        guard try secret.key.publicKey() == key.publicKey else {
            throw CofferError.damaged("the key \(key.reference) does not match its public key")
        }
        return secret
    }

    /// Throws unless a new envelope opens to `secret`. Call it before storing the envelope, so that a fault in memory
    /// cannot lose the key.
    func check(opensTo secret: KeySecret, with enclaveKey: UnlockedKey, walletID: [UInt8]) throws {
        guard try unwrap(with: enclaveKey, walletID: walletID).equals(secret) else {
            throw CofferError(
                .failed, "the key \(key.reference) changed as it was wrapped", hint: "test this machine's memory")
        }
    }

    /// Leaves the record with one envelope for each of `enclaveKeys`, and no others. `secret` is called only if an
    /// envelope has to be made.
    mutating func wrap(for enclaveKeys: [EnclaveKeyEntry], walletID: [UInt8], secret: () throws -> KeySecret) throws {
        var unwrapped: KeySecret?
        envelopes = try enclaveKeys.map { entry in
            if let envelope = envelope(for: entry.id) { return envelope }
            let secret = try unwrapped ?? secret()
            unwrapped = secret
            return try Envelope(wrapping: secret, of: key, for: entry.key, walletID: walletID)
        }
    }
}
