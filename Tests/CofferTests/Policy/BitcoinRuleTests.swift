import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

/// A shop whose key `seed` holds coins of 100,000,000 satoshis, each known by a number.
private struct Till {
    let shop: Shop

    /// BIP-84's example, and the public keys that it gives for the first receiving and change addresses.
    private static let words = String(repeating: "abandon ", count: 11) + "about"
    private static let keys = [
        "0330d54fd0dd420a6e5f8d3624f5f3482cae350f79d5f0753bf5beef9c2d91af3c",
        "03025324888e429ab8e3dbaf1f7802648b9cd01e9b418485c5fa4c1b9b5700e1a6",
    ].map(hex)
    static let stranger = hex("0014") + [UInt8](repeating: 0x66, count: 20)

    init(_ permission: Policy.Permission) throws {
        shop = try Shop(rule(permission, keys: ["seed"]))
        try shop.wallet.importKey(named: "seed", from: secret(Self.words))
    }

    init(limit: UInt64) throws {
        try self.init(.bitcoinSpend(network: nil, limit: .init(BitcoinAmount(satoshis: limit), per: .seconds(100))))
    }

    /// A spend whose rest goes to the first change address, with the derivation that proves it unless told otherwise.
    func psbt(
        _ amounts: UInt64..., coins: [UInt32] = [0], to script: [UInt8] = stranger, fee: UInt64 = 0,
        provesChange: Bool = true, provesAmounts: Bool = true, sighash: UInt32? = nil
    ) throws -> PSBT {
        func number(_ value: some FixedWidthInteger) -> [UInt8] {
            withUnsafeBytes(of: value.littleEndian) { Array($0) }
        }
        func sized(_ bytes: [UInt8]) -> [UInt8] {
            (bytes.count < 253 ? [UInt8(bytes.count)] : [253] + number(UInt16(bytes.count))) + bytes
        }
        func output(_ amount: UInt64, _ script: [UInt8]) -> [UInt8] { number(amount) + sized(script) }
        func transaction(_ inputs: [[UInt8]], _ outputs: [[UInt8]]) -> [UInt8] {
            let inputs = [UInt8(inputs.count)] + inputs.flatMap { $0 + hex("00fdffffff") }
            return hex("02000000") + inputs + [UInt8(outputs.count)] + outputs.joined() + hex("00000000")
        }
        func field(_ key: [UInt8], _ value: [UInt8]) -> [UInt8] { sized(key) + sized(value) }
        func derivation(_ type: UInt8, branch: UInt32) -> [UInt8] {
            field(
                [type] + Self.keys[Int(branch)],
                hex("73c5da0a540000800000008000000080") + number(branch) + [0, 0, 0, 0])
        }
        let ours = Self.keys.map { hex("0014") + hash160($0) }
        let coin = output(100_000_000, ours[0])
        let parents = coins.map { transaction([[UInt8](repeating: 1, count: 32) + number($0)], [coin]) }
        let rest = UInt64(coins.count) * 100_000_000 - amounts.reduce(fee, +)
        let unsigned = transaction(
            parents.map { SHA256.hashTwice($0).bytes + [0, 0, 0, 0] },
            amounts.map { output($0, script) } + [output(rest, ours[1])])
        var bytes = hex("70736274ff") + field([0], unsigned) + [0]
        for parent in parents {
            bytes += provesAmounts ? field([0], parent) : field([1], coin)
            bytes += sighash.map { field([3], number($0)) } ?? []
            bytes += derivation(6, branch: 0) + [0]
        }
        bytes += amounts.map { _ in 0 }
        return try PSBT(bytes: bytes + (provesChange ? derivation(2, branch: 1) : []) + [0])
    }

    /// The client asks with every guard lifted.
    func refusal(_ psbt: PSBT, network: BitcoinNetwork = .mainnet, in other: Wallet? = nil) throws -> String? {
        let options = BitcoinSigningOptions(
            network: network, maxFee: nil, maxFeeRate: nil, trustsWitnessUTXO: true, allowedSighashes: [.noOutputs])
        return try reasonForRefusing {
            try (other ?? shop.wallet).sign(psbt, with: "seed", options: options, as: Shop.caller)
        }
    }

