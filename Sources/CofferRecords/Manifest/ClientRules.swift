import CofferEncoding
import CofferPolicy

/// What one client may do under one manifest: the rules that name it.
package final class ClientRules: Sendable {
    package let storedRules: [StoredRule]
    package let rules: [Policy.Rule]

    /// Refuses a client that the manifest does not list.
    package init(of client: String, in manifest: Manifest) throws {
        guard manifest.clients.contains(where: { $0.name == client }) else {
            throw CofferError(
                .refused, "there is no client \(client.quoted): it was revoked, or never added",
                advice: "\(.listClients)")
        }
        storedRules = manifest.policy.storedRules.filter { $0.rule.names(client: client) }
        rules = storedRules.map(\.rule)
    }

    package func sees(key name: String, version: Int) -> Bool {
        storedRules.contains { $0.rule.names(key: name, version: version) }
    }

    /// What the accounts of all keys that the client sees begin with, in order, and none the start of another.
    package var keyPrefixes: [String] {
        Set(rules.flatMap(\.keys).map(\.prefix)).sorted().reduce(into: []) { prefixes, prefix in
            if prefixes.last.map(prefix.hasPrefix) != true { prefixes.append(prefix) }
        }
    }

    /// The name of the first rule that allows something which spends nothing and has no recipient.
    package func rule(allowing intent: Intent, key name: String, version: Int?) throws -> String {
        let decision = try Decision(of: intent, keys: [(name, version)], by: rules) { _ in [] }
        guard let first = decision.allowing.first else { throw decision.refusal(among: rules) }
        return rules[first.rule].name
    }
}
