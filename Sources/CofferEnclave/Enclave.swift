import CofferCrypto
import CofferSecrets

/// Makes P-256 keys that never leave it. An enclave is opened with its passphrase by `EnclaveSpec.open`.
///
/// A wrong passphrase, a cancelled prompt, a device that is away and a key that is gone are all `locked`. None of them
/// may lead to a second try with the same passphrase, or to a new key.
package protocol Enclave: Sendable {
    /// Makes a key. `label` is random and was recorded beforehand, so that a key whose maker was killed before it could
    /// store the handle can still be destroyed.
    func makeKey(label: String, for purpose: EnclaveKeyPurpose) throws -> EnclaveKeyHandle

    /// Gets a key ready for use, and checks the passphrase if the enclave can without asking a person.
    func openKey(_ handle: EnclaveKeyHandle) throws -> any EnclaveKey

    /// Whether a device has anything under the label. An enclave that keeps nothing itself says that it has.
    func holdsKey(label: String) throws -> Bool

    /// Removes all that the enclave itself holds under the label. It is no error if that is nothing.
    func destroyKey(label: String) throws
}

/// One key in an enclave. Threads may use it at once, and it works again when a device that was away is back.
package protocol EnclaveKey: Sendable {
    var publicKey: NISTPublicKey { get }

    /// The 32-byte x coordinate of ECDH with a P-256 key, of which no other copy is left in the process.
    /// It is not uniform, so derive from it before use.
    func agree(with peer: NISTPublicKey) throws -> SecretBytes

    func sign(_ digest: Digest32) throws -> P256Signature
}

/// The one thing that a key is made to do. Hardware enforces it.
package enum EnclaveKeyPurpose: String, Sendable, CaseIterable {
    case agreement, signing
}

/// All that must be stored to use an enclave key again. It is worthless without the enclave and its passphrase.
package struct EnclaveKeyHandle: Hashable, Sendable {
    package let label: String
    package let purpose: EnclaveKeyPurpose
    package let publicKey: NISTPublicKey
    /// The back end's own bytes, which begin with their format's version; empty if the label is enough.
    package let blob: [UInt8]

    package init(label: String, purpose: EnclaveKeyPurpose, publicKey: NISTPublicKey, blob: [UInt8]) {
        self.label = label
        self.purpose = purpose
        self.publicKey = publicKey
        self.blob = blob
    }
}

/// A key in software serves as an enclave key: that is what a recovery key is.
extension NISTPrivateKey: EnclaveKey {}
