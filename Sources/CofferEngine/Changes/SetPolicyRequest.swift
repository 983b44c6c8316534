import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords

/// Puts a policy in force. What was spent stays counted.
package struct SetPolicyRequest: ChangeRequest {
    let policy: Policy

    package init(_ policy: Policy) {
        self.policy = policy
    }

    /// It holds the policy in force too, so an approval lapses if that changes first.
    package func grant(in context: RequestContext) throws -> JSON? {
        let before = try context.records.snapshot().manifest.policy.policy
        return JournalAction.policySet.granting(["before": before.json, "after": policy.json])
    }

    package func apply(in context: RequestContext) throws {
        let details: JSON = [
            "rules": .integer(policy.rules.count), "sha256": .string(SHA256.hash(policy.json.bytes).description),
        ]
        try context.journal.grant(.policySet, by: context.principal, details: details) {
            $0.policy = $0.policy.replaced(by: policy, in: $0.generation + 1)
        }
    }
}
