import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

struct NamedKeyTests {
    @Test func `a key does only what it was made for, and says so beforehand`() async throws {
        let wallet = try Wallet.inMemory()
        let signer = try await wallet.makeNamedKey("signer", for: .sign)
        let inbox = try await wallet.makeNamedKey("inbox", for: .decrypt)
        #expect(signer.supports(.ecdsaSHA256) && !signer.supports(.ecies(.standardLegacy)))
        #expect(inbox.supports(.ecies(.standardLegacy)) && !inbox.supports(.ecdsaSHA256))
        #expect(try await signer.publicKey.isValid(wallet.sign([1], withNamedKey: "signer"), of: [1]))
        for algorithm in ECIESAlgorithm.allCases {
            #expect(
                try await wallet.decrypt(
                    inbox.publicKey.encrypt([], using: algorithm), withNamedKey: "inbox", using: algorithm) == [])
        }
        #expect(failure { try wallet.sign([1], withNamedKey: "inbox") }?.code == .refused)
        #expect(failure { try wallet.decrypt(signer.publicKey.encrypt([1]), withNamedKey: "signer") }?.code == .refused)
        #expect(failure { try wallet.makeNamedKey("inbox", for: .sign) }?.code == .exists)
        #expect(try wallet.vault.namedKeys.namedKeys() == [inbox, signer])
    }

    @Test func `nothing here opens an envelope or uses a wrapping key`() throws {
        let bench = try Bench(keys: ["hot"])
        try bench.wallet.makeNamedKey("inbox", for: .decrypt)
        let slot = try #require(try bench.wallet.vault.records.directory.machine().current)
        let handle = try slot.handle()
        let envelope = try bench.wallet.vault.records.withSnapshot {
            try bench.wallet.vault.catalog.record(of: "hot", in: $0)
        }.envelopes[0]
            .ciphertext
        #expect(failure { try bench.wallet.decrypt(envelope, withNamedKey: "inbox") }?.code == .badInput)
        #expect(failure { try bench.wallet.unseal(envelope) }?.code == .damaged)
        for name in [handle.publicKey.enclaveKeyID, slot.label, "hot"] {
            #expect(failure { try bench.wallet.decrypt(envelope, withNamedKey: name) }?.code == .notFound)
        }
        let planted = NamedKeyRecord(
            account: "inbox", purpose: .decrypt, enclave: .software, id: slot.label, folder: nil,
            made: (handle.publicKey, handle.blob))
        try bench.overwrite(.p256, "inbox", with: AuthenticationKey(SymmetricKey()).item(planted).data)
        #expect(failure { try bench.wallet.decrypt(envelope, withNamedKey: "inbox") }?.code == .damaged)
    }

    @Test func `a deleted key cannot be put back`() throws {
        let bench = try Bench()
        try bench.wallet.makeNamedKey("signer", for: .sign)
        let item = try bench.data(.p256, "signer")
        try bench.wallet.vault.namedKeys.deleteNamedKey("signer")
        #expect(failure { try bench.wallet.namedKey("signer") }?.code == .notFound)
        try bench.overwrite(.p256, "signer", with: item)
        #expect(failure { try bench.wallet.sign([], withNamedKey: "signer") }?.code == .damaged)
    }

    @Test func `a malformed ciphertext is refused before the enclave is asked`() throws {
        let good = try NISTPrivateKey(curve: .p256).publicKey.encrypt([1, 2, 3])
        var offCurve = good
        offCurve[64] ^= 1
        let infinity = Array(repeating: 0, count: 65) + good[65...]
        let otherCurve = try NISTPrivateKey(curve: .p384).publicKey.encrypt([1])
        for ciphertext in [offCurve, infinity, [0x04] + infinity.dropFirst(), Array(good[..<80]), [], otherCurve] {
            let error = failure {
                try ECIESAlgorithm.cofactorVariableIV.decrypt(ciphertext, on: .p256) { _ in
                    throw CofferError(.failed, "asked", hint: "")
                }
            }
            #expect(error?.code == .badInput)
        }
    }

    @Test func `a signature is read only from strict DER, and never traps`() throws {
        let der = try NISTPrivateKey(curve: .p256).sign(SHA256.hash([])).der
        var random = SeededRandom(seed: 7)
        for mutant in (0..<2000).map({ _ in random.mutate(der) }) {
            if let signature = try? P256Signature(der: mutant) {
                #expect(mutant.contains(signature.raw[..<32].drop { $0 == 0 }))
            }
        }
        #expect(
            try P256Signature(der: hex("3006020101020102")).raw == UInt256(1).bigEndianBytes + UInt256(2).bigEndianBytes
        )
        for bad in [
            "", "3006020100020102", "300702020001020102", "3006020181020102", "300602010102010200", "30810602010102010",
        ] {
            #expect(failure { try P256Signature(der: Hex.decode(bad) ?? []) }?.code == .badInput)
        }
    }
}
