import Coffer
import CofferTestSupport
import Testing

struct ReplacementTests {
    @Test func `transactions at one nonce count once, at the largest`() throws {
        let shop = try Shop(limited(100))
        let other = try shop.reopen()
        for (wei, spent) in [(60, 60), (60, 60), (70, 70), (5, 70), (100, 100), (100, 100)] as [(UInt256, UInt256)] {
            #expect(try shop.pays(wei, nonce: 1, in: wei == 70 ? other : nil))
            #expect(try shop.wallet.limitUsage()[0].spent == spent)
        }
        #expect(try !shop.pays(100, fee: 1, nonce: 1))
    }

    @Test func `the same nonce on another chain or from another sender is no replacement`() throws {
        let shop = try Shop(limited(100, keys: ["*"]))
        #expect(try shop.pays(60, nonce: 1))
        #expect(try shop.refusal(shop.transaction(60, chain: 5, nonce: 1)) != nil)
        #expect(try shop.refusal(shop.transaction(60, nonce: 1), key: "cold") != nil)
    }

    @Test func `replacements within one batch count once too`() throws {
        let shop = try Shop(limited(100))
        _ = try shop.wallet.sign([60, 90, 70].map { try shop.transaction($0, nonce: 1) }, with: "hot", as: Shop.caller)
        #expect(try shop.spent() == [90])
    }

    @Test func `what was charged before the window, or not at all, is worth no credit`() throws {
        let shop = try Shop(limited(100))
        #expect(try shop.refusal(shop.transaction(500, nonce: 2), as: .operator) == nil)
        #expect(try !shop.pays(500, nonce: 2) && !shop.pays(500, nonce: 2))
        #expect(try shop.pays(100, nonce: 1))
        shop.clock.pass(seconds: 99)
        #expect(try shop.pays(100, nonce: 1))
        shop.clock.pass(seconds: 1)
        #expect(try shop.pays(100) && !shop.pays(100, nonce: 1))
    }

    @Test func `credit stays with the rule that paid for it, and with its new name`() throws {
        let calls = try rule(.ethereumCall(chainIDs: [1], limit: .init(.wei(50), per: .seconds(100))), named: "calls")
        let shop = try Shop(limited(100), calls)
        #expect(try shop.pays(100, nonce: 1))
        #expect(try shop.refusal(shop.transaction(100, data: [1], nonce: 1)) != nil)
        #expect(try shop.refusal(shop.transaction(50, data: [1], nonce: 1)) == nil)
        #expect(try shop.pays(100, nonce: 1))
        try shop.set(limited(100, named: "renamed"), calls)
        #expect(try shop.pays(100, nonce: 1) && shop.spent() == [100, 50])
    }

    @Test func `a cancel passes under the rule that allowed the first, and nothing else passes as one`() throws {
        let token = EthereumAddress.repeating(0x70)
        let shop = try Shop(
            rule(
                .ethereumToken(
                    token, chainIDs: [1], to: [.address(.repeating(0x35))], maxFee: .wei(9),
                    limit: .init(5, per: .seconds(100)))),
            rule(.ethereumToken(token), named: "theirs", clients: ["rival"]))
        let own = try shop.wallet.key("hot").ethereumAddress
        #expect(try shop.refusal(shop.transaction(to: own, nonce: 1)) != nil)
        #expect(try shop.refusal(shop.transaction(to: token, data: tokenCall(5), fee: 1, nonce: 1)) == nil)
        #expect(try shop.refusal(shop.transaction(to: own, fee: 9, nonce: 1), in: shop.reopen()) == nil)
        #expect(try shop.wallet.entries().last?.rule == "r")

        let delegation = try shop.wallet.sign(EthereumAuthorization(chainID: 1, delegate: token, nonce: 2), with: "hot")
        for request in try [
            shop.transaction(to: own, fee: 10, nonce: 1), shop.transaction(1, to: own, nonce: 1),
            shop.transaction(to: own, data: [1], nonce: 1), shop.transaction(to: own, nonce: 2),
            shop.transaction(to: own, chain: 5, nonce: 1), shop.transaction(to: .repeating(0x66), nonce: 1),
            EthereumTransaction(
                chainID: 1, nonce: 1, to: own, gas: 1,
                kind: .setCode(maxFee: .zero, maxTip: .zero, authorizations: [delegation])),
        ] {
            #expect(try shop.refusal(request) != nil)
        }
        #expect(try shop.refusal(shop.transaction(to: own, nonce: 1), as: .client("rival")) != nil)
        #expect(try shop.spent() == [5])
    }

    @Test func `a cancel gives nothing back, and is charged what its fee adds`() throws {
        let shop = try Shop(
            rule(
                .ethereumTransfer(chainIDs: [1], maxAmount: .wei(5), limit: .init(.wei(5), per: .seconds(100))),
                named: "small"), limited(100))
        let own = try shop.wallet.key("hot").ethereumAddress
        #expect(try shop.pays(50, nonce: 1))
        #expect(try shop.refusal(shop.transaction(to: own, fee: 3, nonce: 1)) == nil)
        #expect(try shop.spent() == [0, 50])
        #expect(try shop.refusal(shop.transaction(to: own, fee: 101, nonce: 1)).mentions("limit"))
        #expect(try shop.refusal(shop.transaction(to: own, fee: 70, nonce: 1)) == nil)
        #expect(try shop.spent() == [0, 70])
    }
}
