import CofferEncoding
import CofferJournal
import CofferRecords

// A journal that was restored, put back or begun anew has forgotten idempotency keys. A retry would then pass for a new
// payment, and get a new nonce. So sends under unknown keys are held until the operator says that no such retry will come.

extension Journal {
    /// The entry that records a loss after which sends have not been resumed.
    fileprivate func unsettledLoss() throws -> JournalEntry? {
        try reader.newestEntry(tagged: JournalDraft.lossTag).flatMap {
            $0.action == JournalAction.requestResume.name ? nil : $0
        }
    }

    /// Throws if a key that the journal does not have may have been used all the same.
    func requireNoLostKeys() throws {
        guard try unsettledLoss() != nil else { return }
        throw CofferError(
            .refused, "the wallet was restored or lost part of its journal, and may have paid under this key before",
            advice: "the operator must settle the payments that were open then, and \(.resumeSends)")
    }
}

/// Lets sends under idempotency keys go on after a loss of the journal. It gives whether they were held.
package struct ResumeSendsRequest: ChangeRequest {
    package init() {}

    package func grant(in context: RequestContext) throws -> JSON? {
        try context.journal.unsettledLoss().map {
            JournalAction.requestResume.granting(["after": .string($0.head.description)])
        }
    }

    package func apply(in context: RequestContext) throws -> Bool {
        guard try context.journal.unsettledLoss() != nil else { return false }
        var draft = JournalDraft(.requestResume, by: context.principal)
        draft.tags.append(JournalDraft.lossTag)
        try context.journal.append([draft])
        return true
    }
}

extension JournalAction {
    fileprivate static let requestResume: JournalAction = JournalAction("request.resume")
}
