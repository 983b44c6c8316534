import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferRecords
@testable import CofferVault

@Suite struct BusyWalletTests {
    @Test func `a backup outlasts keys that are rotated and deleted under it`() throws {
        let bench = try Bench(keys: ["early", "last"])
        try bench.wallet.vault.keys(for: .operator).makeKeys(named: "k", count: 1030) { _ in }
        try bench.wallet.backUp(to: bench.temporary["first"])
        let (other, pages) = (try bench.reopen(), Lock(0))
        // The first page of keys holds "early" and not "last".
        let summary = try bench.wallet.backUp(to: bench.temporary["backup"]) { _, _ in
            let page = pages.withLock { pages in
                pages += 1
                return pages
            }
            #expect(throws: Never.self) {
                try other.rotateKey(named: "k-\(page)")
                for name in page == 1 ? ["early", "last"] : [] {
                    try other.disableKey(name)
                    try other.deleteKey(name)
                }
            }
        }
        #expect(summary.keyCount == 1031)
        #expect(try bench.wallet.vault.status().keysSinceBackup == pages.withLock { $0 })

        let restored = try Vault.restore(
            bench.temporary["backup"], recoveryKey: bench.recoveryKey(), folder: bench.temporary["restored"],
            passphrase: Bench.passphrase, options: WalletOptions(kdfCost: .low)
        ).wallet
        #expect(try restored.key("early").state == .active && restored.key("k-1").version == 1)
        #expect(failure { try restored.key("last") }?.code == .notFound)
        #expect(try restored.vault.verify().problems == [])
    }

    @Test func `a rotation keeps its envelopes when a client is added under it`() throws {
        let bench = try Bench(keys: ["hot"])
        let vault = bench.wallet.vault
        let entry = EnclaveKeyEntry(
            key: EnclaveKeyInfo(
                kind: "software", publicKey: try NISTPrivateKey(curve: .p256).publicKey, isActive: false),
            host: nil)
        try vault.records.editManifest { $0.enclaveKeys.append(entry) }
        let meddler = Meddler(with: try bench.reopen())
        vault.records.observer.withLock { $0.value = meddler }
        try vault.rewrapper.rewrapKeys(progress: nil) { throw $0 }
        // An envelope is random, so one that was made again would differ.
        let attempts = meddler.attempts.withLock { $0 }
        #expect(attempts.count == 3 && Set(attempts).count == 1)
        #expect(try bench.data(.key, "hot@1") == attempts.first)
    }
}

/// Adds a client just before each of the first two writes, which therefore fail.
private final class Meddler: EditObserver {
    let attempts: Lock<[[UInt8]]> = Lock([])
    private let other: Wallet

    init(with other: Wallet) {
        self.other = other
    }

    func write(_ edit: RecordStore.Edit, by write: () throws -> Bool) throws -> Bool {
        let count = attempts.withLock { attempts in
            for case .put(let item) in edit.changes { attempts.append(item.data) }
            return attempts.count
        }
        if count < 3 { _ = try other.addClient(named: "app-\(count)") }
        return try write()
    }
}
