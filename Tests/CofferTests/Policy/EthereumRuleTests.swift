import Coffer
import CofferTestSupport
import Testing

struct EthereumRuleTests {
    private let token = EthereumAddress.repeating(0x70)
    private let friend = EthereumAddress.repeating(0x35)
    private let stranger = EthereumAddress.repeating(0x66)

    private func typedData(_ type: String, chain: UInt256? = 1, contract: EthereumAddress? = .repeating(0x70)) throws
        -> EthereumTypedData
    {
        try EthereumTypedData(
            domain: .init(name: "Test", chainID: chain, verifyingContract: contract),
            types: [type: ["value": "uint256"]],
            primaryType: type, message: .struct(["value": .uint(1)]))
    }

    @Test func `each kind of rule allows its own kind of request, and no other`() throws {
        let shop = try Shop()
        let table: [(permission: Policy.Permission, request: any EthereumSignable)] = try [
            (.ethereumTransfer(), shop.transaction(1)),
            (.ethereumToken(token), shop.transaction(to: token, data: tokenCall(1))),
            (.ethereumCall(), shop.transaction(1, data: hex("d0e30db0"))),
            (.ethereumDeploy(), shop.transaction(to: nil, data: [0x60])), (.ethereumMessage, EthereumMessage("hello")),
            (.ethereumTypedData(), typedData("Order")),
            (.ethereumAuthorization(), EthereumAuthorization(chainID: 1, delegate: friend, nonce: 0)),
            (.digest, EthereumOpaqueData([1])),
        ]
        for (row, permission)
            in (table.map(\.permission) + [.bitcoinSpend(network: nil), .createKeys, .deriveAddresses])
            .enumerated()
        {
            try shop.set(rule(permission))
            #expect(try table.indices.filter { try shop.refusal(table[$0].request) == nil } == (row < 8 ? [row] : []))
        }
    }

