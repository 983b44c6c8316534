import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

struct ClientTests {
    @Test func `a client tells when its token was made, and until when the old one works`() throws {
        let wallet = try Wallet.inMemory()
        _ = try wallet.addClient(named: "app")
        #expect(try wallet.clients()[0].graceEnd == nil)
        _ = try wallet.rotateToken(ofClient: "app", grace: .seconds(3600))
        let client = try wallet.clients()[0]
        #expect(try abs(#require(client.graceEnd).timeIntervalSince(client.tokenDate) - 3600) < 1)
    }

    @Test func `a token proves its own client in every process until it is revoked, and is stored nowhere`() throws {
        let shop = try Shop(rule(.ethereumTransfer()))
        let other = try shop.reopen()
        #expect(try other.authenticate(token: shop.token) == "shop")
        for wrong in ["", "shop", shop.token + " ", String(shop.token.dropLast()), shop.token.uppercased()] {
            #expect(try other.authenticate(token: wrong) == nil)
        }
        #expect(try !shop.bench.allBytes().contains(Array(shop.token.utf8.suffix(32))))
        #expect(failure { try shop.wallet.addClient(named: "shop") }?.code == .exists)

        try shop.wallet.revokeClient(named: "shop")
        #expect(try other.authenticate(token: shop.token) == nil)
        #expect(try shop.refusal(shop.transaction(), in: other).mentions("no client"))
        #expect(try shop.wallet.entries().suffix(2).map(\.outcome) == [.done, .refused])
        _ = try shop.wallet.addClient(named: "shop")
        #expect(try other.authenticate(token: shop.token) == nil)
    }

    @Test func `an old token lasts for its grace, and a clock set back does not revive it`() throws {
        let shop = try Shop()
        let second = try shop.wallet.rotateToken(ofClient: "shop", grace: .seconds(60))
        shop.clock.pass(seconds: 59)
        #expect(try [shop.token, second].map(shop.wallet.authenticate(token:)) == ["shop", "shop"])
        shop.clock.pass(seconds: 1)
        #expect(try [shop.token, second].map(shop.wallet.authenticate(token:)) == [nil, "shop"])
        try shop.pad(1)
        shop.clock.step(seconds: -3600)
        #expect(try shop.reopen().authenticate(token: shop.token) == nil)
        let third = try shop.wallet.rotateToken(ofClient: "shop")
        #expect(try [second, third].map(shop.wallet.authenticate(token:)) == [nil, "shop"])
    }

    @Test func `a certificate proves the one client that has it`() throws {
        let shop = try Shop()
        // Made by `openssl req -x509 -newkey ed25519`.
        let base64 = """
            MIIBLDCB36ADAgECAhQp1OoLI8cjhC7WIx+HpVFmL0jZ6jAFBgMrZXAwDDEKMAgGA1UEAwwBYTAeFw0yNjEyMzEwNzQyNThaFw0y
            NzAxMzAwNzQyNThaMAwxCjAIBgNVBAMMAWEwKjAFBgMrZXADIQCtwX4eZh8+ff6A/1re5+OJJBTf5l+eGlW/668z2bZH2aNTMFEw
            HQYDVR0OBBYEFMW+WOEIRVZa6bQ3qa5SzvPXukEgMB8GA1UdIwQYMBaAFMW+WOEIRVZa6bQ3qa5SzvPXukEgMA8GA1UdEwEB/wQF
            MAMBAf8wBQYDK2VwA0EASpWYgbXE96ecg80zqQl5J0R7LmqCBfcEHtqyca4JbebSZlUZ5vSU5GnhLBDRjOdR/hIFdT/2MsBRhwlx
            UiHUBQ==
            """
        let der = try #require(Base64.decode(base64))
        let certificate = try ClientCertificate(parsing: der)
        _ = try shop.wallet.addClient(named: "tls", certificate: certificate)
        #expect(try shop.wallet.authenticate(certificateDER: der) == "tls")
        #expect(try shop.wallet.authenticate(certificateDER: der + [0]) == nil)
        #expect(failure { try shop.wallet.addClient(named: "twin", certificate: certificate) }?.code == .exists)
        #expect(failure { try ClientCertificate(parsing: der.dropLast()) }?.code == .badInput)
        try shop.wallet.revokeClient(named: "tls")
        #expect(try shop.wallet.authenticate(certificateDER: der) == nil)
    }

    @Test func `a backup keeps the policy and brings back no client`() throws {
        let shop = try Shop(limited(10))
        try shop.wallet.backUp(to: shop.bench.temporary["backup"])
        let restored = try Vault.restore(
            shop.bench.temporary["backup"], recoveryKey: shop.bench.recoveryKey(), folder: shop.bench.temporary["new"],
            passphrase: Bench.passphrase, options: WalletOptions(kdfCost: .low)
        ).wallet
        #expect(try restored.policy() == Policy(rules: [limited(10)]))
        #expect(try restored.clients().isEmpty && restored.authenticate(token: shop.token) == nil)
    }

