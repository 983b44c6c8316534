import CofferEncoding
import CofferPolicy
import CofferTestSupport
import Testing

/// Policies as format 1 stored them, in which a rule allowed whatever it left out.
struct StoredPolicyTests {
    private static let token = #""token": "0x3535353535353535353535353535353535353535""#
    private static let limit = #""limit": {"amount": "5", "per": "1h"}"#

    private func file(_ allow: String, _ rules: [String]...) -> [UInt8] {
        let written = rules.enumerated().map { place, terms in
            let fields = [#""name": "r\#(place)", "clients": ["c"], "keys": ["k"], "allow": "\#(allow)""#] + terms
            return "{\(fields.joined(separator: ", "))}"
        }
        return Array(#"{"rules": [\#(written.joined(separator: ", "))]}"#.utf8)
    }

    private func stored(_ file: [UInt8]) throws -> Policy { try Policy(stored: JSONField(JSON(parsing: file))) }

    @Test(arguments: [
        ("ethereum.transfer", [], "chainIds to feeLimit"), ("ethereum.transfer", [#""chainIds": [1]"#, limit], ""),
        ("ethereum.token", [token], "chainIds to feeLimit"),
        ("ethereum.token", [token, #""chainIds": [1]"#, limit], "feeLimit"),
        ("ethereum.call", [], "chainIds to functions where feeLimit"),
        ("ethereum.call", [#""functions": ["deposit()"]"#], "chainIds to feeLimit"),
        ("ethereum.call", [#""functions": ["approve(address,uint256)"]"#], "chainIds to where feeLimit"),
        ("ethereum.deploy", [], "chainIds feeLimit"), ("ethereum.message", [], ""),
        ("ethereum.typedData", [], "chainIds to primaryTypes where"), ("ethereum.authorization", [], "chainIds to"),
        ("bitcoin.spend", [], "network to feeLimit"), ("bitcoin.spend", [limit], "network"),
        ("digest", [], ""), ("keys.create", [], ""), ("addresses.derive", [], ""),
    ])
    func `what a rule left open is written out, and can be set again`(allow: String, terms: [String], open: String)
        throws
    {
        let added = open.split(separator: " ").map { #""\#($0)": "\#($0 == "feeLimit" ? "none" : "any")""# }
        #expect(try stored(file(allow, terms)) == Policy(parsing: file(allow, terms + added)))
    }

    @Test func `a policy that could not be set today still loads, and loads again as it was written out`() throws {
        let faults = [
            "unreachable": file("ethereum.transfer", [#""chainIds": [1]"#, Self.limit], [#""chainIds": [1]"#]),
            "coins differ": file("ethereum.transfer", [#""chainIds": [1, 137]"#, Self.limit]),
            "signature": file("ethereum.call", [#""functions": ["f(uint8,,)", "g(bool[0])"]"#]),
        ]
        for (cause, file) in faults {
            let policy = try stored(file)
            let written = Array(policy.description.utf8)
            #expect(try stored(written) == policy)
            #expect(failure { try Policy(parsing: written) }?.message.contains(cause) == true, "\(cause)")
        }
    }
}
