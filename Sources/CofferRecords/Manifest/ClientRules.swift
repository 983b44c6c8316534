import CofferEncoding
import CofferPolicy

/// What one client may do under one manifest.
package final class ClientRules: Sendable {
    package let client: String
    package let stored: StoredPolicy

    /// Refuses a client that the manifest does not list.
    package init(of client: String, in manifest: Manifest) throws {
        guard manifest.clients.contains(where: { $0.name == client }) else {
            throw CofferError(
                Refusal(.noRule), "there is no client \(client.quoted): it was revoked, or never added",
                advice: "\(.listClients)")
        }
        (self.client, stored) = (client, manifest.policy)
    }

    package func sees(key name: String, version: Int) -> Bool {
        stored.policy.shows(key: name, version: version, to: client)
    }

    /// What the accounts of all keys that the client sees begin with, in order, and none the start of another.
    package var keyPrefixes: [String] {
        let keys = stored.policy.places(ofRulesFor: client).flatMap { stored.policy.rules[$0].keys }
        return Set(keys.map(\.prefix)).sorted().reduce(into: []) { prefixes, prefix in
            if prefixes.last.map(prefix.hasPrefix) != true { prefixes.append(prefix) }
        }
    }

    /// The name of the first rule that allows something of a key which spends nothing and has no recipient.
    package func rule(allowing intent: Intent, key name: String, version: Int?) throws -> String {
        try rule(allowing: intent, keys: [(name, version)]).name
    }

    /// The first rule that allows something which spends nothing and has no recipient.
    package func rule(allowing intent: Intent, keys: [(name: String, version: Int?)]) throws -> Policy.Rule {
        switch try stored.policy.decide(
            Policy.Request(client: client, keys: keys, intent: intent), book: EmptyAddressBook())
        {
        case .allow(let grants): stored.policy.rules[grants[0].rule]
        case .deny(let denial): throw denial.error
        }
    }
}
