import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

/// An enclave or a memory that gives wrong answers, which no real part can be made to do on demand.
struct FaultyHardwareTests {
    /// It has one key's public half, and agrees with another.
    private struct FaultyKey: EnclaveKey {
        let publicKey: NISTPublicKey

        func agree(with peer: NISTPublicKey) throws -> SecretBytes {
            try NISTPrivateKey(curve: .p256).agree(with: peer)
        }

        func sign(_ digest: Digest32) throws -> P256Signature { try NISTPrivateKey(curve: .p256).sign(digest) }
    }

    private func faultyKey(of wallet: Wallet) -> UnlockedKey {
        UnlockedKey(recoveryKey: FaultyKey(publicKey: wallet.vault.access.current.key.publicKey))
    }

    @Test func `a key whose envelope does not open is neither stored nor shown`() throws {
        let bench = try Bench()
        let faulty = faultyKey(of: bench.wallet)
        bench.wallet.vault.access.switchOver(to: faulty)
        #expect(failure { try bench.wallet.makeKey(named: "hot") } != nil)
        #expect(try bench.reopen().keys() == [])
    }

    @Test func `a rewrapped envelope that does not open is reported`() throws {
        let bench = try Bench(keys: ["hot"])
        var errors: [CofferError] = []
        try bench.wallet.vault.rewrapper.rewrapKeys(opening: [faultyKey(of: bench.wallet)], progress: nil) {
            errors.append($0)
        }
        #expect(errors.map(\.code) == [.damaged])
    }

    @Test func `a secret that is not its public key's signs nothing, and verify says so`() throws {
        let bench = try Bench(keys: ["hot"])
        let wallet = bench.wallet
        var record = try KeyRecord(key: wallet.key("hot"), generation: 1, envelopes: [])
        try record.wrap(for: wallet.vault.records.snapshot().manifest.enclaveKeys, walletID: hex(wallet.id)) {
            try .random(isHD: false)
        }
        try bench.overwrite(.key, "hot@1", with: wallet.vault.records.authentication.item(record).data)
        #expect(failure { try wallet.signer("hot") }?.message.contains("failed its verification") == true)
        #expect(try wallet.entries().allSatisfy { $0.outcome == .done })
        #expect(try wallet.vault.verify().problems.map(\.message) == ["the key hot@1 does not match its public key"])
    }
}
