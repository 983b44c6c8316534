import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem
import CofferVault

/// What the operator and every user may read of a wallet, as JSON. The command prints the same from it on the wallet's
/// machine and through a service.
package enum Report: Request {
    case status, clients, users, quorum, lists, policyHistory, journalHead
    case list(named: String)
    /// The policy in force, or else the one that was when a journal entry was made.
    case policy(atEntry: Int?)
    /// The status, with how many requests were signed and refused in each of the last 24 hours.
    case activity
    /// The user who asks.
    case me
    /// The newest version of every key, or else every version of one name.
    case keys(named: String?)

    package func perform(in context: RequestContext) throws -> JSON {
        let snapshot = try context.records.snapshot().overseen(by: context.principal)
        let manifest = snapshot.manifest
        switch self {
        case .status: return try context.vault.status().json
        case .activity:
            var status = try context.vault.status().json
            // The rest of the status must show while the journal cannot be read.
            let activity = try? context.journal.currentState(as: Activity.self)
            status["activity"] = activity.map { $0.state.json(at: $0.time) } ?? JSON.null
            return status
        case .policy(let sequence):
            return try (sequence.map(context.engine.policy(atEntry:)) ?? manifest.policy.policy).json
        case .policyHistory: return .array(try context.engine.policyHistory().map(\.entry.json))
        case .lists:
            return .array(
                manifest.lists.sorted { $0.key < $1.key }.map { ["name": .string($0), "count": .integer($1.count)] })
        case .list(let name): return .strings(try context.engine.addresses(inList: name).map(\.description))
        case .journalHead: return try context.journal.head().json
        case .quorum: return ["quorum": .integer(manifest.quorum)]
        case .users: return .array(manifest.users.map(\.json))
        case .me: return context.principal.user.flatMap(manifest.user(named:))?.json ?? .null
        case .clients:
            let uses = try context.engine.authenticator.uses.lastUses(of: manifest.clients.map(\.name))
            return .array(
                zip(manifest.clients, uses).map { client, use in
                    var json = client.json
                    json["lastUsed"] = use.map { .string(WallClock.timestamp($0)) } ?? JSON.null
                    return json
                })
        case .keys(let name?):
            return .array(
                try context.vault.catalog.versions(of: checkedName(name, of: "key"), in: snapshot).map(\.key.json))
        case .keys(nil):
            var keys: [JSON] = []
            try context.vault.catalog.forEachKey(allVersions: false, as: .operator) { keys.append($0.json) }
            return .array(keys)
        }
    }
}

/// Asks for a page of the journal, as the operator or a user.
package struct JournalPageRequest: Request {
    let query: JournalQuery

    package init(_ query: JournalQuery) {
        self.query = query
    }

    package func perform(in context: RequestContext) throws -> JournalPage {
        try context.records.snapshot().overseen(by: context.principal)
        return try context.journal.page(query)
    }
}
