import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

/// Makes a key. A client needs a rule for that, and no rule lets it make one that can leave the wallet.
package struct NewKeyRequest: Request {
    let name: String
    let kind: Key.Kind
    let isExportable: Bool

    package init(name: String, kind: Key.Kind, isExportable: Bool = false) {
        (self.name, self.kind, self.isExportable) = (name, kind, isExportable)
    }

    package func perform(in context: RequestContext) throws -> Key {
        try RequestOperation(.keyNew).refusing(context.principal) {
            try context.vault.keys(for: context.principal).makeKey(named: name, kind: kind, isExportable: isExportable)
            {
                try allowingRule(in: $0, context: context)
            }
        }
    }

    /// The rule that lets a client make the key; nil for the operator.
    func allowingRule(in snapshot: Snapshot, context: RequestContext) throws -> String? {
        let view = try snapshot.seen(by: context.principal)
        try view.requireNotFrozen()
        guard let rule = try view.clientRules?.rule(allowing: .createKey, key: name, version: nil) else { return nil }
        guard !isExportable else {
            throw CofferError(.refused, "a client cannot make an exportable key", hint: "ask the operator to make it")
        }
        try context.records.requireRoomForClients()
        return rule
    }
}

/// Finds the key that a reference names: `NAME` for its newest version, or `NAME@VERSION`.
package struct KeyRequest: Request {
    let reference: String

    package init(_ reference: String) {
        self.reference = reference
    }

    package func perform(in context: RequestContext) throws -> Key {
        try context.records.withSnapshot(as: context.principal) {
            try context.vault.catalog.record(of: reference, in: $0).key
        }
    }
}

/// Lists the keys that the principal can see.
package enum KeyListRequest: ListingRequest {
    case newestVersions, allVersions

    package func forEach(in context: RequestContext, _ body: (Key) throws -> Void) throws {
        try context.vault.catalog.forEachKey(allVersions: self == .allVersions, as: context.principal, body)
    }
}
