import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem
import CofferVault

/// An address list, and what a change did to it.
public struct AddressListSummary: Hashable, Sendable {
    /// The list's name.
    public let name: String
    /// How many addresses it has.
    public let count: Int
    /// How many the change added. One that was there already does not count.
    public let added: Int
    /// How many the change removed.
    public let removed: Int

    package var json: JSON {
        ["name": .string(name), "count": .integer(count), "added": .integer(added), "removed": .integer(removed)]
    }
}

/// A change of one address list.
package struct ListEdit: Sendable {
    let name: String
    /// Whether the list is to hold `add` and nothing else.
    let replaces: Bool
    /// Both are in order and distinct.
    let add: [ListedAddress]
    let remove: [ListedAddress]

    /// The most addresses that the journal names of one change.
    private static let mostNamed: Int = 10_000

    package init(setting name: String, to addresses: [ListedAddress]) throws {
        try self.init(name, replaces: true, add: addresses, remove: [])
    }

    package init(_ name: String, add: [ListedAddress], remove: [ListedAddress]) throws {
        try self.init(name, replaces: false, add: add, remove: remove)
        let removed = Set(remove)
        guard let both = add.first(where: removed.contains) else { return }
        throw CofferError(.badInput, "\(both) is to be both added and removed", hint: "give it once")
    }

    private init(_ name: String, replaces: Bool, add: [ListedAddress], remove: [ListedAddress]) throws {
        func ordered(_ addresses: [ListedAddress]) -> [ListedAddress] {
            addresses.sorted().reduce(into: []) { if $0.last != $1 { $0.append($1) } }
        }
        (self.name, self.replaces) = (try checkedName(name, of: "list"), replaces)
        (self.add, self.remove) = (ordered(add), ordered(remove))
        guard self.add.count <= AddressLists.capacity else { throw CofferError.listTooLong }
    }

    var action: JournalAction { replaces ? .listSet : .listEdit }

    /// The edit as a service takes it.
    package var change: JSONChange {
        let (added, removed) = (JSON.strings(add.map(\.description)), JSON.strings(remove.map(\.description)))
        return replaces
            ? JSONChange(.setList, ["name": .string(name), "addresses": added])
            : JSONChange(.editList, ["name": .string(name), "add": added, "remove": removed])
    }

    /// What is asked for: the addresses or, if they are many, their number and the SHA-256 of their stored forms.
    var terms: JSON {
        func named(_ addresses: [ListedAddress]) -> JSON {
            guard addresses.count > Self.mostNamed else { return .strings(addresses.map(\.description)) }
            var hasher = SHA256()
            for address in addresses { hasher.update([UInt8(address.bytes.count)] + address.bytes) }
            return ["count": .integer(addresses.count), "sha256": .string(hasher.finalized().description)]
        }
        return replaces
            ? ["list": .string(name), "addresses": named(add)]
            : ["list": .string(name), "add": named(add), "remove": named(remove)]
    }

    /// `permit` throws unless the principal may make the change under a manifest, and gives the rule that lets them.
    func apply(in context: RequestContext, permit: (Snapshot) throws -> String? = { _ in nil }) throws
        -> AddressListSummary
    {
        let (records, journal, lists) = (context.records, context.journal, context.engine.lists)
        let first = try records.snapshot()
        _ = try permit(first)
        try check(in: first.manifest)
        try journal.recordBeginning(of: JournalDraft(action.beginning, by: context.principal, details: terms))
        let (summary, unchanged) = try records.edit { snapshot, edit -> (AddressListSummary, JournalDraft?) in
            var manifest = snapshot.manifest
            let rule = try permit(snapshot)
            try check(in: manifest)
            let change =
                try replaces
                ? lists.replacing(name, with: add, in: manifest)
                : lists.editing(name, add: add, remove: remove, in: manifest)
            manifest.lists[name] = change.head ?? manifest.lists[name]
            let summary = AddressListSummary(
                name: name, count: manifest.lists[name]?.count ?? 0, added: change.added, removed: change.removed)
            var details = summary.json
            (details["name"], details["list"], details["rule"]) = (nil, .string(name), rule.map(JSON.string))
            let draft = JournalDraft(action, by: context.principal, details: details)
            guard change.head != nil else { return (summary, draft) }
            try journal.owe([draft], in: &manifest)
            edit.changes = change.puts
            try records.put(next: &manifest, in: &edit)
            edit.changes += change.removals
            return (summary, nil)
        }
        if let unchanged { try journal.append([unchanged]) } else { try journal.writeOwedEntries() }
        return summary
    }

    func check(in manifest: Manifest) throws {
        guard let head = manifest.lists[name] else {
            if add.isEmpty, !remove.isEmpty { _ = try manifest.list(named: name) }
            guard manifest.lists.count >= AddressLists.mostLists else { return }
            throw CofferError.tooLarge(
                "a wallet may have at most \(AddressLists.mostLists) address lists", hint: "delete one")
        }
        // An export that failed leaves an empty file, which would drop every customer or lift every sanction at once.
        guard replaces, add.isEmpty, head.count > 0 else { return }
        throw CofferError(
            .refused,
            "there are no addresses to set, and the list \"\(name)\" has \(head.count.counted("address", "addresses"))",
            hint: "check the input; to empty the list on purpose, remove its addresses")
    }
}

