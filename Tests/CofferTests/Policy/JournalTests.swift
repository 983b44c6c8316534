import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer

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
        for count in [3, 300] {
            try shop.reopen().journal(Array(repeating: JournalDraft(JournalAction("test")), count: count))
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
        try shop.reopen().check(.journal)
        try shop.sql("DELETE FROM entry WHERE sequence = \(charged)")
        #expect(failure { try shop.pays(1, in: shop.reopen()) }?.code == .damaged)
        #expect(failure { try shop.reopen().check(.journal) }?.code == .damaged)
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

        let journal = CountingJournal(base: shop.wallet.storage.journal)
        let counted = Wallet(
            home: shop.wallet.home, storage: Storage(keychain: shop.wallet.keychain, journal: journal) {},
            authentication: shop.wallet.authentication, unlocked: shop.wallet.access.withLock { $0.unlocked },
            passphrase: Bench.passphrase)
        shop.clock.drive(counted)
        #expect(try counted.limitUsage()[0].spent == 2)
        #expect(journal.takeCount() < 2 * 256 + 40)
        var listed = 0
        try counted.forEachJournalEntry(from: since) { _ in listed += 1 }
        #expect(listed == 3001 && journal.takeCount() < listed + 40)
    }

    @Test func `a listing from a time goes by the times that the entries show, though the clock was set back`() throws {
        let shop = try Shop()
        let start = shop.clock.wall
        for step in [10, 10, -15, 10, 10] {
            shop.clock.step(seconds: step)
            try shop.pad(1)
        }
        for (since, expected) in [(15, [20, 15, 25]), (1, [10, 20, 5, 15, 25]), (25, [25]), (26, [])] {
            var times: [Int] = []
            try shop.wallet.forEachJournalEntry(from: start + 1000 * since) {
                times.append(($0.milliseconds - start) / 1000)
            }
            #expect(times == expected)
        }
    }

    @Test func `a condition under the journal's lock gives out each nonce once, across threads and wallets`()
        async throws
    {
        struct Overtaken: Error {}
        let shop = try Shop(rule(.ethereumTransfer()))
        let wallets = [shop.wallet, try shop.reopen()]
        @Sendable func send(from wallet: Wallet) throws -> UInt64 {
            while true {
                let seen = try wallet.newestJournalEntries(tagged: [[7]])[0]
                let nonce =
                    try seen?.content["intent"]?["nonce"].map { try JSONField($0).integer(UInt64.self) + 1 } ?? 0
                let stipulation = Stipulation(tags: [[7]]) { newest in
                    guard newest[0]?.head.sequence == seen?.head.sequence else { throw Overtaken() }
                }
                do {
                    _ = try Pipeline(wallet, as: Shop.caller, stipulating: stipulation)
                        .sign(shop.transaction(nonce: nonce), with: "hot")
                    return nonce
                } catch is Overtaken {}
            }
        }
        let nonces = try await withThrowingTaskGroup(of: UInt64.self) { group in
            for thread in 0..<16 { group.addTask { try await offloaded { try send(from: wallets[thread % 2]) } } }
            return try await group.reduce([]) { $0 + [$1] }
        }
        #expect(nonces.sorted() == Array(0..<16))
        #expect(try shop.wallet.entries().count { $0.outcome == .signed } == 16)
    }

    @Test func `one thread's deferred requests share a commit, in which limits and conditions see each other`()
        async throws
    {
        let shop = try Shop(limited(5))
        let seen = Lock<[Int?]>([])
        let (results, sink) = AsyncStream.makeStream(of: CofferError.Code?.self)
        let start = try shop.lastSequence
        #expect(try shop.wallet.limitUsage()[0].spent == 0)
        // While this holds the journal's lock, no commit can be made.
        try shop.wallet.storage.journal.append { _, _ in
            for _ in 0..<8 {
                let stipulation = Stipulation(tags: [[7]]) { newest in
                    seen.withLock { $0.append(newest[0]?.head.sequence) }
                }
                shop.wallet.signDeferringCommit(as: Shop.caller, stipulating: stipulation) {
                    try $0.sign(shop.transaction(1), with: "hot")
                } completion: { result in
                    sink.yield(failure { try result.get() }?.code)
                }
            }
            return JournalBatch()
        }
        let codes = await results.prefix(8).reduce([]) { $0 + [$1] }
        #expect(codes == Array(repeating: nil, count: 5) + Array(repeating: .refused, count: 3))
        #expect(seen.withLock { $0 } == [nil] + [1, 2, 3, 4, 5, 5, 5].map { start + $0 })
        #expect(try Set(shop.wallet.entries().dropFirst(start).map(\.commit.id)).count <= 2)
    }

    @Test func `a deferred request that fails records its refusal, and none of what it signed`() async throws {
        let shop = try Shop(limited(5))
        let start = try shop.lastSequence
        let code = await withCheckedContinuation { continuation in
            shop.wallet.signDeferringCommit(as: Shop.caller) { pipeline in
                try [1, 6].map { try pipeline.sign(shop.transaction($0), with: "hot") }
            } completion: { result in
                continuation.resume(returning: failure { try result.get() }?.code)
            }
        }
        #expect(code == .refused)
        #expect(try shop.wallet.entries().dropFirst(start).map(\.outcome) == [.refused])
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
