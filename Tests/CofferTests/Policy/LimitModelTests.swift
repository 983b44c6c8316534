import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferPolicy

/// Random policies and requests, held against a plain list of what was signed. `COFFER_TEST_SEEDS=N` tries N histories.
struct LimitModelTests {
    private static let usualSeeds: UInt64 = 8
    private static let seeds = 1...max(usualSeeds, environmentValue("COFFER_TEST_SEEDS").flatMap { UInt64($0) } ?? 0)

    private struct Payment {
        let client: String
        let key: String
        let to: UInt8
        let subject: String
        let wei: Int
        let fee: Int
        let nonce: UInt64
        let time: Int
    }

    private struct Limit {
        enum Measure: CaseIterable { case amount, fee, count }

        let measure: Measure
        let cap: Int
        let seconds: Int
        let by: String?

        init(_ random: inout SeededRandom, among measures: [Measure] = Measure.allCases) {
            measure = measures[random.int(0...measures.count - 1)]
            cap = measure == .amount ? random.int(15...70) : random.int(3...14)
            seconds = [20, 60, 200][random.int(0...2)]
            by = [nil, nil, "key", "client", "to", "subject"][random.int(0...5)]
        }

        var json: JSON {
            var json: JSON = [measure == .count ? "count" : "amount": .integer(cap), "per": .string("\(seconds)s")]
            json["by"] = by.map(JSON.string)
            return json
        }

        /// Whether `new` fits beside the payments of its window. Of those at one nonce, only the dearest can be mined.
        func admits(_ new: Payment, after earlier: [Payment]) -> Bool {
            let counted = (earlier + [new]).filter {
                $0.time > new.time - 1000 * seconds && window(of: $0) == window(of: new)
            }
            return Dictionary(grouping: counted) { "\($0.key) \($0.nonce)" }.values.reduce(0) {
                $0 + ($1.map(cost).max() ?? 0)
            } <= cap
        }

        func cost(of payment: Payment) -> Int {
            switch measure {
            case .amount: payment.wei + (by == "to" ? 0 : payment.fee)
            case .fee: payment.fee
            case .count: 1
            }
        }

        private func window(of payment: Payment) -> String? {
            by.flatMap {
                ["key": payment.key, "client": payment.client, "to": "\(payment.to)", "subject": payment.subject][$0]
            }
        }
    }

    private struct Rule {
        let name: String
        let clients: [String]
        let keys: [String]
        let limits: [Limit]

        func matches(_ payment: Payment) -> Bool { clients.contains(payment.client) && keys.contains(payment.key) }

        var json: JSON {
            let (fees, others) = (limits.filter { $0.measure == .fee }, limits.filter { $0.measure != .fee })
            return .members([
                "name": .string(name), "clients": .strings(clients), "keys": .strings(keys),
                "allow": "ethereum.transfer",
                "chainIds": [1], "to": "any", "limit": others.isEmpty ? nil : .array(others.map(\.json)),
                "feeLimit": fees.isEmpty ? "none" : .array(fees.map(\.json)),
            ])
        }
    }

    private struct World {
        let shop: Shop
        var random: SeededRandom
        var wallets: [Wallet]
        var rules: [Rule] = []
        var shared: Limit?
        var signed: [Payment] = []
        var refusals = 0

        init(seed: UInt64) throws {
            (shop, random) = (try Shop(), SeededRandom(seed: seed))
            wallets = [shop.wallet, try shop.reopen()]
        }

        /// Whether the history tested anything. A rare one has limits that never bind, or that let nothing through.
        var hasMetLimits: Bool { signed.count > 5 && refusals > 0 }

        mutating func limits() -> [Limit] { (0...random.int(0...2)).map { _ in Limit(&random) } }

        /// Sets up to three rules that may overlap. With `same`, all have those limits.
        mutating func setRules(with same: [Limit]? = nil) throws {
            func some(_ names: [String]) -> [String] { [[names[0]], [names[1]], names][random.int(0...2)] }
            // Some rules stay as they were, but perhaps not in their places.
            var drawn = rules.filter { _ in random.int(0...1) == 0 }
            for name in ["a", "b", "c", "d"].shuffled(using: &random).prefix(3)
            where !drawn.contains(where: { $0.name == name }) {
                let (clients, keys) = (some(["shop", "rival"]), some(["hot", "cold"]))
                drawn.append(Rule(name: name, clients: clients, keys: keys, limits: same ?? limits()))
            }
            rules = drawn.shuffled(using: &random).reduce(into: []) { kept, rule in
                let isCovered = kept.contains {
                    Set($0.keys).isSuperset(of: rule.keys) && Set($0.clients).isSuperset(of: rule.clients)
                }
                if !isCovered { kept.append(rule) }
            }
            var all = shared?.json
            all?["name"] = "all"
            all?["rules"] = ["*"]
            let policy = JSON.members(["limits": all.map { [$0] }, "rules": .array(rules.map(\.json))])
            try shop.wallet.setPolicy(Policy(parsing: policy.bytes))
        }

