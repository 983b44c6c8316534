import CofferEncoding
import CofferPolicy
import CofferRecords
import CofferVault

extension Engine {
    /// What the policy in force says that the operator may not have meant.
    package func policyWarnings() throws -> [String] {
        try vault.records.withSnapshot { snapshot in
            let (manifest, policy) = (snapshot.manifest, snapshot.manifest.policy.policy)
            let clients = Set(manifest.clients.map(\.name))
            let denying = (policy.denied?.lists.sorted() ?? []).filter { manifest.lists[$0] == nil }.map {
                "\"deny\" names the list \($0), which does not exist: until it does, no client can pay or call anyone"
            }
            return try denying
                + policy.rules.flatMap { rule in
                    try warnings(about: rule, clients: clients, in: snapshot).map { "the rule \"\(rule.name)\" \($0)" }
                }
        }
    }

    private func warnings(about rule: Policy.Rule, clients: Set<String>, in snapshot: Snapshot) throws -> [String] {
        let sets = rule.addressSets.allowed + rule.addressSets.excluded
        let named = (rule.kind == .createKeys ? [] : rule.keys) + sets.flatMap(\.keys).sorted { $0.text < $1.text }
        let keys = try named.filter(\.isExact).filter { name in
            let version = name.version ?? snapshot.manifest.history(of: name.text).newest
            return try version.flatMap { try vault.catalog.record(named: name.text, version: $0, in: snapshot) } == nil
        }
        let labels = try sets.flatMap(\.descriptorLabels).sorted().filter {
            try vault.records.read(DescriptorRecord.self, DescriptorRecord.account(label: $0)).value == nil
        }
        let lists = Set(sets.flatMap(\.lists)).sorted().filter { snapshot.manifest.lists[$0] == nil }
        var absent = rule.clients.filter { $0.isExact && !clients.contains($0.text) }.map { "client \($0)" }
        absent += keys.map { "key \($0)" } + labels.map { "descriptor \($0)" } + lists.map { "list \($0)" }
        var warnings = absent.map { "names the \($0), which does not exist" }
        if rule.kind == .ethereumCall, rule.approval?.hasAllowance == true {
            warnings.append(
                "has an \"above\" that counts only the coin sent with a call, and no token that the call moves")
        }
        if rule.kind == .digest { warnings.append("allows digests, which escape every other rule for its keys") }
        let (amounts, open) = (rule.limits.filter { $0.measure == .amount }, rule.openFields)
        if rule.kind == .ethereumToken, !amounts.isEmpty, open.contains("feeLimit") {
            warnings.append("limits tokens and not fees: its clients can burn all the ether of its keys")
        }
        func haveNoTotal(_ limits: [Policy.Limit]) -> Bool {
            !limits.isEmpty
                && limits.allSatisfy {
                    $0.partition == .subject || $0.partition == .to && rule.addressSets.allowed.isEmpty
                }
        }
        let fees = rule.limits.filter { $0.measure == .fee } + (rule.kind == .ethereumToken ? [] : amounts)
        if haveNoTotal(amounts) || haveNoTotal(fees) {
            warnings.append(
                "has no limit on its total\(haveNoTotal(amounts) ? "" : " of fees"): "
                    + "its clients can name as many subjects or recipients as they like")
        }
        return warnings
    }
}
