import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

/// Someone who can write to the keychain, and knows all that is public.
struct TamperingTests {
    @Test func `a flipped bit anywhere in a key's item or the manifest is damage`() throws {
        let bench = try Bench(keys: ["hot"])
        for (kind, account) in [(ItemKind.key, "hot@1"), (.manifest, "manifest")] {
            let original = try bench.data(kind, account)
            for index in original.indices {
                var changed = original
                changed[index] ^= 1 << (index % 7)
                try bench.overwrite(kind, account, with: changed)
                #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
                if index % 5 == 0 {
                    #expect(failure { try bench.reopen().signer("hot") }?.code == .damaged, "byte \(index)")
                }
            }
            try bench.overwrite(kind, account, with: original)
        }
        #expect(try bench.wallet.entries().allSatisfy { $0.outcome == .done })
        #expect(try bench.wallet.vault.verify().problems == [])
    }

    @Test func `swapped items are damage, and verify names both`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        let (hot, cold) = (try bench.data(.key, "hot@1"), try bench.data(.key, "cold@1"))
        try bench.overwrite(.key, "hot@1", with: cold)
        try bench.overwrite(.key, "cold@1", with: hot)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
        let messages = try bench.wallet.vault.verify().problems.map(\.message)
        #expect(messages.count == 2 && messages[0].contains("cold@1") && messages[1].contains("hot@1"))
    }

    @Test func `a well-made envelope planted under a trusted name is damage`() throws {
        let bench = try Bench(keys: ["hot"])
        let draft = try KeyDraft(name: "hot", secret: .random(isHD: false), isExportable: false)
        var planted = KeyRecord(key: draft.key(version: 1), generation: 1, envelopes: [])
        let snapshot = try bench.wallet.vault.records.snapshot()
        try planted.wrap(for: snapshot.manifest.enclaveKeys, walletID: hex(bench.wallet.id)) { draft.secret }
        // The enclave would open it: only the MAC stands in the way.
        try planted.prove(with: bench.wallet.vault.access.enclaveKey(for: snapshot), walletID: hex(bench.wallet.id))
        try bench.overwrite(.key, "hot@1", with: AuthenticationKey(SymmetricKey()).item(planted).data)
        #expect(failure { try bench.wallet.key("hot") }?.code == .damaged)
        #expect(failure { try bench.reopen().signer("hot") }?.code == .damaged)
    }

    @Test func `an envelope opens only under the name that it was made for`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        var (hot, cold) = try bench.wallet.vault.records.withSnapshot {
            (
                try bench.wallet.vault.catalog.record(of: "hot", in: $0),
                try bench.wallet.vault.catalog.record(of: "cold", in: $0)
            )
        }
        hot.envelopes = cold.envelopes
        try bench.overwrite(.key, "hot@1", with: bench.wallet.vault.records.authentication.item(hot).data)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
    }

    @Test func `an envelope that was made for another wallet does not open`() throws {
        let bench = try Bench(keys: ["hot"])
        let snapshot = try bench.wallet.vault.records.snapshot()
        var record = try bench.wallet.vault.catalog.record(of: "hot", in: snapshot)
        let secret = try bench.wallet.vault.accounts.withSecret(of: record) { $0 }
        record.envelopes = []
        try record.wrap(for: snapshot.manifest.enclaveKeys, walletID: Array(repeating: 0, count: 16)) { secret }
        try bench.overwrite(.key, "hot@1", with: bench.wallet.vault.records.authentication.item(record).data)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
    }

    @Test func `a whole manifest made with another authentication key is damage`() throws {
        let (bench, stranger) = (try Bench(keys: ["hot"]), try AuthenticationKey(SymmetricKey()))
        var manifest = try bench.wallet.vault.records.snapshot().manifest
        let invitation = try Envelope.algorithm.encrypt(stranger.key.bytes, to: manifest.enclaveKeys[0].key.publicKey)
        manifest.enclaveKeys[0] = EnclaveKeyEntry(key: manifest.enclaveKeys[0].key, host: nil)
        manifest.enclaveKeys[0].invitation = invitation
        try bench.overwrite(.manifest, "manifest", with: stranger.item(manifest).data)
        #expect(failure { try bench.reopen() }?.code == .damaged)
    }

    @Test func `an old manifest cannot revive a disabled key, even for a process that missed the change`() throws {
        let bench = try Bench(keys: ["hot"])
        let (old, bystander) = (try bench.data(.manifest, "manifest"), try bench.reopen())
        try bench.wallet.disableKey("hot")
        try bench.overwrite(.manifest, "manifest", with: old)
        #expect(failure { try bystander.signer("hot") }?.code == .damaged)
        #expect(failure { try bench.reopen() }?.code == .damaged)
    }

    @Test func `the journal betrays an old manifest to a machine whose own file never saw the new one`() throws {
        let bench = try Bench(keys: ["hot"])
        let token = try bench.wallet.addClient(named: "shop")
        let (old, machine) = (try bench.data(.manifest, "manifest"), try bench.wallet.vault.records.directory.machine())
        let uses: [(Wallet) throws -> Any?] = [
            { try $0.signer("hot") }, { try $0.authenticate(token: token) }, { try $0.keys(as: .client("shop")) },
            { try $0.makeKey(named: "new") }, { try $0.addClient(named: "other") }, { try $0.disableKey("hot") },
            { try $0.engine.check(.keychain) }, { try $0.vault.verify() }, { _ in try bench.reopen() },
        ]
        let bystanders = try uses.map { _ in try bench.reopen() }
        try bench.wallet.revokeClient(named: "shop")
        try bench.overwrite(.manifest, "manifest", with: old)
        try bench.wallet.vault.records.directory.replace { _ in machine }
        for (use, wallet) in zip(uses, bystanders) { #expect(failure { try use(wallet) }?.code == .damaged) }
        #expect(try bench.data(.manifest, "manifest") == old)
    }

    @Test func `another manifest of a generation that was seen is damage, until it is accepted`() throws {
        let bench = try Bench(keys: ["hot"])
        var fork = try bench.wallet.vault.records.snapshot().manifest
        fork.generation += 1
        try bench.wallet.disableKey("hot")
        try bench.overwrite(.manifest, "manifest", with: bench.wallet.vault.records.authentication.item(fork).data)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
        #expect(failure { try bench.reopen() }?.code == .damaged)
        try Wallet(.acceptRollback(folder: bench.folder, passphrase: Bench.passphrase, generation: fork.generation))
            .signer("hot")
    }

    @Test func `an old item cannot revive a deleted key`() throws {
        let bench = try Bench(keys: ["hot"])
        let old = try bench.data(.key, "hot@1")
        try bench.wallet.disableKey("hot")
        try bench.wallet.deleteKey("hot", withoutBackup: true)
        try bench.overwrite(.key, "hot@1", with: old)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
        #expect(failure { try bench.wallet.enableKey("hot") }?.code == .notFound)
        #expect(try bench.wallet.vault.verify().problems.count == 1)
        try bench.wallet.deleteKey("hot", withoutBackup: true)
        #expect(try bench.wallet.vault.verify().problems == [])
    }

    @Test func `old items cannot revive a retired enclave key`() throws {
        let bench = try Bench(keys: ["hot"])
        let (oldKey, oldManifest) = (try bench.data(.key, "hot@1"), try bench.data(.manifest, "manifest"))
        _ = try Vault.rotateEnclaveKey(folder: bench.folder, passphrase: Bench.passphrase)
        try bench.overwrite(.key, "hot@1", with: oldKey)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
        try bench.overwrite(.manifest, "manifest", with: oldManifest)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
        #expect(failure { try bench.reopen() }?.code == .damaged)
    }

    @Test func `verify finds a key whose item was taken away`() throws {
        let bench = try Bench(keys: ["hot"])
        try bench.overwrite(.key, "hot@1", with: nil)
        #expect(try bench.wallet.vault.verify().problems.map(\.message) == ["the item of the key hot@1 is missing"])
    }

    @Test func `a lost key is damage, and its name goes to no other key until it is deleted`() throws {
        let bench = try Bench(keys: ["hot"])
        let lost = try bench.data(.key, "hot@1")
        try bench.overwrite(.key, "hot@1", with: nil)
        #expect(failure { try bench.wallet.signer("hot") }?.code == .damaged)
        #expect(failure { try bench.wallet.makeKey(named: "hot") }?.code == .damaged)
        #expect(failure { try bench.wallet.backUp(to: bench.temporary["backup"]) }?.code == .damaged)
        try bench.wallet.disableKey("hot")
        try bench.wallet.deleteKey("hot", withoutBackup: true)
        #expect(try bench.wallet.makeKey(named: "hot").version == 2)
        try bench.overwrite(.key, "hot@1", with: lost)
        #expect(failure { try bench.wallet.signer("hot@1") }?.code == .damaged)
    }

    @Test func `verify finds a second key made under the name of one that was hidden`() throws {
        let bench = try Bench(keys: ["hot"])
        try bench.overwrite(.key, "hot@1", with: nil)
        try bench.runOnJournal("DELETE FROM tag")
        try bench.wallet.makeKey(named: "hot")
        #expect(
            try bench.wallet.vault.verify().problems.map(\.message) == [
                "the key hot@1 is not the one that the journal saw made under that name"
            ])
    }

    @Test func `nothing is signed onto a journal that was emptied`() throws {
        let bench = try Bench(keys: ["hot"])
        try bench.runOnJournal("DELETE FROM entry")
        #expect(failure { try bench.reopen().signer("hot") }?.code == .damaged)
        #expect(failure { try bench.reopen().verifyJournal() }?.code == .damaged)
    }

    @Test(arguments: [false, true])
    func `making a wallet never removes one that is there`(dropsCurrent: Bool) throws {
        let bench = try Bench(keys: ["hot"])
        let (machine, key) = (try bench.wallet.vault.records.directory.machine(), try bench.wallet.key("hot"))
        try bench.wallet.vault.records.directory.update {
            ($0.stage, $0.current) = (.creating, dropsCurrent ? nil : $0.current)
        }
        let options = WalletOptions(kdfCost: .low)
        #expect(
            failure {
                try Wallet.create(
                    folder: bench.folder, passphrase: Bench.passphrase, recoveryFile: nil, options: options)
            }?.code == .exists)
        try bench.wallet.vault.records.directory.replace { _ in machine }
        #expect(try bench.reopen().signer("hot") == key.publicKey)
    }

    @Test func `a newer format is named, and left as it is`() throws {
        let bench = try Bench()
        let path = Path.join(bench.folder, "machine.json")
        var machine = try JSON(parsing: File(path: path).readAll(limit: .json))
        machine["format"] = .integer(StoredFormat.version + 1)
        try AtomicFile.replace(path) { try $0.write(machine.bytes) }
        let error = failure { try bench.reopen() }
        #expect(error?.code == .damaged && error?.message.contains("newer Coffer") == true)
        #expect(
            failure {
                try Vault.recover(folder: bench.folder, recoveryKey: bench.recoveryKey(), passphrase: Bench.passphrase)
            } == error)
        #expect(try File(path: path).readAll(limit: .json) == machine.bytes)
    }
}