    /// Signs a spend of each set of coins in turn, and returns what has been counted after each.
    func spent(_ amount: UInt64 = 10, after sets: [UInt32]...) throws -> [UInt256] {
        try sets.map { coins in
            #expect(try refusal(psbt(amount, coins: coins)) == nil)
            return try shop.wallet.limitUsage()[0].spent
        }
    }
}

extension Till {
    func hasAccount(_ path: String) throws -> Bool {
        let account = try AccountRecord.account(of: shop.wallet.key("seed"), at: DerivationPath(parsing: path))
        return try shop.wallet.vault.records.read(AccountRecord.self, account).value != nil
    }
}

struct BitcoinRuleTests {
    @Test func `a client's PSBT records its account only once it is allowed`() throws {
        let till = try Till(.bitcoinSpend(network: nil, maxAmount: BitcoinAmount(satoshis: 1000)))
        #expect(try till.refusal(till.psbt(1001)) != nil)
        #expect(try !till.hasAccount("m/84h/0h/0h"))
        #expect(try till.refusal(till.psbt(1000)) == nil)
        #expect(try till.hasAccount("m/84h/0h/0h"))
    }

    @Test func `a client's other requests record no account unless they are allowed`() throws {
        let till = try Till(.bitcoinSpend(network: nil))
        let (wallet, branch) = (till.shop.wallet, BitcoinBranch.key("seed", account: 7))
        #expect(try reasonForRefusing { try wallet.sign(BitcoinMessage(""), on: branch, as: Shop.caller) } != nil)
        #expect(try reasonForRefusing { try wallet.bitcoinAddress(on: branch, as: Shop.caller) } != nil)
        #expect(try !till.hasAccount("m/84h/0h/7h"))
        try till.shop.set(rule(.deriveAddresses, keys: ["seed"]))
        #expect(try reasonForRefusing { try wallet.bitcoinAddress(on: branch, as: Shop.caller) } == nil)
        #expect(try till.hasAccount("m/84h/0h/7h"))
    }

    @Test func `proven change is no payment, and any other output is`() throws {
        let payee = try #require(BitcoinAddress(script: Till.stranger, network: .mainnet))
        let till = try Till(
            .bitcoinSpend(network: nil, to: [.address(payee)], maxAmount: BitcoinAmount(satoshis: 1000)))
        #expect(try till.refusal(till.psbt(600, 400, fee: 200)) == nil)
        #expect(try till.refusal(till.psbt(600, 401)).mentions("maxAmount"))
        #expect(try till.refusal(till.psbt(600, provesChange: false)).mentions("output 1"))
        #expect(try till.refusal(till.psbt(0, to: [0x6A])).mentions("output 0"))
    }

    @Test func `mainnet coins do not go to a recipient key's testnet account`() throws {
        let till = try Till(.bitcoinSpend(network: nil, to: [.key("vault")]))
        let wallet = till.shop.wallet
        try wallet.makeKey(named: "vault", kind: .hd)
        let mainnet = try wallet.bitcoinAddress(on: .key("vault"))
        let testnet = try wallet.bitcoinAddress(on: .key("vault"), network: .testnet)
        #expect(try till.refusal(till.psbt(600, to: testnet.script)).mentions("output 0"))
        #expect(try till.refusal(till.psbt(600, to: testnet.script), network: .testnet) != nil)
        #expect(try till.refusal(till.psbt(600, to: mainnet.script)) == nil)
    }

    @Test func `a key among the recipients means its recorded addresses`() throws {
        let till = try Till(.bitcoinSpend(network: nil, to: [.key("cold")]))
        let (cold, hot) = try (
            till.shop.wallet.bitcoinAddress(on: .key("cold")), till.shop.wallet.bitcoinAddress(on: .key("hot"))
        )
        #expect(try till.refusal(till.psbt(600, to: cold.script)) == nil)
        #expect(try till.refusal(till.psbt(600, to: hot.script)) != nil)
        #expect(try till.refusal(till.psbt(600, to: Array(repeating: 0x51, count: 9000))) != nil)
    }

    @Test func `the network is judged by the inputs' paths, whatever the request calls it`() throws {
        let till = try Till(.bitcoinSpend(network: .signet))
        #expect(try till.refusal(till.psbt(600)).mentions("not one of its network"))
        try till.shop.set(rule(.bitcoinSpend(network: .mainnet), keys: ["seed"]))
        #expect(try till.refusal(till.psbt(600), network: .signet).mentions("mainnet's"))
        #expect(try till.refusal(till.psbt(600)) == nil)
    }

