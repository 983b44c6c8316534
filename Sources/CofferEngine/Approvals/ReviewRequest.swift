import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords

/// Asks for a request together with what helps a person to judge it: all that would move, and what the wallet knows of
/// each recipient. That names the address lists, so no client may ask.
package struct ReviewRequest: Request {
    /// Each recipient costs two searches of the journal, and a look into every list.
    private static let mostRecipients: Int = 50

    private let status: RequestStatusRequest

    package init(_ id: String) {
        status = RequestStatusRequest(id)
    }

    package func perform(in context: RequestContext) throws -> JSON {
        let manifest = try context.records.snapshot().overseen(by: context.principal).manifest
        let record = try status.perform(in: context)
        var json = record.json
        guard let payload = record.approval?.terms["payload"] else { return json }
        let effect = try Effect(of: JSONField(payload))
        // A request that has been carried out is no earlier payment of its own recipient.
        let end = record.state.isOpen ? .max : record.firstEntry
        let recipients = try effect.movements.compactMap(\.recipient).distinct.prefix(Self.mostRecipients).compactMap {
            try Self.recipient($0, before: end, manifest: manifest, in: context)
        }
        json["review"] = .members([
            "chain": effect.chain.map(JSON.string), "movements": .array(effect.movements.map(\.json)),
            "details": .strings(effect.isDifference ? [] : effect.lines.map(\.printable)),
            "recipients": .array(recipients),
        ])
        return json
    }

    /// Nil for a Bitcoin script that has no address.
    private static func recipient(_ text: String, before end: Int, manifest: Manifest, in context: RequestContext)
        throws
        -> JSON?
    {
        guard let address = try? ListedAddress(parsing: text) else { return nil }
        let lists = try manifest.lists.keys.sorted().filter {
            try context.engine.lists.list($0, contains: address, in: manifest) == true
        }
        return .members([
            "address": .string(text), "lists": .strings(lists),
            "paid": try payments(to: text, before: end, in: context.journal),
        ])
    }

    /// When an address was first and last paid before the entry `end`; null if it never was, and nil if a bounded search cannot tell.
    private static func payments(to address: String, before end: Int, in journal: Journal) throws -> JSON? {
        var query = JournalQuery()
        (query.paid, query.limit, query.order) = (address, 1, .oldest)
        let oldest = try journal.page(query)
        guard let first = oldest.entries.first else { return oldest.next == nil ? JSON.null : JSON?.none }
        guard first.head.sequence < end else { return JSON.null }
        (query.order, query.cursor) = (.newest, end)
        guard let last = try journal.page(query).entries.first else { return JSON?.none }
        return .members(["first": first.json["time"], "last": last.json["time"]])
    }
}

extension Movement {
    /// Only a plain payment has an `amount`, since that of a call says little of what the call does.
    fileprivate var json: JSON {
        let token: JSON? = if case .token(let address) = asset { .string(address.description) } else { JSON?.none }
        return .members([
            "amount": (isPayment ? asset : nil).map { .string($0.format(amount)) }, "token": token,
            "recipient": recipient.map(JSON.string), "description": .string(description.printable),
        ])
    }
}