    @Test func `a manifest that is put back revives no client`() throws {
        let shop = try Shop()
        let old = try shop.bench.data(.manifest, "manifest")
        try shop.wallet.revokeClient(named: "shop")
        try shop.bench.overwrite(.manifest, "manifest", with: old)
        #expect(failure { try shop.wallet.authenticate(token: shop.token) }?.code == .damaged)
    }

    @Test func `a client sees the keys that its rules name, and no error tells it of another`() throws {
        let shop = try Shop(
            rule(.ethereumTransfer(), keys: ["hot", "d-1*", "d-12", "*-7"]),
            rule(.ethereumTransfer(), named: "theirs", clients: ["rival"], keys: ["cold"]))
        try shop.wallet.vault.keys(for: .operator).makeKeys(named: "d", count: 20) { _ in }
        try shop.wallet.makeKey(named: "hot2")
        let expected = (["hot", "d-1", "d-7"] + (10...19).map { "d-\($0)" }).sorted()
        #expect(try shop.wallet.keys(as: Shop.caller).map(\.name) == expected)
        #expect(try shop.wallet.keys(as: .client("rival")).map(\.name) == ["cold"])

        let (transaction, address) = (try shop.transaction(), try shop.wallet.key("cold").ethereumAddress)
        func errors() -> [CofferError?] {
            [
                failure { try shop.wallet.key("cold", as: Shop.caller) },
                failure { try shop.wallet.sign(transaction, with: "cold", as: Shop.caller) },
                failure { try shop.wallet.sign(transaction, with: .address(address), as: Shop.caller) },
                failure { try shop.wallet.withSigningSession(for: "cold", as: Shop.caller) { _ in } },
                failure { try shop.wallet.ethereumAddress(of: "cold", as: Shop.caller) },
                failure { try shop.wallet.bitcoinAddress(on: .key("cold"), as: Shop.caller) },
                failure { try shop.wallet.makeKey(named: "cold", as: Shop.caller) },
            ]
        }
        let whileThere = errors()
        #expect(!whileThere.contains(nil))
        #expect(try shop.wallet.entries().count { $0.outcome == .refused } == 6)
        #expect(try shop.wallet.owner(of: address, as: Shop.caller) == nil)
        try shop.wallet.disableKey("cold")
        #expect(errors() == whileThere)
        try shop.wallet.deleteKey("cold", withoutBackup: true)
        #expect(errors() == whileThere)
    }

    @Test func `a descriptor does not tell a client of the key that it holds`() throws {
        let shop = try Shop(rule(.deriveAddresses))
        let before = failure { try shop.wallet.bitcoinAddress(on: .descriptor("vault"), as: Shop.caller) }
        try shop.wallet.register(shop.wallet.bitcoinDescriptor(of: .key("cold")), as: "vault", for: "cold")
        #expect(before?.code == .notFound)
        #expect(failure { try shop.wallet.bitcoinAddress(on: .descriptor("vault"), as: Shop.caller) } == before)
    }

    @Test func `listing a client's keys reads no other key`() throws {
        let shop = try Shop(rule(.ethereumTransfer(), keys: ["hot", "d-*"]))
        try shop.wallet.vault.keys(for: .operator).makeKeys(named: "d", count: 30) { _ in }
        try shop.bench.overwrite(.key, "cold@1", with: [0])
        try shop.bench.overwrite(.key, "hotter@1", with: [0])
        #expect(try shop.wallet.keys(as: Shop.caller).count == 31)
        #expect(failure { try shop.wallet.keys() }?.code == .damaged)
    }

    @Test func `a name reaches a key's older versions, and a version reaches no other`() throws {
        let shop = try Shop(rule(.ethereumTransfer()))
        try shop.wallet.rotateKey(named: "hot")
        #expect(try shop.refusal(shop.transaction(), key: "hot@1") == nil)
        try shop.set(rule(.ethereumTransfer(), keys: ["hot@1"]), rule(.ethereumMessage, named: "messages"))
        #expect(try shop.refusal(shop.transaction(), key: "hot@1") == nil)
        #expect(try shop.refusal(shop.transaction(), key: "hot").mentions("hot@2"))
    }

