import CofferCrypto
import CofferEncoding
import CofferTestSupport
import Testing

@testable import CofferEthereum

private func declare(_ members: KeyValuePairs<String, String>) -> JSON {
    .array(members.map { ["name": .string($0), "type": .string($1)] })
}

private func typedData(types: JSON, message: JSON, domain: JSON = ["name": "Test"]) throws -> EthereumTypedData {
    try EthereumTypedData(json: JSONField(["types": types, "primaryType": "T", "domain": domain, "message": message]))
}

/// Typed data with the one member `x`.
private func single(_ type: String, _ value: JSON) throws -> EthereumTypedData {
    try typedData(types: ["T": declare(["x": type])], message: ["x": value])
}

/// An ERC-2612 permit.
func permitJSON(value: JSON = 5, name: JSON = "Token") -> JSON {
    [
        "types": ["Permit": declare(["spender": "address", "value": "uint256"])], "primaryType": "Permit",
        "domain": ["name": name, "chainId": 1, "verifyingContract": .string(recipient)],
        "message": ["spender": "0x7777777777777777777777777777777777777777", "value": value],
    ]
}

struct TypedDataTests {
    @Test func `the Mail example from Swift values has the standard's digest`() throws {
        let mail = try EthereumTypedData(
            domain: .init(name: "Ether Mail", version: "1", chainID: 1, verifyingContract: address(0xCC)),
            types: [
                "Mail": ["from": "Person", "to": "Person", "contents": "string"],
                "Person": ["name": "string", "wallet": "address"],
            ],
            primaryType: "Mail",
            message: [
                "from": [
                    "name": "Cow", "wallet": .address(.init(parsing: "0xCD2a3d9F938E13CD947Ec05AbC7FE734Df8DD826")),
                ],
                "to": ["name": "Bob", "wallet": .address(address(0xBB))], "contents": "Hello, Bob!",
            ])
        #expect("\(mail.digest)" == "be609aee343fb3c4b28e1df9e632fca64fcfaede20f02e86244efddf30957bd2")
        #expect(try mail.intent(from: nil).to == address(0xCC))
    }

    @Test func `a Swift value is held to its own type, and hashes as its JSON does`() throws {
        func make(_ type: String, _ value: EthereumTypedData.Value) throws -> EthereumTypedData {
            try EthereumTypedData(
                domain: .init(name: "Test"), types: ["T": ["x": type]], primaryType: "T", message: ["x": value])
        }
        #expect(try make("int8[2][]", [[-128, 127]]).digest == single("int8[2][]", [["-0x80", 127]]).digest)
        #expect(try make("bytes2", .bytes([1, 2])).digest == single("bytes2", "0x0102").digest)
        #expect(isBadInput(naming: "message.x") { try make("string", .bytes([1])) })
        #expect(isBadInput(naming: "message.x") { try make("uint8", "1") })
    }