        /// Asks for one payment. `fits` is whether every window that it adds to would stay within its limit.
        mutating func step(replacing: Bool) throws -> (isSigned: Bool, fits: Bool) {
            shop.clock.pass(seconds: random.int(0...1) * random.int(0...12))
            if random.int(0...19) == 0 { try shop.pad(random.int(1...300)) }
            if random.int(0...39) == 0 { wallets[1] = try shop.reopen() }
            let nonce = replacing && random.int(0...2) == 0 ? max(0, signed.count - random.int(1...8)) : signed.count
            let payment = Payment(
                client: ["shop", "rival"][random.int(0...1)], key: ["hot", "cold"][random.int(0...1)],
                to: UInt8(random.int(1...3)),
                subject: "s\(random.int(1...3))", wei: random.int(1...9), fee: random.int(1...3), nonce: UInt64(nonce),
                time: shop.clock.wall)
            let transaction = try shop.transaction(
                UInt256(UInt64(payment.wei)), to: .repeating(payment.to), fee: UInt256(UInt64(payment.fee)),
                nonce: payment.nonce)
            let caller = try Principal.client(payment.client).on(behalfOf: payment.subject)
            let wallet = wallets[random.int(0...1)]
            func refusal() throws -> String? { try shop.refusal(transaction, key: payment.key, as: caller, in: wallet) }
            guard let rule = rules.first(where: { $0.matches(payment) }) else {
                // To a client, a key that none of its rules names does not exist.
                try #require(failure { try refusal() }?.code == .notFound)
                return (false, false)
            }
            let isSigned = try refusal() == nil
            defer { if isSigned { signed.append(payment) } else { refusals += 1 } }

            let own = signed.filter { earlier in rules.first { $0.matches(earlier) }?.name == rule.name }
            let all = signed.filter { earlier in rules.contains { $0.matches(earlier) } }
            return (
                isSigned,
                rule.limits.allSatisfy { $0.admits(payment, after: own) }
                    && shared?.admits(payment, after: all) != false
            )
        }
    }

    @Test(arguments: seeds)
    func `a request is signed exactly when all of its windows have room`(seed: UInt64) throws {
        var world = try World(seed: seed)
        world.shared = seed.isMultiple(of: 2) ? Limit(&world.random, among: [.amount, .count]) : nil
        try world.setRules()
        for step in 0..<120 {
            let (isSigned, fits) = try world.step(replacing: false)
            try #require(isSigned == fits, "step \(step)")
        }
        #expect(world.hasMetLimits || seed > Self.usualSeeds)
        try world.shop.wallet.verifyJournal()
    }

    @Test(arguments: seeds)
    func `no window passes its limit, however rules are split, merged and reordered`(seed: UInt64) throws {
        var world = try World(seed: seed)
        world.shared = seed.isMultiple(of: 2) ? Limit(&world.random, among: [.amount, .count]) : nil
        let limits = world.limits()
        for step in 0..<150 {
            if step.isMultiple(of: 10) { try world.setRules(with: limits) }
            let (isSigned, fits) = try world.step(replacing: false)
            try #require(fits || !isSigned, "step \(step)")
        }
        #expect(world.hasMetLimits || seed > Self.usualSeeds)
        try world.shop.wallet.verifyJournal()
    }

    /// A replacement that costs no more than what it replaces is free, and could be mined in its place at any time. So what
    /// must hold is that the nonces first used within a window stay within the limit.
    @Test(arguments: seeds)
    func `no window passes its limit, whichever replacements are mined`(seed: UInt64) throws {
        var world = try World(seed: seed)
        try world.setRules()
        for step in 0..<120 {
            guard try world.step(replacing: true).isSigned, let new = world.signed.last else { continue }
            let rule = try #require(world.rules.first { $0.matches(new) })
            let own = world.signed.filter { payment in world.rules.first { $0.matches(payment) }?.name == rule.name }
            for limit in rule.limits {
                let old = Set(own.filter { $0.time <= new.time - 1000 * limit.seconds }.map { "\($0.key) \($0.nonce)" })
                guard !old.contains("\(new.key) \(new.nonce)") else { continue }
                try #require(
                    limit.admits(new, after: own.filter { !old.contains("\($0.key) \($0.nonce)") }), "step \(step)")
            }
        }
        #expect(world.hasMetLimits || seed > Self.usualSeeds)
    }
}
