import CofferCrypto
import CofferEncoding

/// One of the enclave keys that wrap a wallet's keys.
package struct EnclaveKeyInfo: Hashable, Sendable {
    /// A hash of the public key: 32 hex digits.
    package let id: String
    /// The enclave's scheme (`software`, `tpm`, `pkcs11`, `apple`), or `recovery` for a key kept in a file.
    package let kind: String
    /// The public half.
    package let publicKey: NISTPublicKey
    /// False while a rotation or an approval has not yet wrapped every key for it.
    package var isActive: Bool

    package static let recoveryKind: String = "recovery"

    package init(kind: String, publicKey: NISTPublicKey, isActive: Bool) {
        self.id = publicKey.enclaveKeyID
        self.kind = kind
        self.publicKey = publicKey
        self.isActive = isActive
    }

    package var json: JSON {
        [
            "id": .string(id), "kind": .string(kind), "publicKey": .string(publicKey.x963.hex),
            "state": isActive ? "active" : "adding",
        ]
    }
}

extension NISTPublicKey {
    package var enclaveKeyID: String { Array(SHA256.hash(x963).bytes[..<16]).hex }
}
