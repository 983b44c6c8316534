import Coffer
import CofferSystem
import CofferTestSupport
import Testing

struct KeyTests {
    @Test func `an imported key has the address of EIP-155's example, and signs after a restart`() throws {
        let bench = try Bench()
        let key = try bench.wallet.importKey(named: "hot", from: secret(Bench.exampleKey))
        #expect(key.ethereumAddress.description == "0x9d8A62f656a8d1615C1294fd71e9CFb3E4855A4F")
        #expect(try bench.reopen().signer("hot") == key.publicKey)
    }

    @Test func `a wrong passphrase is locked, and a missing wallet is not found`() throws {
        let bench = try Bench()
        #expect(failure { try bench.reopen(secretPassphrase("wrong")) }?.code == .locked)
        #expect(
            failure { try Wallet.open(folder: bench.temporary["none"], passphrase: Bench.passphrase) }?.code
                == .notFound)
        #expect(
            failure { try Wallet.create(folder: bench.folder, passphrase: Bench.passphrase, recoveryFile: nil) }?.code
                == .exists)
    }

    @Test func `neither a name nor a secret is stored twice`() throws {
        let wallet = try Wallet.inMemory()
        let key = try wallet.importKey(named: "hot", from: secret(Bench.exampleKey))
        #expect(failure { try wallet.makeKey(named: "hot") }?.code == .exists)
        #expect(
            failure { try wallet.importKey(named: "again", from: secret(Bench.exampleKey)) }?.message.contains(
                "\"hot\"") == true)
        #expect(try wallet.keys() == [key])
    }

    @Test func `of many threads that make one name, one wins`() throws {
        let bench = try Bench()
        let made = try Parallel.map(Array(0..<16), size: 1) { _ in try? bench.wallet.makeKey(named: "hot") }
        #expect(try made.compactMap { $0 } == bench.wallet.keys())
        #expect(try bench.wallet.vault.verify().problems == [])
    }

    @Test func `numbered keys are all made, or none`() throws {
        let wallet = try Wallet.inMemory()
        try wallet.makeKey(named: "b-2")
        var names: [String] = []
        try wallet.vault.keys(for: .operator).makeKeys(named: "a", count: 3) { names.append($0.name) }
        #expect(
            failure { try wallet.vault.keys(for: .operator).makeKeys(named: "b", count: 3) { names.append($0.name) } }?
                .code == .exists)
        #expect(names == ["a-1", "a-2", "a-3"])
        #expect(try wallet.vault.status().keyCount == 4)
    }

    @Test func `after a rotation the name means the new key, and the old one still signs`() throws {
        let wallet = try Wallet.inMemory()
        let old = try wallet.makeKey(named: "hot", kind: .hd)
        let new = try wallet.rotateKey(named: "hot")
        #expect(new.version == 2 && new.kind == .hd && new.publicKey != old.publicKey)
        #expect(try wallet.signer("hot") == new.publicKey)
        #expect(try wallet.signer("hot@1") == old.publicKey)
        #expect(try wallet.keys() == [new])
        #expect(try wallet.versions(of: "hot") == [new, old])
        #expect(try wallet.vault.status().keyCount == 1)
    }

    @Test func `a disabled key is refused in every process, and the refusal is journalled`() throws {
        let bench = try Bench(keys: ["hot"])
        let other = try bench.reopen()
        try bench.wallet.disableKey("hot")
        #expect(failure { try other.signer("hot") }?.code == .refused)
        try bench.wallet.enableKey("hot")
        try other.signer("hot")
        #expect(try other.entries().map(\.outcome) == [.done, .done, .done, .refused, .done, .done, .signed])
    }

    @Test func `only a disabled key is deleted, and its version is never used again`() throws {
        let bench = try Bench(keys: ["hot"])
        let envelope = try #require(JSON(parsing: bench.data(.key, "hot@1")).list("content.envelopes").first).text(
            "ciphertext")
        #expect(try bench.allBytes().contains(Array(envelope.utf8)))
        #expect(failure { try bench.wallet.deleteKey("hot") }?.code == .refused)
        try bench.wallet.disableKey("hot")
        #expect(failure { try bench.wallet.deleteKey("hot") }?.message.hasPrefix("no backup") == true)
        try bench.wallet.deleteKey("hot", withoutBackup: true)
        #expect(failure { try bench.wallet.key("hot") }?.code == .notFound)
        #expect(failure { try bench.wallet.deleteKey("hot") }?.code == .notFound)
        #expect(try !bench.allBytes().contains(Array(envelope.utf8)))
        #expect(try bench.wallet.makeKey(named: "hot").version == 2)
        #expect(try bench.wallet.vault.verify().problems == [])
    }

    @Test(arguments: ["", "a b", "é", "a/b", "hot@", "hot@x", "hot@-1", String(repeating: "a", count: 65)])
    func `a malformed name is bad input`(name: String) throws {
        let wallet = try Wallet.inMemory()
        #expect(failure { try wallet.makeKey(named: name) }?.code == .badInput)
        #expect(failure { try wallet.key(name) }?.code == .badInput)
    }

    @Test func `a signature that does not verify under the recorded key is never released`() throws {
        let bench = try Bench(keys: ["hot", "cold"])
        let error = failure {
            try bench.wallet.signer("hot", claiming: bench.wallet.key("cold").publicKey)
        }
        #expect(error?.code == .failed)
        #expect(try bench.wallet.entries().allSatisfy { $0.outcome == .done })
    }

    @Test func `deleting a name twice deletes one version`() throws {
        let wallet = try Wallet.inMemory()
        let old = try wallet.makeKey(named: "hot")
        try wallet.rotateKey(named: "hot")
        for reference in ["hot@1", "hot@2"] { try wallet.disableKey(reference) }
        #expect(try wallet.deleteKey("hot", withoutBackup: true) == "hot@2")
        #expect(failure { try wallet.deleteKey("hot") }?.code == .notFound)
        #expect(try wallet.key("hot@1").publicKey == old.publicKey)
    }

    @Test func `a key is not stored under itself as its name`() throws {
        let error = failure { try Wallet.inMemory().importKey(named: Bench.exampleKey, from: secret(Bench.exampleKey)) }
        #expect(error?.code == .badInput && error?.description.contains("4646") == false)
    }

    @Test func `a session keeps to its own key through a rotation`() throws {
        let bench = try Bench(keys: ["hot"])
        let transaction = try EthereumTransaction(
            chainID: 1, nonce: 0, to: nil, data: [0], gas: 90000, kind: .legacy(gasPrice: .gwei(1)))
        let (sender, address) = try bench.wallet.withSigningSession(for: "hot") { session in
            try bench.wallet.rotateKey(named: "hot")
            return (try session.sign(transaction).sender, session.key.ethereumAddress)
        }
        #expect(sender == address)
    }

    @Test func `a session notices that its key was disabled`() throws {
        let bench = try Bench(keys: ["hot"])
        try bench.wallet.withSigningSession(for: "hot") { session in
            _ = try session.sign(EthereumMessage(bytes: []))
            try bench.wallet.disableKey("hot")
            var code: CofferError.Code?
            do { _ = try session.sign(EthereumMessage(bytes: [])) } catch { code = CofferError(error).code }
            #expect(code == .refused)
        }
    }
}