    @Test(arguments: 1...32)
    func `each width takes its whole range and no more`(size: Int) throws {
        let (ones, zeros) = (String(repeating: "ff", count: size - 1), String(repeating: "00", count: size - 1))
        let ranges = [
            ("uint\(8 * size)", ["0", "0xff\(ones)"], ["-1", "0x100\(zeros)"]),
            (
                "int\(8 * size)", ["-0x80\(zeros)", "0x7f\(ones)"],
                ["-0x\(size == 1 ? "81" : "80\(zeros.dropLast())1")", "0x80\(zeros)"]
            ),
            ("bytes\(size)", ["0xff\(ones)"], ["0x\(ones)", "0xffff\(ones)", "ff\(ones)"]),
        ]
        for (type, inside, outside) in ranges {
            for text in inside { #expect(failure { try single(type, .string(text)) } == nil) }
            for text in outside { #expect(isBadInput(naming: "message.x") { try single(type, .string(text)) }) }
        }
    }

    @Test(
        arguments: [
            ("bool", "false"), ("bool", 1), ("string", 1), ("string", .null), ("bytes", "hello"), ("address", "0x35"),
            ("uint8", .number("1.0")), ("uint8", ""), ("int8", "--1"), ("uint8[]", 1), ("uint8[2]", [1]), ("T", .null),
            ("T[]", [["y": []]]), ("uint8", ["type": "BigNumber", "hex": "10"]),
            ("string", ["type": "BigNumber", "hex": "0x10"]),
        ] as [(String, JSON)])
    func `a value that is not of its type is named`(type: String, value: JSON) {
        #expect(isBadInput(naming: "message.x") { try single(type, value) })
    }

    @Test(arguments: [
        "uint", "uint7", "uint264", "uint08", "bytes0", "bytes33", "U", "", "uint8[", "uint8[-1]", "uint8[01]",
        "uint8[]x",
    ])
    func `a malformed type is unknown`(type: String) {
        #expect(isBadInput(naming: "is unknown") { try single(type, 1) })
    }

    @Test func `names that could make one type hash like another are refused`() {
        for name in ["Permit(address owner)T", "A B", "address", "uint", "", "Τ"] {
            #expect(
                isBadInput(naming: "cannot be the name") {
                    try typedData(types: .object([.init(name, []), .init("T", [])]), message: [:])
                })
        }
        #expect(
            isBadInput(naming: "not allowed") {
                try typedData(types: ["T": declare(["a,bool b": "bool"])], message: [:])
            })
        #expect(
            isBadInput(naming: "twice") {
                try typedData(types: ["T": declare(["a": "bool", "a": "bool"])], message: ["a": true])
            })
    }

    @Test func `members that no type declares are gone from all but the remark`() throws {
        let types: JSON = [
            "T": declare(["x": "Permit[]"]), "Permit": declare(["value": "uint8"]),
            "EIP712Domain": declare(["name": "string"]),
        ]
        let clean = try typedData(types: types, message: ["x": [["value": 1]]])
        let noisy = try typedData(
            types: types, message: ["x": [["amount": .quantity(UInt256.max), "value": 1]], "to": .string(recipient)],
            domain: ["name": "Test", "salt": ""])
        #expect(noisy.digest == clean.digest && noisy.message == clean.message && noisy.domain == clean.domain)
        #expect(EthereumInspection(noisy).json == EthereumInspection(clean).json)
        #expect(clean.remark == nil)
        for path in ["domain.salt", "message.x[0].amount", "message.to"] {
            #expect(noisy.remark?.contains(path) == true)
        }
    }

    @Test func `a BigNumber of ethers 5 is the integer inside it`() throws {
        let wrapped = try single(
            "int8[]", [["type": "BigNumber", "hex": "-0x80"], ["_hex": "0x7f", "_isBigNumber": true]])
        #expect(try wrapped.digest == single("int8[]", [-128, 127]).digest)
        #expect(wrapped.message == ["x": ["-0x80", "0x7f"]])
    }

    @Test func `a domain member that would not be signed is refused`() {
        let types: JSON = ["T": [], "EIP712Domain": declare(["name": "string"])]
        #expect(
            isBadInput(naming: "domain.chainId") {
                try typedData(types: types, message: [:], domain: ["name": "A", "chainId": 1])
            })
        #expect(
            isBadInput(naming: "domain.chain") { try typedData(types: ["T": []], message: [:], domain: ["chain": 1]) })
    }

    @Test func `a chain id or contract of another type than the standard's is no part of the intent`() throws {
        let data = try typedData(
            types: ["T": [], "EIP712Domain": declare(["chainId": "string", "verifyingContract": "string"])],
            message: [:], domain: ["chainId": "1", "verifyingContract": .string(recipient)])
        #expect(data.intent(from: nil).chainID == nil)
        #expect(data.intent(from: nil).to == nil)
    }

    @Test func `a chain id of another width names its chain, and one of another type is not called missing`() throws {
        func data(_ type: String, _ id: JSON) throws -> EthereumTypedData {
            try typedData(
                types: ["T": [], "EIP712Domain": declare(["chainId": type])], message: [:], domain: ["chainId": id])
        }
        let narrow = try EthereumInspection(data("uint64", 5))
        #expect(narrow.intent.chainID == 5)
        #expect(narrow.warnings.isEmpty)
        #expect(failure { try EthereumGuards.leftToPolicy(onlyChain: 1).check(narrow.intent) }?.code == .refused)
        #expect(try EthereumInspection(data("string", "5")).warnings.map { $0.contains("not an unsigned") } == [true])
    }

    @Test func `names that are equal only in Unicode's eyes are different names`() {
        let kelvin = "\u{212A}"
        #expect(
            isBadInput(naming: "unknown") {
                try typedData(types: ["T": declare(["x": kelvin]), "K": []], message: ["x": [:]])
            })
        #expect(
            isBadInput(naming: "primaryType") {
                try EthereumTypedData(domain: .init(), types: ["K": [:]], primaryType: kelvin, message: [:])
            })
        for (declared, given) in [("K", kelvin), ("\u{E9}", "e\u{301}")] {
            let types: JSON = ["T": declare([declared: "bool"])]
            #expect(isBadInput(naming: "missing") { try typedData(types: types, message: [given: true]) })
            #expect(failure { try typedData(types: types, message: [declared: true]) } == nil)
        }
    }

    @Test func `only what can be shown of a long message is kept, and an unlimited amount past it is found`() throws {
        let amounts = Array(repeating: ["amount": 1] as JSON, count: 1500) + [["amount": .quantity(UInt256.max)]]
        let data = try typedData(
            types: ["T": declare(["x": "Permit[]"]), "Permit": declare(["amount": "uint256"])],
            message: ["x": .array(amounts)], domain: [:])
        #expect(data.message["x"]?.array?.count == 1001)
        for warning in ["only the first 1000", "unlimited approval"] {
            #expect(EthereumInspection(data).warnings.contains { $0.contains(warning) })
        }
    }

    @Test func `a permit is known inside another type too`() throws {
        let wrapped = try typedData(
            types: ["T": declare(["x": "PermitSingle"]), "PermitSingle": []], message: ["x": [:]])
        #expect(wrapped.isPermit)
        #expect(try !single("bool", true).isPermit)
    }

    /// Each link of the chain refers twice to the next, so that a walk with no memory would never end.
    private func chain(of count: Int, usingEach: Bool) throws -> EthereumTypedData {
        var types = (0..<count).map {
            JSON.Member("L\($0)", declare(["a": "L\(($0 + 1) % count)[]", "b": "L\(($0 + 1) % count)[]"]))
        }
        let used = 0..<(usingEach ? count : 1)
        types.append(JSON.Member("T", .array(used.map { ["name": "m\($0)", "type": "L\($0)"] })))
        return try typedData(
            types: .object(types), message: .object(used.map { JSON.Member("m\($0)", ["a": [], "b": []]) }))
    }

    @Test func `a long chain of types is hashed, unless the work would be quadratic`() {
        #expect(failure { try chain(of: 5_000, usingEach: false) } == nil)
        #expect(isBadInput(naming: "too large") { try chain(of: 1_000, usingEach: true) })
    }

    @Test func `a Swift value nested past the limit is refused`() {
        let deep = (0..<100).reduce(["x": []] as EthereumTypedData.Value) { inner, _ in ["x": [inner]] }
        #expect(
            isBadInput(naming: "levels deep") {
                try EthereumTypedData(domain: .init(), types: ["T": ["x": "T[]"]], primaryType: "T", message: deep)
            })
    }
}
