import CofferCrypto
import CofferSecrets
import CofferTestSupport
import Testing

@testable import CofferEnclave

struct CheckedKeyTests {
    /// It has one key's public half, and signs with another.
    private struct Impostor: EnclaveKey {
        let publicKey: NISTPublicKey

        func agree(with peer: NISTPublicKey) throws -> SecretBytes { try .random(count: 32) }
        func sign(_ digest: Digest32) throws -> P256Signature { try NISTPrivateKey(curve: .p256).sign(digest) }
    }

    @Test func `a device's wrong signature is not released`() throws {
        let key = try CheckedKey(Impostor(publicKey: NISTPrivateKey(curve: .p256).publicKey), for: .signing)
        #expect(failure { try key.sign(SHA256.hash([])) }?.code == .failed)
    }
}
