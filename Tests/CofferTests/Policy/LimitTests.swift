import CofferSystem
import CofferTestSupport
import Dispatch
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferPolicy
@testable import CofferRecords
@testable import CofferVault

struct LimitTests {
    @Test func `a limit counts amount and fee over all of the rule's clients, keys and chains`() throws {
        let shop = try Shop(limited(100, clients: ["*"], keys: ["*"]))
        #expect(try shop.pays(30, fee: 10))
        #expect(try shop.refusal(shop.transaction(40, chain: 5), key: "cold", as: .client("rival")) == nil)
        #expect(try shop.refusal(shop.transaction(20, fee: 1)).mentions("\"limit\""))
        #expect(try shop.pays(20) && !shop.pays(1) && !shop.pays(1, in: shop.reopen()))
        #expect(try shop.refusal(shop.transaction(500), as: .operator) == nil)
        #expect(try shop.wallet.limitUsage().map { [$0.limit, $0.spent, $0.remaining] } == [[100, 100, 0]])
    }

    @Test func `a token's limit counts its amount alone`() throws {
        let token = EthereumAddress.repeating(0x70)
        let shop = try Shop(rule(.ethereumToken(token, chainIDs: [1], limit: .init(100, per: .seconds(100)))))
        #expect(try shop.refusal(shop.transaction(to: token, data: tokenCall(100), fee: 500)) == nil)
        #expect(try shop.refusal(shop.transaction(to: token, data: tokenCall(1))) != nil)
    }

    @Test func `the first rule that matches a request decides it, even with no room`() throws {
        let small = try rule(
            .ethereumTransfer(chainIDs: [1], maxAmount: .wei(6), limit: .init(.wei(10), per: .seconds(100))), named: "a"
        )
        let shop = try Shop(small, limited(20, named: "b"))
        #expect(try [6, 6, 4, 14, 1].map { try shop.pays($0) } == [true, false, true, true, false])
        #expect(try shop.spent() == [10, 14])
    }

