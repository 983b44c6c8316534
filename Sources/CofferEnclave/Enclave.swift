import CofferCrypto
import CofferSecrets

/// A device or store that makes P-256 keys and never gives them out. `EnclaveSpec.open` opens one.
///
/// A wrong passphrase, a cancelled prompt, an unreachable device and a missing key all throw `locked`. A back end must
/// not respond by trying the same passphrase again, which could lock the device, or by making a new key.
package protocol Enclave: Sendable {
    /// Makes a key. The caller picks a random `label` and records it first, so that the key can still be destroyed if
    /// the process is killed before it stores the handle.
    func makeKey(label: String, for purpose: EnclaveKeyPurpose) throws -> EnclaveKeyHandle

    /// Gets a key ready for use. It also checks the passphrase, if the enclave can do that without prompting a person.
    func openKey(_ handle: EnclaveKeyHandle) throws -> any EnclaveKey

    /// Whether the device stores anything under the label. An enclave that stores nothing for its keys returns true.
    func holdsKey(label: String) throws -> Bool

    /// Removes everything that the enclave stores under the label, and succeeds if there is nothing to remove.
    func destroyKey(label: String) throws
}

/// One key in an enclave. Several threads may use it at once. If the device goes away and comes back, the key works
/// again without being reopened.
package protocol EnclaveKey: Sendable {
    var publicKey: NISTPublicKey { get }

    /// Returns the 32-byte x coordinate of ECDH with `peer`, and leaves no other copy of it in the process. The bytes
    /// are not uniformly random, so pass them through a KDF before using them as a key.
    func agree(with peer: NISTPublicKey) throws -> SecretBytes

    func sign(_ digest: Digest32) throws -> P256Signature
}

/// What a key may be used for. Each key has a single purpose, which hardware enclaves enforce.
package enum EnclaveKeyPurpose: String, Sendable, CaseIterable {
    case agreement, signing
}

/// What must be stored in order to open an enclave key again. It is useless without the enclave and its passphrase.
package struct EnclaveKeyHandle: Hashable, Sendable {
    package let label: String
    package let purpose: EnclaveKeyPurpose
    package let publicKey: NISTPublicKey
    /// Bytes that only the back end reads, starting with their format's version. They are empty if the label is enough
    /// to find the key.
    package let blob: [UInt8]

    package init(label: String, purpose: EnclaveKeyPurpose, publicKey: NISTPublicKey, blob: [UInt8]) {
        self.label = label
        self.purpose = purpose
        self.publicKey = publicKey
        self.blob = blob
    }
}

/// A recovery key is an ordinary private key that stands in for an enclave key.
extension NISTPrivateKey: EnclaveKey {}
