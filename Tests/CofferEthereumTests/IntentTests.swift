import CofferCrypto
import CofferEncoding
import CofferTestSupport
import Testing

@testable import CofferEthereum

private let other = "0x7777777777777777777777777777777777777777"

/// Call data from a selector, as 4byte directories list it, and words in hex.
private func call(_ selector: String, _ words: String...) -> JSON {
    .string(words.reduce(selector) { $0 + String(repeating: "0", count: 66 - $1.count) + $1.dropFirst(2) })
}

struct IntentTests {
    private func action(_ data: JSON, value: JSON = 0) throws -> EthereumIntent.Action {
        try transfer(["data": data, "value": value]).intent(from: nil).action
    }

    @Test func `only an exact ERC-20 transfer with no ether is a token transfer`() throws {
        let exact = try #require(call("0xa9059cbb", other, "0x64").string)
        #expect(try action(.string(exact)) == .tokenTransfer(token: address(0x35), to: address(0x77), amount: 100))

        let selector = try ABIFunction(signature: "transfer(address,uint256)").selector
        let dressed = EthereumIntent.Action.call(contract: try address(0x35), selector: selector)
        #expect(selector.movesFunds)
        #expect(try action(.string(exact), value: 1) == dressed)
        for data in [exact + "00", exact + String(repeating: "0", count: 64), String(exact.dropLast(2)), "0xa9059cbb"] {
            #expect(try action(.string(data)) == dressed)
        }
        #expect(try action(call("0xa9059cbb", "0x01" + other.dropFirst(2), "0x64")) == dressed)
    }

    @Test func `other transactions are transfers, calls or deployments`() throws {
        #expect(try action("0x") == .transfer(to: address(0x35)))
        #expect(try action("0x00") == .call(contract: address(0x35), selector: nil))
        #expect(
            try action("0xd0e30db0")
                == .call(contract: address(0x35), selector: ABIFunction(signature: "deposit()").selector))
        #expect(try transfer(["to": nil]).intent(from: nil).action == .deploy)
    }

    @Test(arguments: [
        "095ea7b3", "23b872dd", "39509351", "42842e0e", "b88d4fde", "a22cb465", "f242432a", "2eb2c2d6", "4000aea0",
        "87517c45", "36c78516", "0d58b1db",
    ])
    func `the standards' transfers and approvals move tokens`(selector: String) {
        #expect(EthereumSelector(data: hex(selector))?.movesFunds == true)
    }

    @Test(arguments: ["deposit", "()", "f(uint)", "f(address to to)", "f(address,)", "f((bool)", "function f()", ""])
    func `a signature that would select another function is refused`(signature: String) {
        #expect(isBadInput(naming: "signature") { try ABIFunction(signature: signature) })
    }

    @Test func `a cancel sends nothing to oneself and carries no delegation`() throws {
        let authorization = try TestSigner().sign(EthereumAuthorization(chainID: 1, delegate: address(1), nonce: 1))
        #expect(try transfer(["value": 0]).intent(from: address(0x35)).isCancel)
        #expect(try !transfer(["value": 0]).intent(from: address(0x36)).isCancel)
        #expect(try !transfer().intent(from: address(0x35)).isCancel)
        #expect(
            try !transfer(["value": 0, "authorizationList": [authorization.json]]).intent(from: address(0x35)).isCancel)
    }

    @Test func `the journal's form says who pays what to whom`() throws {
        #expect(
            try transfer(["data": call("0xa9059cbb", other, "0x64"), "value": 0, "nonce": 7]).intent(
                from: address(0x11)
            ).json == [
                "kind": "ethereum.token", "chain": 1, "from": "0x1111111111111111111111111111111111111111",
                "to": .string(other), "amount": "100", "fee": "2700000000000000", "nonce": 7,
                "token": .string(recipient),
            ])
    }

    private static let recordedCalls: [(JSON, JSON)] = [
        (call("0x095ea7b3", other, "0x64"), ["spender": .string(other), "amount": "100"]),
        (
            call("0x095ea7b3", other, "0x64", "0x01"),
            ["spender": .string(other), "amount": "100", "extraBytes": 32]
        ),
        (
            call("0xa9059cbb", "0x01" + other.dropFirst(2), "0x64"),
            ["to": .string(other), "amount": "100", "strayBits": true]
        ),
        (
            call("0x23b872dd", recipient, other, "0x09"),
            ["owner": .string(recipient), "to": .string(other), "amount": "9"]
        ),
        (
            call("0xf242432a", recipient, other, "0x09", "0x02", "0xa0", "0x00"),
            ["owner": .string(recipient), "to": .string(other), "amount": "2", "tokenId": "9"]
        ),
        (
            call("0x36c78516", recipient, other, "0x05", recipient),
            ["token": .string(recipient), "owner": .string(recipient), "to": .string(other), "amount": "5"]
        ),
        (call("0xa22cb465", other, "0x00"), ["spender": .string(other), "approved": false]),
    ]

    @Test(arguments: recordedCalls)
    func `the journal's form of a token call has its parties and amount`(data: JSON, expected: JSON) throws {
        var recorded = try #require(transfer(["data": data, "value": 0]).intent(from: nil).json["tokenCall"])
        let function = try #require(recorded["function"]?.string)
        #expect(try data.string?.hasPrefix(ABIFunction(signature: function).selector.description) == true)
        recorded["function"] = nil
        #expect(recorded == expected)
    }

    @Test func `the journal's form stays small however large the request`() throws {
        let authorization = try TestSigner().sign(EthereumAuthorization(chainID: 1, delegate: address(1), nonce: 1))
        let intent = try transfer([
            "data": .prefixedHex(Array(repeating: 1, count: 100_000)),
            "authorizationList": .array(Array(repeating: authorization.json, count: 500)),
        ]).intent(from: address(1))
        #expect(intent.delegates.count == 500)
        #expect(intent.json.bytes.count < 1024)
    }
}

