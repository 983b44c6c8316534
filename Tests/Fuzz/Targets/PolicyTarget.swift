import Coffer

@testable import CofferPolicy

/// A policy reads back from its own text, and can judge any request.
struct PolicyTarget: FuzzTarget {
    static let name = "policy"

    private let intents: [Intent]

    init(folder: String) throws {
        let requests = try Seeds.members("input", in: Seeds.cases("ethereum"))
        let found = requests.compactMap { try? EthereumInspection(parsing: $0).intent }
        let spend = try SampleKeys().review(Seeds.psbts()[0]).intent
        intents = found.map(Intent.ethereum) + [.bitcoin(spend), .createKey, .deriveAddresses]
    }

    func seeds() throws -> [[UInt8]] {
        let contract = try EthereumAddress(bytes: Array(repeating: 0x35, count: 20))
        let terms: JSON = [
            "chainIds": [1, "0xa"], "to": ["\(contract)", "key:cold*@2", "list:payees"], "token": "\(contract)",
            "functions": ["transfer(address to,uint256 value)", "f((bytes32,int8[2])[])"], "primaryTypes": ["Permit"],
            "where": ["to": ["notIn": ["self"]], "value": ["max": 9, "limit": ["amount": 99, "per": "1h"]]],
            "network": "mainnet", "maxAmount": "1000", "maxFee": 20000, "via": ["transaction", "safe:\(contract)"],
            "limit": [["count": 5, "per": "24h", "by": "subject"]], "feeLimit": ["amount": "5000", "per": "24h"],
            "prefixes": ["Sign in"], "maxOutput": "1 btc", "lists": ["payees"],
            "approval": ["by": ["treasury-*"], "quorum": 2, "expires": "2h", "delay": "1m"],
        ]
        let ofEachKind = Policy.Kind.allCases.map { kind in
            var rule: JSON = ["name": "rule", "clients": ["pay*"], "allow": "\(kind.rawValue)"]
            for name in kind.fields { rule[name] = name == "keys" ? ["hot", "*@1"] : terms[name] }
            if kind == .bitcoinSpend { (rule["to"], rule["maxFee"]) = (["descriptor:vault", "key:cold"], "0.001 btc") }
            if kind == .ethereumToken { rule["approval"]?["above"] = ["amount": "10", "per": "1h"] }
            var policy: JSON = ["deny": ["list:sanctions"], "rules": [rule]]
            if kind.fields.contains("limit") {
                policy["limits"] = [["name": "all", "rules": ["r*"], "count": 9, "per": "1d"]]
            }
            return policy.bytes
        }
        return try ofEachKind + [Seeds.file("Examples/payout-day/policy.json")]
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let policy = try unlessRefused({ try Policy(parsing: input) }) else { return false }
        try require(Policy(parsing: Array(policy.description.utf8)) == policy, "its text reads back")
        for intent in intents {
            let request = Policy.Request(client: "payroll", keys: [("hot", 1)], intent: intent)
            guard case .deny(let denial) = try policy.decide(request, book: Book()) else { continue }
            try requirePrintable(denial.error.description)
        }
        return true
    }

    /// Every address is of the key `cold`, and in the list `payees`.
    private struct Book: AddressBook {
        func holders(of destination: Destination) -> [AddressHolder] { [.key(name: "cold", version: 2, coinType: nil)] }
        func list(_ name: String, contains address: ListedAddress) -> Bool? { name == "payees" }
    }
}
