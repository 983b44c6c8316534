import CofferCrypto
import CofferEncoding
import CofferSecrets

/// P-256 keys sealed under Argon2id of a passphrase, and held in secret memory while they are open.
///
/// A blob is the version (1), Argon2's KiB and passes (4 bytes each, big-endian), its salt, and the sealed scalar.
struct SoftwareEnclave: Enclave {
    let passphrase: SecretBytes
    let cost: KDFCost

    private static let version: UInt8 = 1
    private static let headerCount: Int = 9 + SymmetricKey.argon2SaltCount

    func makeKey(label: String, for purpose: EnclaveKeyPurpose) throws -> EnclaveKeyHandle {
        guard !passphrase.isEmpty else { throw CofferError.emptyPassphrase }
        let (kibibytes, passes): (UInt32, UInt32) = cost == .standard ? (256 << 10, 3) : (64, 1)
        let header =
            [Self.version] + kibibytes.bigEndianBytes + passes.bigEndianBytes
            + (try randomBytes(SymmetricKey.argon2SaltCount))
        let key = try NISTPrivateKey(curve: .p256)
        let blob = try sealingKey(for: header).seal(key.scalar, header: header)
        return EnclaveKeyHandle(label: label, purpose: purpose, publicKey: key.publicKey, blob: blob)
    }

    func openKey(_ handle: EnclaveKeyHandle) throws -> any EnclaveKey {
        guard let scalar = try sealingKey(for: handle.blob).openSecret(handle.blob, headerCount: Self.headerCount)
        else {
            throw CofferError.wrongPassphrase(
                "the passphrase is wrong", hint: "check it; if it is lost, \(.recover)")
        }
        let key = try NISTPrivateKey(curve: .p256, scalar: scalar)
        guard key.publicKey == handle.publicKey else { throw Self.damaged }
        return CheckedKey(key, for: handle.purpose)
    }

    func holdsKey(label: String) -> Bool { true }

    /// The blob is the only copy of a key, so deleting the handle is what destroys it.
    func destroyKey(label: String) {}

    private func sealingKey(for blob: [UInt8]) throws -> SymmetricKey {
        guard blob.count >= Self.headerCount, blob[0] == Self.version else { throw Self.damaged }
        let (kibibytes, passes) = (Int(UInt32(bigEndianBytes: blob[1..<5])), Int(UInt32(bigEndianBytes: blob[5..<9])))
        guard (8...2 << 20).contains(kibibytes), (1...64).contains(passes) else { throw Self.damaged }
        // Keyboards encode accented letters in different ways, so normalize the passphrase to make them all open the
        // key.
        let normalized = try passphrase.normalized(.nfkd) ?? passphrase
        return try SymmetricKey(
            stretching: normalized, salt: Array(blob[9..<Self.headerCount]), kibibytes: kibibytes, passes: passes)
    }

    private static let damaged: CofferError = .damagedKey(of: "the software enclave")
}
