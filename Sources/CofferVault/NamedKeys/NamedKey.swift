import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferSystem

/// A P-256 key that was made in the enclave for a user's own signing or decrypting. It is never imported or exported,
/// and is never one of the keys that wrap the wallet's.
public struct NamedKey: Hashable, Sendable {
    /// The one thing that a named key does.
    @nonexhaustive
    public enum Purpose: String, Sendable, CaseIterable {
        /// ECDSA.
        case sign
        /// Apple's ECIES.
        case decrypt
    }

    /// Something that a key might be asked to do.
    @nonexhaustive
    public enum Algorithm: Hashable, Sendable {
        /// ECDSA over SHA-256, of a message or its digest.
        case ecdsaSHA256
        /// Decrypting with one of Apple's ECIES algorithms.
        case ecies(ECIESAlgorithm)
    }

    /// Whether this machine can use a key now, and if not, the error that a use would meet.
    public enum Availability: Hashable, Sendable {
        /// Its enclave answers, and has it.
        case available
        /// Its device is away, or this machine lacks the token's PIN.
        case outOfReach(CofferError)
        /// The device does not have it: it was cleared or wiped, or another is in its place.
        case lost(CofferError)
    }

    /// 1 to 64 of `A-Z a-z 0-9 . _ -`.
    public let name: String
    /// What it was made for.
    public let purpose: Purpose
    /// The public half.
    public let publicKey: NISTPublicKey
    /// Where it was made. It stays there when the wallet moves to another enclave.
    public let enclave: EnclaveSpec

    /// Whether the key can be used with `algorithm`. Asking reaches no enclave.
    public func supports(_ algorithm: Algorithm) -> Bool {
        purpose == (algorithm == .ecdsaSHA256 ? .sign : .decrypt)
    }

    package var json: JSON {
        [
            "name": .string(name), "for": .string(purpose.rawValue), "enclave": .string(enclave.description),
            "publicKey": .string(publicKey.x963.hex), "compressed": .string(publicKey.compressed.hex),
            "pem": .string(publicKey.pem),
        ]
    }
}

/// A named key's item. It is first written before the key is made, so that the key can still be found and destroyed if
/// the process is killed.
struct NamedKeyRecord: Revocable {
    let account: String
    let purpose: NamedKey.Purpose
    let enclave: EnclaveSpec
    /// The key's label in its enclave.
    let id: String
    /// The folder that made it, if a device keeps it.
    let folder: FolderIdentity?
    var made: (publicKey: NISTPublicKey, blob: [UInt8])?

    static let kind: ItemKind = .p256

    var key: NamedKey? {
        made.map { NamedKey(name: account, purpose: purpose, publicKey: $0.publicKey, enclave: enclave) }
    }
    var enclavePurpose: EnclaveKeyPurpose { purpose == .sign ? .signing : .agreement }

    var content: JSON {
        .members([
            "for": .string(purpose.rawValue), "enclave": .string(enclave.description), "id": .string(id),
            "publicKey": made.map { .string($0.publicKey.x963.hex) }, "blob": made.map { .string($0.blob.base64) },
            "folder": folder?.json,
        ])
    }
}

extension NamedKeyRecord {
    init(account: String, content: JSONFields) throws {
        self.account = account
        purpose = try content.required("for").choice()
        enclave = try content.required("enclave").parsed(by: EnclaveSpec.init(parsing:))
        id = try content.required("id").string()
        folder = try content["folder"].map(FolderIdentity.init(_:))
        made = try content["publicKey"].map {
            (try NISTPublicKey(x963: $0.hex()), try content.required("blob").base64())
        }
    }
}
