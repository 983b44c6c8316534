import Coffer
import CofferSystem
import CofferTestSupport
import Testing

struct LifecycleTests {
    let newPassphrase = secretPassphrase("battery staple")

    @Test func `a rotation keeps every key, and leaves no old envelope in any file`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        let (keys, before) = (try bench.wallet.keys(), try bench.wallet.vault.machines.enclaveKeys())
        let envelopes = try JSON(parsing: bench.data(.key, "hot@1")).list("content.envelopes").map {
            try $0.text("ciphertext")
        }
        let report = try Vault.rotateEnclaveKey(
            folder: bench.folder, passphrase: Bench.passphrase, newPassphrase: newPassphrase,
            recoveryFile: bench.temporary["new.pem"])
        #expect(failure { try bench.reopen() }?.code == .locked)
        #expect(try bench.reopen(newPassphrase).keys() == keys)
        #expect(try report.wallet.vault.verify().problems == [])
        #expect(try report.wallet.vault.machines.enclaveKeys().map(\.kind) == ["software", "recovery"])
        #expect(try Set(report.wallet.vault.machines.enclaveKeys()).isDisjoint(with: before))
        let bytes = try bench.allBytes()
        #expect(envelopes.count == 2 && !envelopes.contains { bytes.contains(Array($0.utf8)) })
        #expect(
            failure {
                try Vault.recover(folder: bench.folder, recoveryKey: bench.recoveryKey(), passphrase: newPassphrase)
            }?.code == .locked)
    }

    @Test func `others go on signing and making keys through rotations`() async throws {
        let bench = try Bench(keys: ["hot"])
        let isDone = Lock(false)
        async let made = offloaded {
            var count = 0
            while !isDone.withLock({ $0 }) {
                count += 1
                try bench.wallet.makeKey(named: "key-\(count)")
                try bench.wallet.signer("hot")
                try bench.reopen().signer("key-\(count)")
            }
            return count
        }
        try await offloaded {
            defer { isDone.withLock { $0 = true } }
            for _ in 0..<12 { _ = try Vault.rotateEnclaveKey(folder: bench.folder, passphrase: Bench.passphrase) }
        }
        let count = try await made
        let report = try bench.reopen().vault.verify()
        #expect(report.problems == [] && report.keyCount == count + 1)
    }

    @Test func `a running wallet takes a new passphrase from its source, and offers a wrong one only once`() throws {
        let bench = try Bench(keys: ["hot"])
        let typed = Lock("correct horse")
        let running = try bench.reopen(Passphrase { try secret(typed.withLock { $0 }) })
        _ = try Vault.rotateEnclaveKey(
            folder: bench.folder, passphrase: Bench.passphrase, newPassphrase: newPassphrase)
        #expect(failure { try running.signer("hot") }?.code == .locked)
        typed.withLock { $0 = "battery staple" }
        #expect(try running.signer("hot") == running.key("hot").publicKey)
    }

    @Test(arguments: [false, true])
    func `the recovery key brings back a wallet whose passphrase is lost`(andItsMachineFile: Bool) throws {
        let bench = try Bench(keys: ["hot"])
        let key = try bench.wallet.key("hot")
        if andItsMachineFile {
            try Path.remove(Path.join(bench.folder, "machine.json"))
            #expect(failure { try bench.reopen() }?.code == .damaged)
        }
        let wallet = try Vault.recover(
            folder: bench.folder, recoveryKey: bench.recoveryKey(), passphrase: newPassphrase
        ).wallet
        #expect(try wallet.signer("hot") == key.publicKey)
        #expect(try wallet.vault.machines.enclaveKeys().map(\.kind).sorted() == ["recovery", "software"])
        #expect(try wallet.vault.verify().problems == [])
    }

    @Test func `one damaged key stops a rotation before the switch, and does not stop a recovery`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        try bench.overwrite(.key, "cold@1", with: [0])
        #expect(
            failure {
                try Vault.rotateEnclaveKey(
                    folder: bench.folder, passphrase: Bench.passphrase, newPassphrase: newPassphrase)
            }?.code == .damaged)
        try bench.reopen().signer("hot")
        let report = try Vault.recover(
            folder: bench.folder, recoveryKey: bench.recoveryKey(), passphrase: newPassphrase)
        #expect(report.remarks.count == 1 && report.remarks[0].contains("cold@1"))
        try report.wallet.signer("hot")
    }

    @Test func `the last usable enclave key cannot be retired`() throws {
        let bench = try Bench(keys: ["hot"])
        let ids = try bench.wallet.vault.machines.enclaveKeys().map(\.id)
        #expect(failure { try bench.wallet.vault.machines.retireEnclaveKey(ids[0]) }?.code == .refused)
        #expect(failure { try bench.wallet.vault.machines.retireEnclaveKey(ids[1]) }?.code == .refused)
        try bench.wallet.vault.machines.retireEnclaveKey(ids[1], withoutRecovery: true)
        #expect(failure { try bench.wallet.vault.machines.retireEnclaveKey(ids[0]) }?.code == .refused)
        #expect(failure { try bench.wallet.backUp(to: bench.temporary["backup"]) }?.code == .refused)
        try bench.wallet.signer("hot")
    }

    @Test func `a restore has the keys and states of its backup`() throws {
        let bench = try Bench(keys: ["hot", "cold", "gone"])
        try bench.wallet.rotateKey(named: "hot")
        for name in ["cold", "gone"] { try bench.wallet.disableKey(name) }
        try bench.wallet.deleteKey("gone", withoutBackup: true)
        #expect(try bench.wallet.vault.status().keysSinceBackup == 3)
        #expect(try bench.wallet.backUp(to: bench.temporary["backup"]).keyCount == 3)
        let keys = try bench.wallet.keys()
        try bench.wallet.makeKey(named: "later")
        try bench.wallet.deleteKey("cold")
        #expect(try bench.wallet.vault.status().keysSinceBackup == 1)
        #expect(try bench.wallet.vault.verify().problems == [])
        #expect(failure { try bench.wallet.backUp(to: bench.temporary["backup"]) }?.code == .exists)

        #expect(try Vault.verifyBackup(bench.temporary["backup"], recoveryKey: bench.recoveryKey()).keyCount == 3)
        let restored = try restore(bench, "backup")
        #expect(try restored.keys() == keys && restored.id == bench.wallet.id)
        #expect(try restored.signer("hot@1") == bench.wallet.key("hot@1").publicKey)
        #expect(try restored.vault.status().keysSinceBackup == 0)
        #expect(try restored.vault.verify().problems == [])
    }

    @Test func `a backup that is cut short, changed or missing a line restores nothing`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        try bench.wallet.backUp(to: bench.temporary["backup"])
        let original = try File(path: bench.temporary["backup"]).readAll(limit: .json)
        let lines = original.split(separator: 0x0A)
        var random = SeededRandom(seed: 5)
        let mutants =
            (0..<150).map { _ in random.mutate(original) }
            + lines.indices.map { dropped in lines.indices.filter { $0 != dropped }.flatMap { lines[$0] } }
        for mutant in mutants where (try? JSON(parsing: mutant)) != (try JSON(parsing: original)) {
            try AtomicFile.replace(bench.temporary["changed"]) { try $0.write(mutant) }
            let error = failure { try restore(bench, "changed") }
            #expect(error?.code == .damaged, "\(String(describing: error))")
            #expect(
                failure { try Wallet.open(folder: bench.temporary["restored"], passphrase: newPassphrase) }?.code
                    == .notFound)
        }
        try AtomicFile.replace(bench.temporary["indented"]) {
            try $0.write(Array(("\u{FEFF}" + JSON(parsing: original).indented).utf8))
        }
        #expect(try restore(bench, "indented").keys() == bench.wallet.keys())
    }

    @Test func `a damaged item stops a backup, unless the rest is to be rescued`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        try bench.overwrite(.key, "cold@1", with: [0])
        #expect(failure { try bench.wallet.backUp(to: bench.temporary["backup"]) }?.code == .damaged)
        let summary = try bench.wallet.backUp(to: bench.temporary["backup"], skippingDamage: true)
        #expect(summary.keyCount == 1 && summary.skipped.count == 1)
        #expect(try bench.wallet.vault.status().keysSinceBackup == 2)
        let restored = try restore(bench, "backup")
        #expect(try restored.keys() == [bench.wallet.key("hot")])
        #expect(try restored.vault.verify().problems == [])
    }

    @Test func `another wallet's recovery file restores nothing`() throws {
        let (bench, other) = (try Bench(keys: ["hot"]), try Bench())
        try bench.wallet.backUp(to: other.temporary["backup"])
        #expect(failure { try restore(other, "backup") }?.message.hasSuffix("does not open this backup") == true)
        #expect(try Path.status(of: other.temporary["restored"]) == nil)
    }

    private func restore(_ bench: Bench, _ file: String) throws -> Wallet {
        try Vault.restore(
            bench.temporary[file], recoveryKey: bench.recoveryKey(), folder: bench.temporary["restored"],
            passphrase: newPassphrase,
            options: WalletOptions(kdfCost: .low)
        ).wallet
    }
}
