import CofferCrypto
import CofferEncoding

/// An enclave key as the manifest lists it, with its own encrypted copy of the authentication key.
package struct EnclaveKeyEntry: Equatable, Sendable {
    package var key: EnclaveKeyInfo
    /// The authentication key, sealed by this enclave key for itself.
    package var sealedKey: [UInt8]?
    /// The authentication key, encrypted to this enclave key by ECIES. A joining machine opens it once, and replaces it
    /// with `sealedKey`.
    package var invitation: [UInt8]?
    /// The host name of the machine that made the key. It helps people to tell keys apart, and proves nothing.
    package var host: String?
    /// The ids of the keys that its machine had before.
    package var former: [String] = []

    package init(key: EnclaveKeyInfo, host: String?) {
        (self.key, self.host) = (key, host)
    }

    package var id: String { key.id }
    package var isActive: Bool { key.isActive }
    package var isRecovery: Bool { key.kind == EnclaveKeyInfo.recoveryKind }

    package var json: JSON {
        var json = key.json
        json["sealedKey"] = sealedKey.map { .string($0.base64) }
        json["invitation"] = invitation.map { .string($0.base64) }
        json["host"] = host.map(JSON.string)
        json["former"] = former.isEmpty ? nil : .strings(former)
        return json
    }

    /// Whether the two entries are the same key, or one replaced the other in a rotation.
    package func sharesMachine(with other: EnclaveKeyEntry) -> Bool {
        id == other.id || former.contains(other.id) || other.former.contains(id)
    }
}

extension EnclaveKeyEntry {
    package init(_ field: JSONField) throws {
        let fields = try field.object()
        key = EnclaveKeyInfo(
            kind: try fields.required("kind").string(),
            publicKey: try NISTPublicKey(x963: fields.required("publicKey").hex(count: 65)),
            isActive: try fields.required("state").string() == "active")
        // This entry is parsed before the manifest's MAC can be checked. So its id is compared with its public key
        // here, or a damaged entry would be reported as a key that is missing.
        guard case .object(let expected) = key.json, fields.members.starts(with: expected) else {
            throw field.reject("contradicts itself", hint: "restore the manifest")
        }
        sealedKey = try fields["sealedKey"]?.base64()
        invitation = try fields["invitation"]?.base64()
        host = try fields["host"]?.string()
        former = try fields["former"]?.map { try $0.string() } ?? []
    }
}

extension Manifest {
    /// The recovery keys that every key is wrapped for.
    package var recoveryKeyIDs: [String] { enclaveKeys.filter { $0.isRecovery && $0.isActive }.map(\.id) }
}