    @Test func `only the operator can have coins burnt, and only by saying so`() throws {
        let till = try Till(.bitcoinSpend(network: nil))
        let burn = try till.psbt(600, to: [0x6A])
        func refusal(_ options: BitcoinSigningOptions, as caller: Principal) throws -> String? {
            try reasonForRefusing { try till.shop.wallet.sign(burn, with: "seed", options: options, as: caller) }
        }
        #expect(try refusal(BitcoinSigningOptions(), as: .operator).mentions("lost"))
        #expect(try refusal(BitcoinSigningOptions(allowsBurn: true), as: Shop.caller).mentions("lost"))
        #expect(try refusal(BitcoinSigningOptions(allowsBurn: true), as: .operator) == nil)
    }

    @Test func `the default guards bind a client whatever it passes, but for a rule's own fee cap`() throws {
        let till = try Till(.bitcoinSpend(network: nil))
        #expect(try till.refusal(till.psbt(1, fee: 10_000_001)).mentions("0.1 btc"))
        #expect(try till.refusal(till.psbt(1, fee: 200_000)).mentions("fee rate"))
        #expect(try till.refusal(till.psbt(1, sighash: 2)).mentions("sighash"))
        #expect(try till.refusal(till.psbt(1, coins: [0, 1], provesAmounts: false)).mentions("not proven"))
        #expect(
            try reasonForRefusing { try till.shop.wallet.sign(BitcoinMessage(""), on: .key("seed"), as: Shop.caller) }
                != nil)

        try till.shop.set(
            rule(.bitcoinSpend(network: nil, maxFee: BitcoinAmount(satoshis: 20_000_000)), keys: ["seed"]))
        let dear = try till.psbt(1, fee: 20_000_000)
        #expect(try till.refusal(dear) == nil)
        let underOwnGuards = try reasonForRefusing { try till.shop.wallet.sign(dear, with: "seed", as: Shop.caller) }
        #expect(underOwnGuards.mentions("over the cap"))
        #expect(try till.refusal(till.psbt(1, fee: 20_000_001)).mentions("maxFee"))
    }

    @Test func `a limit counts payments and fee, and a fee bump only for what it adds`() throws {
        let till = try Till(limit: 1000)
        #expect(try till.refusal(till.psbt(700, fee: 200)) == nil)
        #expect(try till.refusal(till.psbt(700, coins: [0, 1], fee: 300)) == nil)
        #expect(try till.refusal(till.psbt(700, fee: 301)).mentions("limit"))
        #expect(try till.refusal(till.psbt(1, coins: [1])).mentions("limit"))
    }

    @Test func `spends count once only while one coin is in all of them`() throws {
        let till = try Till(limit: 1000)
        #expect(try till.spent(after: [0, 1], [1, 2], [2, 3], [1, 4]) == [10, 10, 20, 20])
    }

    @Test func `an older spend cannot be used to fork its group, even by a process that starts later`() throws {
        let till = try Till(limit: 10)
        #expect(try till.spent(after: [0, 1, 2], [0, 1], [0]) == [10, 10, 10])
        #expect(try till.refusal(till.psbt(10, coins: [1])) != nil)
        try till.shop.pad(300)
        let other = try till.shop.reopen()
        #expect(try till.refusal(till.psbt(10, coins: [1, 2]), in: other) != nil)
        #expect(try till.refusal(till.psbt(10, coins: [0, 2]), in: other) == nil)
    }

    @Test func `a narrowing that is too old to be remembered still rules out the members before it`() {
        func member(at sequence: Int, sharing shared: [JournalTag]) -> ReplacementSet {
            ReplacementSet(id: 1, sequence: sequence, shared: shared, isNarrowed: false, subject: nil, peaks: [])
        }
        var narrowings = ShrunkSets()
        narrowings.add(group: 1, at: 2)
        for sequence in 3...1000 {
            narrowings.add(group: sequence, at: sequence)
            #expect(!narrowings.isCurrent(member(at: 1, sharing: [[0], [1]])))
        }
        #expect(narrowings.isCurrent(member(at: 2, sharing: [[0]])))
    }
}