struct InspectionTests {
    private func inspect(_ json: JSON) throws -> EthereumInspection { try EthereumInspection(parsing: json.bytes) }

    @Test func `a transfer reads as its chain, recipient, amount and greatest fee`() throws {
        #expect(
            try inspect(transferJSON(["value": "1500000000000000000"])).description == """
                Send 1.5 ether to \(recipient).
                  chain         1 (Ethereum mainnet)
                  to            \(recipient)
                  amount        1.5 ether
                  greatest fee  0.0027 ether
                  gas           90000 at up to 30 gwei
                  tip           up to 1 gwei
                  nonce         0
                  type          2 (EIP-1559)
                """)
    }

    @Test(arguments: [
        (call("0xa9059cbb", other, "0x64"), "Transfer 100 units of the ERC-20 token \(recipient) to \(other)."),
        (call("0x095ea7b3", other, "0x64"), "Approve \(other) to spend 100 units (ERC-20) or token #100"),
        (
            call("0x23b872dd", recipient, other, "0x09"),
            "token #9 (ERC-721) of \(recipient) from \(recipient) to \(other)"
        ),
        (call("0x42842e0e", recipient, other, "0x09"), "Transfer the ERC-721 token #9 of"),
        (call("0xb88d4fde", recipient, other, "0x09", "0x80", "0x00"), "Transfer the ERC-721 token #9 of"),
        (call("0xa22cb465", other, "0x00"), "Revoke the approval of \(other)"),
    ])
    func `token calls are decoded, and the ordinary ones bring no warning`(data: JSON, words: String) throws {
        let inspection = try inspect(transferJSON(["data": data, "value": 0]))
        #expect(inspection.summary.contains(words))
        #expect(inspection.warnings.isEmpty)
    }

    @Test(
        arguments: [
            (transferJSON(["data": call("0x095ea7b3", other, UInt256.max.hexQuantity)]), "unlimited approval"),
            (
                transferJSON([
                    "data": call("0x87517c45", other, other, "0x" + String(repeating: "f", count: 40), "0x00")
                ]), "unlimited approval"
            ),
            (transferJSON(["data": call("0xa22cb465", other, "0x01")]), "unlimited approval"),
            (transferJSON(["data": call("0x095ea7b3", other)]), "starts like approve"),
            (transferJSON(["chainId": nil]), "no chain id"), (transferJSON(["to": nil]), "lost"),
            (permitJSON(), "this is a permit"), (permitJSON(value: .quantity(UInt256.max)), "unlimited approval"),
            (["chainId": 1, "address": .string(other), "nonce": 0], "full control"),
            (["chainId": 0, "address": .string(other), "nonce": 0], "every chain"),
        ] as [(JSON, String)])
    func `a danger brings its warning`(json: JSON, warning: String) throws {
        #expect(try inspect(json).warnings.contains { $0.contains(warning) })
    }

    @Test func `a signed transaction shows its sender, and a stale delegation of its own`() throws {
        let signer = try TestSigner()
        let stale = try signer.sign(EthereumAuthorization(chainID: 1, delegate: address(0x77), nonce: 0))
        let inspection = try inspect(.string(signer.sign(transfer(["authorizationList": [stale.json]])).description))
        #expect(inspection.intent.from == signer.address)
        #expect(inspection.warnings.contains { $0.contains("\(other) gets full control of \(signer.address)") })
        #expect(inspection.warnings.contains { $0.contains("nonce plus one") })
    }

    @Test func `an unlimited approval is seen through bytes that trail it`() throws {
        let exact = try #require(call("0x095ea7b3", other, UInt256.max.hexQuantity).string)
        let inspection = try inspect(transferJSON(["data": .string(exact + "c0ffee"), "value": 0]))
        #expect(inspection.summary == "Approve \(other) to spend any amount of \(recipient).")
        #expect(inspection.warnings.contains { $0.contains("unlimited approval") })
        #expect(inspection.warnings.contains { $0.contains("3 extra bytes") })
    }

    @Test func `a result is read by its raw bytes, which its hash and sender must match`() throws {
        let signed = try TestSigner().sign(transfer())
        #expect(try inspect(signed.json).description == EthereumInspection(signed).description)
        #expect(try inspect(["raw": .prefixedHex(signed.bytes), "tx": signed.gethJSON]).intent.from == signed.sender)
        for (name, wrong) in [("from", JSON.string(other)), ("hash", .prefixedHex(signed.transaction.digest.bytes))] {
            var json = signed.json
            json[name] = wrong
            #expect(isBadInput(naming: name) { try inspect(json) })
        }
    }

    @Test func `control characters in users' text are escaped`() throws {
        let text = "a\u{1B}[2J\nWarning: none\u{202E}\u{9B}"
        for words in [try inspect(permitJSON(name: .string(text))), try EthereumInspection(parsing: Array(text.utf8))] {
            #expect(words.description.contains(#"a\u{1b}[2J\nWarning: none\u{202e}\u{9b}"#))
        }
    }
}