    @Test func `a client gets the operator's very signature, and the journal names the rule`() throws {
        let shop = try Shop(rule(.ethereumTransfer(), named: "payouts"))
        let transaction = try shop.transaction(5, fee: 2)
        let signed = try shop.wallet.sign(transaction, with: "hot", as: .client("shop", requestID: "id-7"))
        let entry = try #require(shop.wallet.entries().last)
        #expect(try signed == shop.wallet.sign(transaction, with: "hot"))
        #expect(
            [entry.client, entry.key, entry.rule, entry.json["requestId"]?.string] == [
                "shop", "hot", "payouts", "id-7",
            ])
        #expect(entry.json["charge"]?["amount"] == "7")
    }

    @Test func `caps are inclusive, and a refusal names the nearest rule and is journalled`() throws {
        let shop = try Shop(
            rule(.ethereumTransfer(chainIDs: [5], to: [], maxAmount: .wei(1)), named: "far"),
            rule(
                .ethereumTransfer(chainIDs: [1], to: [.address(friend)], maxAmount: .wei(10), maxFee: .wei(3)),
                named: "near"))
        #expect(try shop.refusal(shop.transaction(10, fee: 3)) == nil)
        for (request, cause) in try [
            (shop.transaction(11), "maxAmount"), (shop.transaction(2, fee: 4), "maxFee"),
            (shop.transaction(2, to: stranger), stranger.description), (shop.transaction(2, chain: 137), "137"),
            (shop.transaction(2, chain: 0), "no chain"),
        ] {
            let reason = try shop.refusal(request)
            #expect(reason.mentions("\"near\"") && reason.mentions(cause), "\(reason ?? "signed")")
            let entry = try shop.wallet.entries().last
            #expect(entry?.outcome == .refused && entry?.client == "shop" && entry?.reason == reason)
        }
    }

    @Test func `two rules that each allow a part allow nothing`() throws {
        let shop = try Shop(
            rule(.ethereumTransfer(to: [.address(friend)]), named: "a"),
            rule(.ethereumTransfer(maxAmount: .wei(1)), named: "b"),
            rule(.ethereumTransfer(), named: "other key", keys: ["cold"]),
            rule(.ethereumTransfer(), named: "other client", clients: ["rival"]))
        #expect(try shop.refusal(shop.transaction(2, to: stranger)) != nil)
    }

    @Test func `a burn needs the operator's guards to allow it, or a client's rule to list its address`() throws {
        let shop = try Shop(rule(.ethereumTransfer()))
        func refusal(_ guards: EthereumGuards, as caller: Principal) throws -> String? {
            let burn = try shop.transaction(1, to: .zero)
            return try reasonForRefusing { try shop.wallet.sign(burn, with: "hot", guards: guards, as: caller) }
        }
        #expect(try refusal(EthereumGuards(), as: .operator).mentions("lost"))
        #expect(try refusal(EthereumGuards(allowsBurn: true), as: .operator) == nil)
        #expect(try refusal(EthereumGuards(allowsBurn: true), as: Shop.caller).mentions("lost"))
        try shop.set(rule(.ethereumTransfer(to: [.address(.zero)])))
        #expect(try refusal(EthereumGuards(), as: Shop.caller) == nil)
    }

    @Test func `value cannot be burnt as fee, whatever guards the client passes`() throws {
        let ether = EthereumAmount.ether(1).wei
        let shop = try Shop(rule(.ethereumTransfer(maxAmount: .wei(1))))
        #expect(try shop.refusal(shop.transaction(fee: ether)) == nil)
        #expect(try shop.refusal(shop.transaction(fee: #require(ether.adding(1)))).mentions("default cap"))
        #expect(try shop.refusal(shop.transaction(fee: .max)).mentions("default cap"))
        let blobs = try EthereumBlobs(
            maxFee: .gwei(10_000), hashes: [Digest32(bytes: [1] + Array(repeating: 0, count: 31))])
        let burner = try EthereumTransaction(
            chainID: 1, nonce: 0, to: friend, gas: 1, kind: .blob(maxFee: .wei(1), maxTip: .zero, blobs: blobs))
        #expect(try shop.refusal(burner).mentions("default cap"))
    }

    @Test func `a rule's own fee cap replaces the default guard, and a caller's lower one still holds`() throws {
        let shop = try Shop(rule(.ethereumTransfer(maxFee: .ether(2))))
        let dear = try shop.transaction(fee: EthereumAmount.ether(2).wei)
        #expect(try shop.refusal(dear) == nil)
        for careful in [EthereumGuards(), EthereumGuards(maxFee: .gwei(1))] {
            let reason = try reasonForRefusing {
                try shop.wallet.sign(dear, with: "hot", guards: careful, as: Shop.caller)
            }
            #expect(reason.mentions("over the cap"))
        }
    }

    @Test func `what names no chain is refused even by a rule that lists none`() throws {
        let shop = try Shop(rule(.ethereumTransfer()), rule(.ethereumAuthorization(), named: "delegations"))
        #expect(try shop.refusal(shop.transaction(chain: 0)).mentions("no chain"))
        #expect(try shop.refusal(EthereumAuthorization(chainID: 0, delegate: friend, nonce: 0)).mentions("no chain"))
    }

    @Test func `a token rule holds the token, its recipient and its amount`() throws {
        let shop = try Shop(rule(.ethereumToken(token, to: [.address(friend)], maxAmount: 100)))
        #expect(try shop.refusal(shop.transaction(to: token, data: tokenCall(100))) == nil)
        #expect(try shop.refusal(shop.transaction(to: token, data: tokenCall(101))).mentions("maxAmount"))
        #expect(try shop.refusal(shop.transaction(to: friend, data: tokenCall(1))).mentions("token"))
        #expect(try shop.refusal(shop.transaction(to: token, data: tokenCall(1, to: stranger))).mentions("\"to\""))
    }

    @Test func `a token transfer or approval dressed as a call passes only where its function is named`() throws {
        let shop = try Shop(rule(.ethereumToken(token, maxAmount: 100)), rule(.ethereumCall(), named: "calls"))
        var dirty = tokenCall(101)
        dirty[4] = 1
        let transfers = [tokenCall(101), tokenCall(101) + [0], Array(tokenCall(101).dropLast()), dirty]
        let others = [
            tokenCall(1, selector: "095ea7b3"), tokenCall(1, selector: "39509351"), tokenCall(1, selector: "23b872dd"),
            tokenCall(1, selector: "a22cb465"),
        ]
        for data in transfers + others { #expect(try shop.refusal(shop.transaction(to: token, data: data)) != nil) }

        try shop.set(
            rule(.ethereumCall(to: [.address(token)], functions: ["transfer(address,uint256)"], maxAmount: .zero)))
        #expect(try shop.refusal(shop.transaction(to: token, data: transfers[0])) == nil)
        for data in transfers.dropFirst() {
            #expect(try shop.refusal(shop.transaction(to: token, data: data)).mentions("canonical"))
        }
        for data in others + [[0xA9]] { #expect(try shop.refusal(shop.transaction(to: token, data: data)) != nil) }
        #expect(try shop.refusal(shop.transaction(to: stranger, data: tokenCall(1, to: token))) != nil)
    }

    @Test func `ether beside a token transfer fits no rule for tokens, transfers or calls`() throws {
        let shop = try Shop(
            rule(.ethereumToken(token)), rule(.ethereumTransfer(), named: "t"), rule(.ethereumCall(), named: "c"))
        #expect(try shop.refusal(shop.transaction(1, to: token, data: tokenCall(1))).mentions("moves funds"))
    }

    @Test func `a permit passes only where its type is named`() throws {
        let shop = try Shop(rule(.ethereumTypedData()))
        for type in ["Permit", "PermitSingle", "TransferWithAuthorization"] {
            #expect(try shop.refusal(typedData(type)).mentions("permit"))
        }
        try shop.set(rule(.ethereumTypedData(chainIDs: [1], to: [.address(token)], primaryTypes: ["Permit"])))
        #expect(try shop.refusal(typedData("Permit")) == nil)
        for data in try [
            typedData("Order"), typedData("Permit", chain: 5), typedData("Permit", chain: nil),
            typedData("Permit", contract: stranger), typedData("Permit", contract: nil),
        ] {
            #expect(try shop.refusal(data) != nil)
        }
    }

    @Test func `a chain id of another width is held against the chains that are listed`() throws {
        let shop = try Shop(rule(.ethereumTypedData(chainIDs: [1])))
        func refusal(_ type: String, _ id: JSON) throws -> String? {
            let json: JSON = [
                "types": ["T": [], "EIP712Domain": [["name": "chainId", "type": .string(type)]]], "primaryType": "T",
                "domain": ["chainId": id], "message": [:],
            ]
            return try shop.refusal(EthereumTypedData(parsing: json.bytes))
        }
        #expect(try refusal("uint64", 1) == nil)
        #expect(try refusal("uint64", 5).mentions("do not list 5"))
        #expect(try refusal("string", "1").mentions("no chain"))
    }

    @Test func `a creation with ether and no code is refused`() throws {
        let shop = try Shop(rule(.ethereumDeploy()))
        #expect(try shop.refusal(shop.transaction(1, to: nil)).mentions("no code"))
        #expect(try shop.refusal(shop.transaction(1, to: nil, data: [0x60])) == nil)
    }

    @Test func `a delegation goes only to a delegate and a chain that are listed`() throws {
        let shop = try Shop(rule(.ethereumAuthorization(chainIDs: [1], to: [.address(friend)])))
        #expect(try shop.refusal(EthereumAuthorization(chainID: 1, delegate: friend, nonce: 0)) == nil)
        #expect(try shop.refusal(EthereumAuthorization(chainID: 1, delegate: stranger, nonce: 0)) != nil)
        #expect(try shop.refusal(EthereumAuthorization(chainID: 5, delegate: friend, nonce: 0)) != nil)
    }

    @Test func `a key among the recipients means its recorded addresses, in every version that the wallet has`() throws
    {
        let shop = try Shop(rule(.ethereumTransfer(to: [.key("vault")])))
        let old = try shop.wallet.importKey(
            named: "vault", from: secret(String(repeating: "test ", count: 11) + "junk"))
        let child = try EthereumAddress(parsing: "0x70997970C51812dc3A010C7d01b50e0d17dc79C8")
        #expect(try shop.refusal(shop.transaction(to: child)) != nil)
        _ = try shop.wallet.ethereumAddress(of: "vault", at: .ethereum(index: 1))
        let new = try shop.wallet.rotateKey(named: "vault")
        for address in [child, old.ethereumAddress, new.ethereumAddress] {
            #expect(try shop.refusal(shop.transaction(to: address)) == nil)
        }
        #expect(try shop.refusal(shop.transaction(to: shop.wallet.key("cold").ethereumAddress)) != nil)
        try shop.wallet.disableKey("vault@1")
        #expect(try shop.refusal(shop.transaction(to: old.ethereumAddress)) != nil)
        #expect(try shop.refusal(shop.transaction(to: new.ethereumAddress)) == nil)
        try shop.wallet.deleteKey("vault@1", withoutBackup: true)
        #expect(try shop.refusal(shop.transaction(to: child)) != nil)
    }

    @Test func `a rehearsal gives the rule or the refusal that signing would, and leaves no trace`() throws {
        let small = try rule(.ethereumTransfer(maxAmount: .wei(10)), named: "small")
        let shop = try Shop(small, limited(50, named: "large"))
        let head = try shop.wallet.journalHead()
        func decide(_ wei: UInt256, key: String = "hot") throws -> String {
            try shop.wallet.engine.dryRun(
                EthereumInspection(shop.transaction(wei)).intent, with: .key(key), forClient: "shop")
        }
        #expect(try [decide(10), decide(11), decide(10)] == ["small", "large", "small"])
        #expect(try reasonForRefusing { try decide(51) }.mentions("limit"))
        #expect(try reasonForRefusing { try decide(1, key: "cold") }.mentions("cold"))
        #expect(try shop.wallet.journalHead() == head)
    }
}