/// The operator's change of an address list.
package struct EditListRequest: ChangeRequest {
    let edit: ListEdit

    package init(_ edit: ListEdit) {
        self.edit = edit
    }

    /// Even a removal can grant, since a list may be one that forbids.
    package func grant(in context: RequestContext) throws -> JSON? {
        try edit.check(in: context.records.snapshot().manifest)
        return edit.action.granting(edit.terms)
    }

    package func apply(in context: RequestContext) throws -> AddressListSummary { try edit.apply(in: context) }
}

/// A client's change of an address list, under a rule that names the list.
package struct PatchListRequest: Request {
    let edit: ListEdit

    package init(_ name: String, add: [ListedAddress], remove: [ListedAddress]) throws {
        edit = try ListEdit(name, add: add, remove: remove)
    }

    package func perform(in context: RequestContext) throws -> AddressListSummary {
        guard context.principal.client != nil else { return try context.perform(EditListRequest(edit)) }
        let (operation, principal) = (
            RequestOperation(.listEdit, intent: .editList(name: edit.name)), context.principal
        )
        return try operation.refusing(principal) {
            let first = try rule(for: principal, in: context.records.snapshot())
            if first?.approval != nil {
                try context.useApproval(of: edit.action.granting(edit.terms), intent: operation.intent) { snapshot in
                    try ApprovalClaim.Demand(of: rule(for: principal, in: snapshot).map { [$0] } ?? [])
                }
            }
            return try edit.apply(in: context) { snapshot in
                let rule = try rule(for: principal, in: snapshot)
                guard rule?.approval == nil || rule == first else {
                    throw CofferError(.failed, "the policy changed meanwhile", hint: "ask again")
                }
                return rule?.name
            }
        }
    }

    private func rule(for principal: Principal, in snapshot: Snapshot) throws -> Policy.Rule? {
        let view = try snapshot.seen(by: principal)
        try view.requireNotFrozen()
        let rule = try view.clientRules?.rule(allowing: .editList(name: edit.name), keys: [])
        // Under a pattern, a client could fill the manifest with lists of its own naming.
        if rule?.editedLists.contains(where: { $0.text == edit.name }) != true {
            _ = try snapshot.manifest.list(named: edit.name)
        }
        return rule
    }
}

/// Deletes an address list. A rule that names it then admits nobody by it.
package struct DeleteListRequest: ChangeRequest {
    let name: String

    package init(name: String) {
        self.name = name
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        _ = try context.records.snapshot().manifest.list(named: name)
        return JournalAction.listDelete.granting(["list": .string(name)])
    }

    package func apply(in context: RequestContext) throws {
        try context.records.edit { snapshot, edit in
            var manifest = snapshot.manifest
            let head = try manifest.list(named: name)
            guard !manifest.policy.policy.forbiddingLists.contains(name) else {
                throw CofferError(
                    .refused,
                    "the policy forbids what the list \"\(name)\" holds, and would refuse every payment without it",
                    hint: "take the list out of the policy first")
            }
            manifest.lists[name] = nil
            let details: JSON = ["list": .string(name), "removed": .integer(head.count)]
            try context.journal.owe([JournalDraft(.listDelete, by: context.principal, details: details)], in: &manifest)
            try context.records.put(next: &manifest, in: &edit)
            edit.changes += try context.engine.lists.removals(of: name)
        }
        try context.journal.writeOwedEntries()
    }
}

extension Engine {
    /// The addresses of a list: Ethereum's first, in the order of their bytes.
    package func addresses(inList name: String) throws -> some Sequence<ListedAddress> {
        try vault.records.withSnapshot { try lists.addresses(of: name, in: $0.manifest) }
    }
}
