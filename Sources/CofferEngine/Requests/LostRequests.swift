import CofferEncoding
import CofferJournal
import CofferRecords

// A journal that was restored, rolled back or started anew has forgotten some idempotency keys. A client's retry would
// then look like a new payment, get a new nonce, and pay twice. So sends under unknown keys are held until the operator
// says that no such retry will come.

extension Journal {
    /// The entry that records the last loss of journal entries, or nil if there was none or sends have been resumed
    /// since.
    fileprivate func unsettledLoss() throws -> JournalEntry? {
        try reader.newestEntry(tagged: JournalDraft.lossTag).flatMap {
            $0.action == JournalAction.requestResume.name ? nil : $0
        }
    }

    /// Whether sends under unknown idempotency keys are held.
    package func holdsSends() throws -> Bool { try unsettledLoss() != nil }

    /// Throws while sends are held, since a key that the journal does not know may still have been used.
    func requireNoLostKeys() throws {
        guard try holdsSends() else { return }
        throw CofferError(
            .refused, "the wallet was restored or lost part of its journal, and may have paid under this key before",
            advice: "the operator must settle the payments that were open then, and \(.resumeSends)")
    }
}

/// Resumes sends under idempotency keys after a loss of journal entries. Returns whether they were being held.
package struct ResumeSendsRequest: ChangeRequest {
    package init() {}

    package func grant(in context: RequestContext) throws -> JSON? {
        try context.journal.unsettledLoss().map {
            JournalAction.requestResume.granting(["after": .string($0.head.description)])
        }
    }

    package func apply(in context: RequestContext) throws -> Bool {
        guard try context.journal.holdsSends() else { return false }
        var draft = JournalDraft(.requestResume, by: context.principal)
        draft.tags.append(JournalDraft.lossTag)
        try context.journal.append([draft])
        return true
    }
}

extension JournalAction {
    static let requestResume: JournalAction = JournalAction("request.resume")
}
