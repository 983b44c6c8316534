import CofferEncoding
import CofferEthereum
import CofferPolicy
import CofferTestSupport
import Testing

struct ReadingTests {
    private static let address = "0x3535353535353535353535353535353535353535"

    private func policy(_ allow: String, _ terms: String = "", keys: String = #"["hot"]"#) throws -> Policy {
        let rule =
            #"{"name": "r", "clients": ["c"], "keys": \#(keys), "allow": "\#(allow)"\#(terms.isEmpty ? "" : ",")\#(terms)}"#
        return try Policy(parsing: Array(#"{"rules": [\#(rule)]}"#.utf8))
    }

    @Test func `a rule written in Swift is the rule that its file gives`() throws {
        let typed = try Policy.Rule(
            name: "r", clients: ["c"], keys: ["hot"],
            allow: .ethereumTransfer(
                chainIDs: [1], to: [.address(EthereumAddress(parsing: Self.address)), .key("cold")],
                maxAmount: .ether(1), maxFee: .gwei(10_000_000), limit: .init(.ether(10), per: .seconds(86400))))
        let read = try policy(
            "ethereum.transfer",
            """
            "chainIds": [1], "to": ["\(Self.address)", "key:cold"], "maxAmount": "1 ether", "maxFee": "0.01 ether",
            "limit": {"amount": "10 ether", "per": "24h"}
            """)
        #expect(read.rules == [typed])
        #expect(try Policy(parsing: Array(read.description.utf8)) == read)
    }

    @Test func `every term has a typed form`() throws {
        let (address, day) = (try EthereumAddress(parsing: Self.address), Duration.seconds(86400))
        func rule(_ name: String, _ permission: Policy.Permission) throws -> Policy.Rule {
            try Policy.Rule(name: name, clients: ["c"], keys: name == "e" ? [] : ["k"], allow: permission)
        }
        let filters: Policy.Where = ["to": [.in([.sender])], "n": [.max(.uint(9)), .limit(.init(20, per: day))]]
        let rules = try [
            rule(
                "a",
                .ethereumToken(
                    address, chainIDs: [1], to: [.list("payees")], via: [.transaction, .eip3009, .safe(address)],
                    limit: [.init(5, per: day), .count(2, per: day, by: .subject)], feeLimit: .init(.ether(1), per: day)
                )),
            rule(
                "b",
                .ethereumCall(
                    chainIDs: [1], to: .any, functions: ["f(address to,uint8 n)"], where: filters, feeLimit: .unlimited)
            ),
            rule("c", .ethereumMessage(prefixes: ["Hi"], allowHashes: true)),
            rule("d", .ethereumTypedData(chainIDs: .any, to: .any, primaryTypes: ["T"], where: .any)),
            rule("e", .editLists(["payees"])), rule("f", .digest(limit: .count(3, per: day))),
        ]
        let shared = try Policy.SharedLimit(
            name: "all", rules: ["a", "b"], limit: Policy.CountLimit.count(7, per: day))
        let who = #""clients": ["c"], "keys": ["k"]"#
        let file = """
            {"deny": ["list:bad"], "limits": [{"name": "all", "rules": ["a", "b"], "count": 7, "per": "24h"}], "rules": [
             {"name": "a", \(who), "allow": "ethereum.token", "token": "\(address)", "chainIds": [1], "to": ["list:payees"],
              "via": ["transaction", "eip3009", "safe:\(address)"],
              "limit": [{"amount": "5", "per": "24h"}, {"count": 2, "per": "24h", "by": "subject"}],
              "feeLimit": {"amount": "1 ether", "per": "24h"}},
             {"name": "b", \(who), "allow": "ethereum.call", "chainIds": [1], "to": "any", "functions": ["f(address to,uint8 n)"],
              "where": {"to": {"in": ["self"]}, "n": {"max": "9", "limit": {"amount": "20", "per": "24h"}}}, "feeLimit": "none"},
             {"name": "c", \(who), "allow": "ethereum.message", "prefixes": ["Hi"], "allowHashes": true},
             {"name": "d", \(who), "allow": "ethereum.typedData", "chainIds": "any", "to": "any", "primaryTypes": ["T"],
              "where": "any"},
             {"name": "e", "clients": ["c"], "allow": "lists.edit", "lists": ["payees"]},
             {"name": "f", \(who), "allow": "digest", "limit": {"count": 3, "per": "24h"}}]}
            """
        #expect(try Policy(rules: rules, limits: [shared], deny: [.list("bad")]) == Policy(parsing: Array(file.utf8)))
    }

    @Test(arguments: [
        ("ethereum.transfer", #""1.5 ETHER""#, #""90m""#, "1500000000000000000", 5400),
        ("ethereum.call", "7", #""1d""#, "7", 86400),
        ("ethereum.deploy", #""30gwei""#, #"" 2 H""#, "30000000000", 7200),
        ("bitcoin.spend", #""0.01 btc""#, #""45s""#, "1000000", 45), ("bitcoin.spend", #""500""#, #""1s""#, "500", 1),
    ])
    func `a limit is read in its units`(allow: String, amount: String, per: String, units: String, seconds: Int) throws
    {
        let open = [
            "ethereum.call": #""chainIds": [1], "to": "any", "functions": "any", "where": "any""#,
            "bitcoin.spend": #""network": "any""#,
        ]
        let scope = open[allow] ?? #""chainIds": [1]"#
        let terms = #"\#(scope), "limit": {"amount": \#(amount), "per": \#(per)}"#
        let limit = try policy(allow, terms).rules[0].limits.first
        #expect(limit?.cap.description == units)
        #expect(limit?.window.seconds == seconds)
    }

    @Test(arguments: [
        ("ethereum.transfer", #""maxAmmount": "1 ether""#, "maxAmmount"),
        ("ethereum.transfer", #""functions": ["deposit()"]"#, "no meaning"),
        ("ethereum.transfer", #""token": "\#(address)""#, "no meaning"),
        ("ethereum.transfer", #""network": "mainnet""#, "no meaning"),
        ("ethereum.deploy", #""to": ["\#(address)"]"#, "no meaning"),
        ("ethereum.message", #""chainIds": [1]"#, "no meaning"),
        ("ethereum.typedData", #""limit": {"amount": 1, "per": "1h"}"#, "no meaning"),
        ("digest", #""maxAmount": 1"#, "no meaning"), ("bitcoin.spend", #""chainIds": [1]"#, "no meaning"),
        ("ethereum.send", "", "allow"), ("ethereum.token", "", "token"),
        ("ethereum.token", #""token": "\#(address)", "maxAmount": "1 ether""#, "smallest unit"),
        ("ethereum.transfer", #""to": null"#, "null"), ("ethereum.transfer", #""chainIds": []"#, "empty"),
        ("ethereum.transfer", #""chainIds": [0]"#, "zero"), ("ethereum.transfer", #""chainIds": 1"#, "array"),
        ("ethereum.transfer", #""maxFee": 1, "maxFee": 2"#, "maxFee"),
        ("ethereum.transfer", #""maxAmount": 1.5"#, "whole"), ("ethereum.transfer", #""maxAmount": -1"#, "negative"),
        ("ethereum.transfer", #""maxAmount": "1 btc""#, "maxAmount"),
        ("bitcoin.spend", #""maxFee": "1 ether""#, "maxFee"),
        ("ethereum.transfer", #""limit": {"amount": 1}"#, "per"),
        ("ethereum.transfer", #""feeLimit": "any""#, "not a limit"),
        ("ethereum.transfer", #""limit": {"amount": 1, "per": "1w"}"#, "length of time"),
        ("ethereum.transfer", #""limit": {"amount": 1, "per": "1.5h"}"#, "length of time"),
        ("ethereum.transfer", #""limit": {"amount": 1, "per": "9223372036854775807d"}"#, "length of time"),
        ("ethereum.transfer", #""limit": {"amount": 1, "per": "0s"}"#, "limit nothing"),
        ("ethereum.transfer", #""limit": {"amount": 1, "per": "1h", "each": "key"}"#, "unknown"),
        ("ethereum.transfer", #""to": ["0x9d8a62f656a8d1615C1294fd71e9CFb3E4855A4F"]"#, "checksum"),
        ("ethereum.transfer", #""to": ["descriptor:vault"]"#, "descriptor"),
        ("ethereum.call", #""functions": ["deposit(uint amount)"]"#, "signature"),
        ("bitcoin.spend", #""to": ["\#(address)"]"#, "Bitcoin address"),
        ("bitcoin.spend", #""network": "signet", "to": ["bc1qcr8te4kr609gcawutmrza0j4xv80jy8z306fyu"]"#, "mainnet"),
    ])
    func `a field that is unknown, misplaced or ambiguous rejects the policy`(
        allow: String, terms: String, cause: String
    ) {
        let error = failure { try policy(allow, terms) }
        #expect(error?.code == .badInput)
        #expect(error?.message.contains(cause) == true, "\(error?.message ?? "")")
    }

    @Test(arguments: ["[]", #"[""]"#, #"["hot, cold"]"#, #"["hot@"]"#, #"["hot@0"]"#, #"["hot?"]"#, #""hot""#])
    func `keys that can match nothing are rejected`(keys: String) {
        #expect(failure { try policy("digest", keys: keys) }?.code == .badInput)
    }

    @Test func `a name is given to one rule, and cannot steer a terminal`() throws {
        let rule = try policy("digest").rules[0]
        #expect(failure { try Policy(rules: [rule, rule]) }?.code == .badInput)
        #expect(failure { try Policy.Rule(name: "a\u{1B}[2J", clients: ["c"], keys: ["k"], allow: .digest) } != nil)
    }

    @Test(arguments: [
        ("hot", "hot", true), ("hot", "hot2", false), ("hot", "Hot", false), ("hot@2", "hot", true),
        ("hot@1", "hot", false), ("*", "hot", true), ("deposit-*", "deposit-", true), ("deposit-*", "deposit", false),
        ("deposit-*", "my-deposit-1", false), ("*-eu", "hot-eu", true), ("*-eu", "hot-eu2", false),
        ("a*a", "a", false), ("a*b*ab", "abab", true), ("a*b*ab", "aab", false), ("a.c", "abc", false),
    ])
    func `a pattern matches whole names`(pattern: String, name: String, matches: Bool) throws {
        #expect(try policy("digest", keys: #"["\#(pattern)"]"#).rules[0].names(key: name, version: 2) == matches)
    }

    @Test func `a damaged file is rejected, or is shown as it was read`() throws {
        let terms = """
            "token": "\(Self.address)", "chainIds": [1], "limit": {"amount": "1000000", "per": "24h"}, "feeLimit": "none"
            """
        let file = Array(try policy("ethereum.token", terms).description.utf8)
        var random = SeededRandom(seed: 8)
        for _ in 0..<500 {
            do {
                let policy = try Policy(parsing: random.mutate(file))
                #expect(try Policy(parsing: Array(policy.description.utf8)) == policy)
            } catch {
                #expect(CofferError(error).code == .badInput)
            }
        }
    }
}
