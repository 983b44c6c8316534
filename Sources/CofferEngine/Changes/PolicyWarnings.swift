import CofferEncoding
import CofferPolicy
import CofferRecords
import CofferVault

extension Engine {
    /// What the policy in force says that the operator may not have meant.
    package func policyWarnings() throws -> [String] {
        try vault.records.withSnapshot { snapshot in
            try snapshot.manifest.policy.storedRules.flatMap { stored in
                // The policy is in force by now, so spending that cannot be counted is no failure of setting it.
                let uncounted = (try? uncountedSpending(beside: stored, in: snapshot.manifest)) ?? []
                return try (warnings(about: stored.rule, in: snapshot) + uncounted).map {
                    "the rule \"\(stored.rule.name)\" \($0)"
                }
            }
        }
    }

    private func warnings(about rule: Policy.Rule, in snapshot: Snapshot) throws -> [String] {
        let clients = rule.clients.filter { name in
            name.isExact && !snapshot.manifest.clients.contains { name.matches($0.name) }
        }
        let named = (rule.kind == .createKeys ? [] : rule.keys) + (rule.recipients?.keys ?? [])
        let keys = try named.filter(\.isExact).filter { name in
            let version = name.version ?? snapshot.manifest.history(of: name.text).newest
            return try version.flatMap { try vault.catalog.record(named: name.text, version: $0, in: snapshot) } == nil
        }
        let labels = try (rule.recipients?.descriptorLabels.sorted() ?? []).filter {
            try vault.records.read(DescriptorRecord.self, DescriptorRecord.account(label: $0)).value == nil
        }
        let absent =
            clients.map { "client \($0)" } + keys.map { "key \($0)" } + labels.map { "descriptor \($0)" }
        var warnings = absent.map { "names the \($0), which does not exist" }
        if rule.kind == .digest { warnings.append("allows digests, which escape every other rule for its keys") }
        if rule.kind == .ethereumToken, rule.limit != nil {
            warnings.append("limits tokens and not fees: its clients can burn all the ether of its keys")
        }
        return warnings
    }

    /// A rule that was split off another has its whole limit, though its keys may have used up the other's.
    private func uncountedSpending(beside stored: StoredRule, in manifest: Manifest) throws -> [String] {
        guard stored.since == manifest.generation, let window = stored.rule.limit?.window, let asset = stored.rule.asset
        else { return [] }
        let older = manifest.policy.storedRules.filter {
            $0.since < stored.since && $0.rule.kind == stored.rule.kind && $0.rule.asset == asset
        }
        return try older.compactMap { other in
            let spent = try limits.currentEvaluator(for: []).spent(by: other, in: window, exactly: true) ?? .max
            return spent == .zero
                ? nil
                : "is new, and its limit does not count the \(asset.format(spent)) spent under \"\(other.rule.name)\""
        }
    }
}
