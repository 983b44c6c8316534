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
            "chainIds": [1, "0x89"], "to": ["\(contract)", "key:cold*@2"], "token": "\(contract)",
            "functions": ["transfer(address,uint256)", "f((bytes32,int8[2])[])"], "primaryTypes": ["Permit"],
            "network": "mainnet", "maxAmount": "1000", "maxFee": 20000, "limit": ["amount": "5000", "per": "24h"],
        ]
        let ofEachKind = Policy.Kind.allCases.map { kind in
            var rule: JSON = [
                "name": "rule", "clients": ["pay*"], "keys": ["hot", "*@1"], "allow": "\(kind.rawValue)",
            ]
            for name in kind.fields { rule[name] = terms[name] }
            if kind == .bitcoinSpend { (rule["to"], rule["maxFee"]) = (["descriptor:vault", "key:cold"], "0.001 btc") }
            return (["rules": [rule]] as JSON).bytes
        }
        return try ofEachKind + [Seeds.file("Examples/payout-day/policy.json")]
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let policy = try unlessRefused({ try Policy(parsing: input) }) else { return false }
        try require(Policy(parsing: Array(policy.description.utf8)) == policy, "its text reads back")
        let rules = policy.rules.filter { $0.names(client: "payroll") }
        for intent in intents {
            let decision = try Decision(of: intent, keys: [("hot", 1)], by: rules) { _ in
                [.key(name: "cold", version: 2, coinType: nil)]
            }
            if decision.allowing.isEmpty { try requirePrintable(decision.refusal(among: rules).description) }
        }
        return true
    }
}
