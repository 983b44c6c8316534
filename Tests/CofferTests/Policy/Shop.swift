import CofferSystem
import CofferTestSupport

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferPolicy
@testable import CofferRecords
@testable import CofferVault

/// Clocks that move only when a test moves them.
final class TestClock: Sendable {
    private let state = Lock(SystemClocks(wall: WallClock.milliseconds + 3_600_000, uptime: 0, boot: "test"))

    func drive(_ wallet: Wallet) { wallet.vault.journal.clock.follow { self.state.withLock { $0 } } }

    func pass(seconds: Int = 0, milliseconds: Int = 0) {
        let total = 1000 * seconds + milliseconds
        state.withLock { ($0.wall, $0.uptime) = ($0.wall + total, $0.uptime + total) }
    }

    /// Sets the wall clock alone.
    func step(seconds: Int) { state.withLock { $0.wall += 1000 * seconds } }

    /// Restarts the machine, after which only the wall clock tells how much time has passed.
    func reboot() { state.withLock { $0 = SystemClocks(wall: $0.wall, uptime: 0, boot: $0.boot + "+") } }

    var wall: Int { state.withLock { $0.wall } }
}

/// A wallet with the keys `hot` and `cold`, and the clients `shop` and `rival`.
final class Shop: Sendable {
    let bench: Bench
    let clock = TestClock()
    let token: String
    private let nonces = Lock<UInt64>(1000)

    static let caller = Principal.client("shop")

    init(_ rules: Policy.Rule...) throws {
        bench = try Bench(keys: ["hot", "cold"])
        clock.drive(bench.wallet)
        token = try bench.wallet.addClient(named: "shop")
        _ = try bench.wallet.addClient(named: "rival")
        try bench.wallet.setPolicy(Policy(leavingOpen: rules))
    }

    var wallet: Wallet { bench.wallet }

    func set(_ rules: Policy.Rule...) throws { try wallet.setPolicy(Policy(leavingOpen: rules)) }

    /// The wallet as another process has it, on the same clocks.
    func reopen() throws -> Wallet {
        let wallet = try bench.reopen()
        clock.drive(wallet)
        return wallet
    }

    /// A transaction whose greatest fee is exactly `fee`, by default at a nonce of its own.
    func transaction(
        _ wei: UInt256 = 0, to: EthereumAddress? = .repeating(0x35), data: [UInt8] = [], fee: UInt256 = 0,
        chain: UInt256 = 1, nonce: UInt64? = nil
    ) throws -> EthereumTransaction {
        let fresh = nonces.withLock { next in
            next += 1
            return next
        }
        return try EthereumTransaction(
            chainID: chain, nonce: nonce ?? fresh, to: to, value: .wei(wei), data: data, gas: 1,
            kind: .dynamicFee(maxFee: .wei(fee), maxTip: .zero))
    }

    /// Why the client is refused, or nil if it gets a signature. Any other error is thrown.
    func refusal(
        _ request: some EthereumSignable, key: String = "hot", as caller: Principal = Shop.caller,
        in other: Wallet? = nil
    ) throws -> String? {
        try reasonForRefusing {
            try (other ?? wallet).engine.perform(
                EthereumRequest(request, with: .key(key), guards: EthereumGuards(maxFee: nil, allowsUnprotected: true)),
                as: caller)
        }
    }

    func pays(_ wei: UInt256, fee: UInt256 = 0, nonce: UInt64? = nil, in other: Wallet? = nil) throws -> Bool {
        try refusal(transaction(wei, fee: fee, nonce: nonce), in: other) == nil
    }

    /// What each limit has counted, as a process that has just started sees it.
    func spent() throws -> [UInt256] { try reopen().limitUsage().map(\.spent) }

    /// Adds entries that spend nothing, `count` to a commit.
    func pad(_ count: Int, commits: Int = 1) throws {
        for _ in 0..<commits {
            try wallet.vault.journal.append(
                Array(repeating: JournalDraft(JournalAction("test"), by: .operator), count: count))
        }
    }

    /// Changes the journal as someone without the authentication key could.
    func sql(_ statements: String) throws {
        try shell("sqlite3 -cmd '.timeout 60000' '\(bench.folder)/journal.sqlite' \"\(statements)\"")
    }

    /// Makes this machine forget the last entry that it saw, as another machine would never have seen it.
    func forgetJournalPin() throws { try shell(": > '\(bench.folder)/journal.pin'") }

    var lastSequence: Int { get throws { try wallet.journalHead().sequence } }
}

func reasonForRefusing<Value>(_ request: () throws -> Value) throws -> String? {
    do {
        _ = try request()
        return nil
    } catch let error as CofferError where error.code == .refused {
        return error.message
    }
}

func rule(
    _ permission: Policy.Permission, named name: String = "r", clients: [String] = ["shop"], keys: [String] = ["hot"]
)
    throws -> Policy.Rule
{
    try Policy.Rule(name: name, clients: clients, keys: keys, allow: permission)
}

/// A rule for transfers of at most `wei` in 100 seconds, on the chains 1 and 5.
func limited(_ wei: UInt256, named name: String = "r", clients: [String] = ["shop"], keys: [String] = ["hot"]) throws
    -> Policy.Rule
{
    try rule(
        .ethereumTransfer(chainIDs: [1, 5], limit: .init(.wei(wei), per: .seconds(100))), named: name, clients: clients,
        keys: keys)
}

extension Policy {
    /// A policy in which each rule says `"any"` or `"none"` for the fields that it must have and lacks.
    init(leavingOpen rules: [Rule]) throws {
        let written: JSON = ["rules": .array(rules.map(\.json))]
        try self.init(json: JSONField(Policy(stored: JSONField(written)).json))
    }
}

extension EthereumAddress {
    static func repeating(_ byte: UInt8) -> EthereumAddress {
        guard let address = try? EthereumAddress(bytes: Array(repeating: byte, count: 20)) else {
            preconditionFailure()
        }
        return address
    }
}

/// The data of an ERC-20 function of an address and an amount: by default `transfer`.
func tokenCall(_ amount: UInt256, to: EthereumAddress = .repeating(0x35), selector: String = "a9059cbb") -> [UInt8] {
    hex(selector) + Array(repeating: 0, count: 12) + to.bytes + amount.bigEndianBytes
}

extension String? {
    func mentions(_ words: String) -> Bool { self?.contains(words) == true }
}