    @Test func `each charge leaves the window at its own time`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(6))
        shop.clock.pass(seconds: 40)
        #expect(try shop.pays(4))
        shop.clock.pass(seconds: 59, milliseconds: 999)
        #expect(try !shop.pays(1))
        shop.clock.pass(milliseconds: 1)
        #expect(try !shop.pays(7) && shop.pays(6) && !shop.pays(1))
        shop.clock.pass(seconds: 40)
        #expect(try shop.spent() == [6])
    }

    @Test func `a full limit refuses before the key is unwrapped`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10))
        var record = try #require(shop.wallet.vault.records.read(KeyRecord.self, "hot@1").value)
        record.envelopes = []
        try shop.wallet.vault.records.edit { _, edit in edit.changes = [try shop.wallet.vault.records.put(record)] }
        #expect(try !shop.pays(1) && !shop.pays(1, in: shop.reopen()))
        #expect(failure { try shop.pays(0) }?.code == .damaged)
    }

    @Test func `a batch that passes the limit only in sum is refused whole`() throws {
        let shop = try Shop(limited(10))
        let batch = try [4, 4, 3].map { try shop.transaction($0) }
        let reason = try reasonForRefusing { try shop.wallet.sign(batch, with: "hot", as: Shop.caller) }
        #expect(reason.mentions("transaction 2"))
        #expect(try shop.spent() == [0])

        // This process has not seen the other's spending, so only the count under the journal's lock can refuse.
        #expect(try shop.pays(3, in: shop.reopen()))
        #expect(try reasonForRefusing { try shop.wallet.sign(Array(batch[..<2]), with: "hot", as: Shop.caller) } != nil)
        #expect(try shop.wallet.entries().last?.outcome == .refused)
        #expect(try shop.pays(7) && shop.spent() == [10])
    }

    @Test func `a limit holds exactly under 64 threads and two open wallets`() async throws {
        let shop = try Shop(limited(300))
        let wallets = [shop.wallet, try shop.reopen()]
        let hashes = try await withThrowingTaskGroup(of: [String].self) { group in
            for thread in 0..<64 {
                group.addTask {
                    try await offloaded {
                        try (0..<6).compactMap { _ in
                            var hash: String?
                            _ = try reasonForRefusing {
                                hash = try wallets[thread % 2].sign(shop.transaction(1), with: "hot", as: Shop.caller)
                                    .hash.bytes.prefixedHex
                            }
                            return hash
                        }
                    }
                }
            }
            return try await group.reduce([], +)
        }
        let entries = try shop.wallet.entries()
        #expect(hashes.count == 300)
        #expect(entries.filter { $0.outcome == .signed }.compactMap(\.hash).sorted() == hashes.sorted())
        #expect(entries.count { $0.outcome == .refused } == 84)
        #expect(try shop.spent() == [300])
    }

    @Test func `a clock set back reopens nothing early, in a running process or a new one`() throws {
        let shop = try Shop(limited(10))
        shop.clock.step(seconds: -1000)
        let started = try shop.reopen()
        #expect(try shop.pays(5) && shop.pays(5, in: started))
        shop.clock.step(seconds: 1000)
        #expect(try !shop.pays(1) && !shop.pays(1, in: started) && shop.spent() == [10])
        shop.clock.step(seconds: -5000)
        shop.clock.pass(seconds: 99)
        #expect(try !shop.pays(1) && shop.spent() == [10])
        shop.clock.pass(seconds: 1)
        #expect(try shop.pays(10))
    }

    @Test func `after a clock was set forward and back, windows still take their true length`() throws {
        let shop = try Shop(limited(10))
        shop.clock.step(seconds: 1_000_000)
        #expect(try shop.pays(10))
        shop.clock.step(seconds: -1_000_000)
        let started = try shop.reopen()
        #expect(try !shop.pays(1, in: started))
        shop.clock.pass(seconds: 100)
        #expect(try shop.pays(10, in: started))
    }

    @Test(arguments: [25 * 3600, 365 * 86400])
    func `one command under a clock that is ahead reopens no limit and ends no grace`(seconds: Int) throws {
        let shop = try Shop(limited(10))
        _ = try shop.wallet.rotateToken(ofClient: "shop", grace: .seconds(60))
        #expect(try shop.pays(10))
        shop.clock.step(seconds: seconds)
        let command = try shop.reopen()
        try command.signer("cold")
        #expect(try !shop.pays(1, in: command))
        shop.clock.step(seconds: -seconds)
        #expect(try !shop.pays(1) && shop.wallet.authenticate(token: shop.token) == "shop")
        shop.clock.pass(seconds: 100)
        #expect(try shop.pays(10) && shop.wallet.authenticate(token: shop.token) == nil)
    }

    @Test func `time that passes while the machine is off counts, and setting the clock right reopens nothing`() throws
    {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(10))
        shop.clock.step(seconds: 1_000_000)
        shop.clock.reboot()
        #expect(try shop.pays(10, in: shop.reopen()))
        shop.clock.step(seconds: -900_000)
        try shop.wallet.vault.journal.setClockRight(by: .operator)
        #expect(try !shop.pays(1))
        let time = try shop.wallet.vault.journal.time()
        #expect(time.clock - time.skew == shop.clock.wall)
        shop.clock.step(seconds: 100)
        shop.clock.reboot()
        #expect(try shop.pays(10, in: shop.reopen()))
    }

    @Test func `a restored wallet counts what was spent before its backup, until that leaves the window`() throws {
        let shop = try Shop(limited(10))
        #expect(try shop.pays(7))
        try shop.wallet.backUp(to: shop.bench.temporary["backup"])
        let restored = try Vault.restore(
            shop.bench.temporary["backup"], recoveryKey: shop.bench.recoveryKey(),
            folder: shop.bench.temporary["restored"],
            passphrase: Bench.passphrase, options: WalletOptions(kdfCost: .low)
        ).wallet
        _ = try restored.addClient(named: "shop")
        #expect(try !shop.pays(4, in: restored) && shop.pays(3, in: restored))
        shop.clock.drive(restored)
        #expect(try shop.pays(10, in: restored))
    }

    @Test func `a policy set anew resets nothing, though the rule be renamed, removed or newly limited`() throws {
        let shop = try Shop(rule(.ethereumTransfer()))
        #expect(try shop.pays(6))
        try shop.set(limited(10))
        #expect(try !shop.pays(5) && shop.pays(1))
        try shop.set(limited(10, named: "second"))
        #expect(try !shop.pays(4) && shop.pays(1))
        try shop.set()
        try shop.set(limited(10, named: "third"))
        #expect(try shop.wallet.limitUsage().map(\.inherited) == [["r", "second"]])
        try shop.set(limited(10))
        #expect(try !shop.pays(3) && shop.pays(2))
        try shop.set(limited(4))
        #expect(try shop.wallet.limitUsage().map { [$0.spent, $0.remaining] } == [[10, 0]])
    }

    @Test func `a rule takes over nothing from one that stays, stood beside it, or is of another kind`() throws {
        let (first, second) = try (limited(10, named: "a"), limited(10, named: "b", keys: ["cold"]))
        let shop = try Shop(first, second)
        #expect(try shop.pays(6))
        try shop.set(first, second, limited(10, named: "c", keys: ["new"]))
        #expect(try shop.spent() == [6, 0, 0])
        try shop.set(second, rule(.ethereumCall(chainIDs: [1], limit: .init(.wei(10), per: .seconds(100))), named: "d"))
        #expect(try shop.spent() == [0, 0])
    }

    @Test func `a rule that stays as it was counts the spending of one that gave way to it`() throws {
        let (first, wide) = try (limited(10, named: "first"), limited(10, named: "wide", keys: ["*"]))
        let shop = try Shop(first, wide)
        #expect(try shop.pays(6))
        try shop.set(wide)
        #expect(try !shop.pays(5) && shop.pays(4))
    }

    @Test func `a rule of format 1 counts what later rules spent when its own limit was full`() throws {
        let rules = try [limited(1, named: "hour"), limited(10, named: "day"), limited(10, named: "x", keys: ["cold"])]
        let stored = try StoredPolicy(
            JSONField(["document": ["rules": .array(rules.map(\.json))], "since": [1, 1, 1]]))
        let merged = try stored.replaced(by: Policy(rules: [rules[0], rules[2]]), in: 5, at: 0)
        #expect(merged.storedRules.map { $0.accounts.map(\.rule) } == [["hour", "day"], ["x"]])
    }

    @Test(arguments: [nil, Policy.Partition.key])
    func `a refusal says to the second when there will be room`(partition: Policy.Partition?) throws {
        let shop = try Shop(
            rule(.ethereumTransfer(chainIDs: [1], limit: .init(.wei(10), per: .seconds(100), by: partition))))
        for wei in [3, 3, 3] as [UInt256] {
            #expect(try shop.pays(wei))
            try shop.pad(200)
            shop.clock.pass(seconds: 10)
        }
        let refusals = try [4, 5, 10, 11].map { wei in
            try #require(failure { try shop.wallet.sign(shop.transaction(wei), with: "hot", as: Shop.caller) }?.refusal)
        }
        #expect(refusals.map(\.retryAfter) == [.seconds(70), .seconds(80), .seconds(90), nil])
        #expect(refusals.allSatisfy { $0.reason == .limit && $0.rule == "r" && $0.remaining == 1 })
    }

    @Test func `totals past 256 bits neither wrap round nor stick`() throws {
        let shop = try Shop(rule(.ethereumTransfer()))
        #expect(try shop.pays(.max) && shop.pays(.max, fee: 1) && shop.pays(2))
        try shop.set(limited(10))
        #expect(try !shop.pays(1))
        try shop.pad(300)
        shop.clock.pass(seconds: 100)
        #expect(try shop.pays(10) && !shop.pays(1) && shop.spent() == [10])
    }

    @Test func `seeded requests, restarts and waits agree with a plain list of charges`() throws {
        let shop = try Shop(limited(60))
        var (random, wallets) = (SeededRandom(seed: 12), [shop.wallet, try shop.reopen()])
        var charges: [(time: Int, wei: Int)] = []
        for _ in 0..<250 {
            shop.clock.pass(seconds: random.int(0...1) * random.int(0...20))
            if random.int(0...9) == 0 { try shop.pad(random.int(1...200)) }
            if random.int(0...29) == 0 { wallets[1] = try shop.reopen() }
            let wei = random.int(1...9)
            let fits = charges.filter { $0.time > shop.clock.wall - 100_000 }.map(\.wei).reduce(wei, +) <= 60
            #expect(try shop.pays(UInt256(UInt64(wei)), in: wallets[random.int(0...1)]) == fits)
            if fits { charges.append((shop.clock.wall, wei)) }
        }
        #expect((100..<240).contains(charges.count))
        try shop.wallet.verifyJournal()
    }
}
