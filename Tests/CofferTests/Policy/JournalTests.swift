import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

struct JournalTests {
    @Test(
        arguments: [0, 300], ["DELETE FROM entry", "UPDATE entry SET data = CAST(replace(data, '10', '00') AS BLOB)"])
    func `an entry that is changed or removed is found, and reopens no limit`(padding: Int, statement: String) throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10))
        let charged = try shop.lastSequence
        try shop.pad(padding + 1)
        try shop.sql("\(statement) WHERE sequence = \(charged)")
        #expect(failure { try shop.wallet.verifyJournal() }?.code == .damaged)
        // The row stops a request only if the count happens to read it. Otherwise the totals do.
        for wallet in [shop.wallet, try shop.reopen()] {
            let error = failure { try wallet.sign(shop.transaction(1), with: "hot", as: Shop.caller) }
            #expect(error?.code == .damaged || error?.code == .refused)
        }
    }

    @Test func `an entry whose words alone were changed is found`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10))
        try shop.sql("UPDATE entry SET data = CAST(replace(data, 'eth.sign', 'key.made') AS BLOB)")
        #expect(failure { try shop.reopen().verifyJournal() }?.code == .damaged)
    }

    @Test func `a damaged stretch does not stop the operator`() throws {
        let shop = try Shop(limited(10))
        try shop.pad(2)
        try shop.sql("DELETE FROM entry WHERE sequence = \(shop.lastSequence - 1)")
        let other = try shop.reopen()
        _ = try other.sign((0..<300).map { _ in try shop.transaction() }, with: "hot")
        #expect(failure { try shop.pays(1, in: other) }?.code == .damaged)
    }

    @Test func `a running process finds a journal that was cut short, even if it has grown again`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10))
        try shop.sql("DELETE FROM entry WHERE sequence >= \(shop.lastSequence); DELETE FROM tag")
        #expect(failure { try shop.pays(1) }?.code == .damaged)
        try shop.forgetJournalPin()
        for count in [3, 300] {
            try shop.reopen().vault.journal.append(
                Array(repeating: JournalDraft(JournalAction("test"), by: .operator), count: count))
            #expect(failure { try shop.pays(1) }?.code == .damaged)
            #expect(failure { try shop.pad(1) }?.code == .damaged)
        }
    }

    @Test func `a tag that is hidden, stale or misled only costs the client more`() throws {
        let shop = try Shop(limited(100))
        #expect(try shop.pays(10, nonce: 1) && shop.pays(30, nonce: 1) && shop.pays(1, nonce: 2))
        let last = try shop.lastSequence
        try shop.sql("UPDATE tag SET sequence = \(last - 2)")
        #expect(try shop.pays(30, nonce: 1) && shop.pays(10, nonce: 2) && shop.spent() == [61])
        try shop.sql("DELETE FROM tag")
        #expect(try shop.pays(30, nonce: 1) && shop.spent() == [91])
    }

    @Test func `a row that the chain has left behind gives no credit`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10, nonce: 1, in: shop.reopen()))
        let sequence = try shop.lastSequence
        // What a store has after it has reported a commit as failed: a row with a good MAC, that was never charged.
        try shop.sql("CREATE TABLE kept AS SELECT * FROM entry; DELETE FROM entry WHERE sequence = \(sequence)")
        try shop.forgetJournalPin()
        #expect(try shop.pays(10, nonce: 2))
        try shop.pad(300)
        try shop.sql("REPLACE INTO entry SELECT * FROM kept WHERE sequence = \(sequence)")
        #expect(failure { try shop.pays(10, nonce: 1) }?.code == .damaged)
    }

    @Test func `if the journal cannot be written, nothing is released or charged`() throws {
        let shop = try Shop(limited(10))
        try shop.sql("CREATE UNIQUE INDEX stop ON entry (sequence > 0) WHERE sequence >= \(shop.lastSequence)")
        #expect(failure { try shop.pays(10, nonce: 1) } != nil)
        try shop.sql("DROP INDEX stop")
        #expect(try shop.pays(10, nonce: 2) && !shop.pays(10, nonce: 1))
    }

    @Test func `if the journal cannot be written, nothing is granted and anything can be withdrawn`() throws {
        let shop = try Shop(limited(10))
        let wallet = shop.wallet
        try wallet.disableKey("cold")
        try shop.sql("CREATE UNIQUE INDEX stop ON entry (sequence > 0) WHERE sequence >= \(shop.lastSequence)")
        let manifest = try shop.bench.data(.manifest, "manifest")
        let errors = [
            failure { try shop.set(limited(20)) }, failure { try wallet.addClient(named: "new") },
            failure { try wallet.rotateToken(ofClient: "shop") }, failure { try wallet.enableKey("cold") },
        ]
        #expect(errors.allSatisfy { $0?.message.hasPrefix("nothing was changed") == true })
        #expect(try shop.bench.data(.manifest, "manifest") == manifest)

        #expect(failure { try wallet.revokeClient(named: "shop") }?.message.hasPrefix("the change was made") == true)
        #expect(failure { try wallet.disableKey("hot") }?.message.hasPrefix("the change was made") == true)
        #expect(try wallet.authenticate(token: shop.token) == nil && wallet.key("hot").state == .disabled)
    }

    @Test(arguments: [0, 300])
    func `the journal is not ready while a limit cannot be counted`(padding: Int) throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10))
        let charged = try shop.lastSequence
        shop.clock.pass(seconds: 60)
        try shop.pad(padding + 1)
        shop.clock.pass(seconds: 60)
        try shop.reopen().engine.check(.journal)
        try shop.sql("DELETE FROM entry WHERE sequence = \(charged)")
        #expect(failure { try shop.pays(1, in: shop.reopen()) }?.code == .damaged)
        #expect(failure { try shop.reopen().engine.check(.journal) }?.code == .damaged)
    }

    @Test func `totals and a listing from a time read a few rows of a long journal`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(7))
        try shop.pad(100, commits: 30)
        shop.clock.pass(seconds: 50)
        let since = shop.clock.wall
        #expect(try shop.pays(2))
        try shop.pad(100, commits: 30)
        shop.clock.pass(seconds: 50)

        let journal = CountingJournal(base: shop.wallet.vault.storage.journal)
        let vault = shop.wallet.vault
        let counted = Wallet(
            try Vault(
                directory: vault.records.directory,
                storage: Storage(keychain: vault.records.keychain, journal: journal) {},
                authentication: vault.records.authentication, unlocked: vault.access.current,
                passphrase: Bench.passphrase))
        shop.clock.drive(counted)
        #expect(try counted.limitUsage()[0].spent == 2)
        #expect(journal.takeCount() < 2 * 256 + 40)
        var listed = 0
        try counted.vault.journal.forEachEntry(from: since) { _ in listed += 1 }
        #expect(listed == 3001)
        // Each block of entries is chained to the entry before it, which is read once more.
        #expect(journal.takeCount() < listed + listed / SearchTerm.blockSize + 40)
    }

    @Test func `a listing from a time has what was signed under a clock that was behind`() throws {
        let shop = try Shop()
        shop.clock.pass(seconds: 10)
        let (since, before) = (shop.clock.wall, try shop.lastSequence)
        for step in [-86400, 86400] {
            shop.clock.step(seconds: step)
            try shop.reopen().signer("hot")
        }
        var listed: [Int] = []
        try shop.wallet.vault.journal.forEachEntry(from: since) { listed.append($0.head.sequence) }
        #expect(listed == [before + 1, before + 2])
    }

    @Test func `a journal that was cut short between two runs signs nothing until that is accepted`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10, in: shop.reopen()))
        try shop.sql("DELETE FROM entry WHERE sequence >= \(shop.lastSequence); DELETE FROM tag")
        let later = try shop.reopen()
        #expect(failure { try shop.pays(10, in: later) }?.code == .damaged)
        #expect(failure { try later.verifyJournal() }?.code == .damaged)
        #expect(try later.vault.verify().problems.count == 1)
        try later.vault.journal.acceptRollback(by: .operator)
        #expect(try shop.pays(10, in: shop.reopen()))
        #expect(try later.entries().count { $0.action == "journal.repin" } == 1)
    }

    @Test func `a revocation that the journal missed is written once, when the journal is back`() throws {
        let shop = try Shop(limited(10))
        try shop.sql("CREATE UNIQUE INDEX stop ON entry (sequence > 0) WHERE sequence >= \(shop.lastSequence)")
        #expect(failure { try shop.reopen().revokeClient(named: "rival") } != nil)
        try shop.sql("DROP INDEX stop")
        #expect(try shop.pays(1) && shop.pays(1, in: shop.reopen()))
        #expect(try shop.reopen().entries().suffix(3).map(\.action) == ["client.revoke", "eth.sign", "eth.sign"])
    }

    /// Submits payments while no commit can be made, runs `meanwhile`, and gives the code of each one's error.
    private func submit(_ count: Int, to shop: Shop, meanwhile: () throws -> Void = {}) async throws -> [CofferError
        .Code?]
    {
        let (results, sink) = AsyncStream.makeStream(of: CofferError.Code?.self)
        let principal = try #require(try shop.wallet.engine.authenticate(.token(shop.token), requestID: nil))
        _ = try shop.wallet.limitUsage()
        try shop.wallet.vault.storage.journal.append { _, _ in
            for _ in 0..<count {
                shop.wallet.engine.submit(EthereumRequest(try shop.transaction(1), with: "hot"), as: principal) {
                    result in
                    sink.yield(failure { try result.get() }?.code)
                }
            }
            try meanwhile()
            return JournalBatch()
        }
        return await results.prefix(count).reduce([]) { $0 + [$1] }
    }

    @Test func `one thread's requests share a commit, in which each sees what the others were charged`() async throws {
        let shop = try Shop(limited(5))
        let start = try shop.lastSequence
        #expect(try await submit(8, to: shop) == Array(repeating: nil, count: 5) + Array(repeating: .refused, count: 3))
        #expect(try Set(shop.wallet.entries().dropFirst(start).map(\.commit.id)).count <= 2)
    }

    @Test func `a thousand requests that wait for the journal are all refused once their client is revoked`()
        async throws
    {
        let shop = try Shop(limited(5000))
        let other = try shop.reopen()
        let codes = try await submit(1000, to: shop) { try other.vault.records.editManifest { $0.clients.removeAll() } }
        #expect(codes == Array(repeating: .refused, count: 1000))
        #expect(try shop.wallet.entries().count { $0.outcome == .signed } == 0)
    }
}

/// A real journal that counts the rows which are read from it.
private struct CountingJournal: JournalStore {
    let base: any JournalStore
    private let count = Lock(0)

    init(base: any JournalStore) {
        self.base = base
    }

    func takeCount() -> Int {
        count.withLock { count in
            defer { count = 0 }
            return count
        }
    }

    func rows(after sequence: Int, limit: Int) throws -> [JournalRow] {
        let rows = try base.rows(after: sequence, limit: limit)
        count.withLock { $0 += rows.count }
        return rows
    }

    func last() throws -> JournalRow? { try base.last() }
    func newestRows(tagged tags: [JournalTag]) throws -> [JournalRow?] { try base.newestRows(tagged: tags) }
    func append(_ makeBatch: (JournalRow?, any JournalReader) throws -> JournalBatch) throws {
        try base.append(makeBatch)
    }
    func holds(_ tags: [JournalTag]) throws -> [Bool] { try base.holds(tags) }
    func tags(from low: JournalTag, through high: JournalTag, descending: Bool, limit: Int) throws -> [TaggedRow] {
        try base.tags(from: low, through: high, descending: descending, limit: limit)
    }
}