    @Test func `a client makes keys only under the names of a rule for that, and none that can leave`() throws {
        let shop = try Shop(rule(.createKeys, keys: ["user-*"]), rule(.ethereumTransfer(), named: "t", keys: ["*"]))
        try shop.wallet.makeKey(named: "user-1", kind: .hd, as: Shop.caller)
        #expect(try shop.wallet.entries().last?.rule == "r")
        #expect(try reasonForRefusing { try shop.wallet.makeKey(named: "admin", as: Shop.caller) }.mentions("admin"))
        #expect(try reasonForRefusing { try shop.wallet.makeKey(named: "user-2", as: .client("rival")) } != nil)
        #expect(
            try reasonForRefusing { try shop.wallet.makeKey(named: "user-2", isExportable: true, as: Shop.caller) }
                != nil)
        #expect(try shop.wallet.keys().map(\.name) == ["cold", "hot", "user-1"])
        #expect(try shop.wallet.entries().suffix(3).allSatisfy { $0.outcome == .refused && $0.action == "key.new" })
    }

    @Test func `a client gets addresses only under a rule for that, and no further than 10,000 past the next`() throws {
        let shop = try Shop(rule(.ethereumTransfer(), keys: ["seed", "hot"]))
        let wallet = shop.wallet
        try wallet.makeKey(named: "seed", kind: .hd)
        #expect(try reasonForRefusing { try wallet.nextEthereumAddresses(of: "seed", as: Shop.caller) } != nil)
        #expect(try reasonForRefusing { try wallet.nextBitcoinAddresses(on: .key("seed"), as: Shop.caller) } != nil)
        #expect(try reasonForRefusing { try wallet.ethereumAddress(of: "hot", as: Shop.caller) } != nil)
        _ = try wallet.sign(
            shop.transaction(), with: .key("seed", path: .ethereum(index: 2_000_000_000)), as: Shop.caller)

        try shop.set(rule(.deriveAddresses, keys: ["seed"]))
        #expect(try wallet.nextEthereumAddresses(of: "seed", count: 2, as: Shop.caller).index == 1)
        #expect(try wallet.entries().last?.action == "addresses.derive")
        for (index, isAllowed) in [(10_004, false), (10_003, true)] {
            let reason = try reasonForRefusing {
                try wallet.ethereumAddress(of: "seed", at: .ethereum(index: index), as: Shop.caller)
            }
            #expect((reason == nil) == isAllowed)
        }
        #expect(
            try reasonForRefusing { try wallet.bitcoinAddress(on: .key("seed"), at: 10_001, as: Shop.caller) } != nil)
        #expect(
            try reasonForRefusing { try wallet.nextBitcoinAddresses(on: .key("seed"), count: 10_002, as: Shop.caller) }
                != nil)
        #expect(try wallet.nextBitcoinAddresses(on: .key("seed"), as: Shop.caller).index == 0)
    }

    @Test func `verify finds a range that ends before an address that a client was given`() throws {
        let shop = try Shop(rule(.deriveAddresses, keys: ["seed"]))
        let wallet = shop.wallet
        try wallet.makeKey(named: "seed", kind: .hd)
        _ = try wallet.ethereumAddress(of: "seed", at: .ethereum(index: 0), as: Shop.caller)
        _ = try wallet.nextBitcoinAddresses(on: .key("seed"), as: Shop.caller)
        let old = try wallet.vault.records.keychain.list(service: ItemKind.range.service, after: "", limit: 9)
        _ = try wallet.nextBitcoinAddresses(on: .key("seed"), count: 3, as: Shop.caller)
        #expect(try wallet.vault.verify().problems == [])
        _ = try wallet.vault.records.keychain.write(old.map(ItemChange.put), expecting: [])
        #expect(try wallet.vault.verify().problems.map { $0.message.contains("index 3") } == [true])
        _ = try wallet.bitcoinAddress(on: .key("seed"), at: 3)
        #expect(try wallet.vault.verify().problems == [])
    }

    @Test(arguments: [0, 60])
    func `a signature that is overtaken by a new token is thrown away, unless there is a grace`(grace: Int) async throws
    {
        let shop = try Shop(limited(10))
        let other = try shop.reopen()
        let token = try other.rotateToken(ofClient: "shop")
        let caller = try #require(try shop.wallet.engine.authenticate(.token(token), requestID: nil))
        _ = try other.rotateToken(ofClient: "shop", grace: .seconds(grace))
        let request = EthereumRequest(try shop.transaction(4), with: "hot")
        let result = await withCheckedContinuation { continuation in
            shop.wallet.engine.submit(request, as: caller) { result in
                continuation.resume(returning: failure { try result.get() }?.code)
            }
        }
        #expect(result == (grace == 0 ? .refused : nil))
    }

    @Test(arguments: [false, true])
    func `a signature that is overtaken by a revocation is thrown away`(isRevoked: Bool) throws {
        let shop = try Shop(limited(10))
        let other = try shop.reopen()
        let context = RequestContext(shop.wallet.engine, for: Shop.caller)
        let run = try SigningRun(EthereumRequest(shop.transaction(4), with: "hot"), in: context)
        try other.revokeClient(named: isRevoked ? "shop" : "rival")
        let result = failure { try run.commit() }?.code
        #expect(result == (isRevoked ? .refused : nil))
        #expect(try shop.wallet.entries().last?.outcome == (isRevoked ? .refused : .signed))
        #expect(try shop.spent() == [isRevoked ? 0 : 4])
    }
}
