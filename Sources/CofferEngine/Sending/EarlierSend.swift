import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem
import CofferVault

/// Asks for the hash that a send has under an idempotency key, for a signer that has no node and so cannot send.
///
/// Another machine may have made the payment, so such a signer may say "not paid" only if this gives nil. A try that is
/// under way elsewhere will then not pay either. Any error but `conflict` leaves open whether the payment was made.
package struct EarlierSendRequest: Request {
    private let transaction: JSON
    private let key: IdempotencyKey

    /// `transaction` is the object of `eth_sendTransaction`. If it names no chain, it means that of the earlier send.
    package init(_ transaction: JSONField, key: IdempotencyKey) throws {
        (self.transaction, self.key) = (transaction.value, key)
        _ = try draft(on: nil)
    }

    package func perform(in context: RequestContext) throws -> Recorded<String>? {
        let (journal, principal) = (context.journal, context.principal)
        let tag = key.tag(for: principal)
        let claim = UnderLock(tags: [tag]) { drafts, commit in
            let chainID = try RequestRecord(in: commit.newestEntry(tagged: tag))?.send?.account.chainID
            try KeyClaim(key, by: principal, terms: draft(on: chainID).terms).check(&drafts, in: commit)
        }
        do {
            try journal.append(AppendRequest([], preconditions: [claim]))
            try journal.requireNoLostKeys()
            let reason = CofferError(.usage, "the signer has no node to send through", hint: "ask one that has")
            try journal.noteFailure(reason, under: claim, by: principal)
            return nil
        } catch let first as KeyClaim.Answered {
            let record = try context.engine.outbox.promisedOrFailed(first.record)
            return record.state == .failed ? nil : Recorded(id: record.id, value: first.entry.hash ?? "")
        }
    }

    /// With no earlier send there is nothing to compare the draft with, so any chain will do.
    private func draft(on chainID: UInt256?) throws -> EthereumDraft {
        var json = transaction
        if json["chainId"] ?? .null == .null { json["chainId"] = .quantity(chainID ?? 1) }
        return try EthereumDraft(json: JSONField(json))
    }
}

extension EthereumDraft {
    /// What is asked for, in a form that is equal for equal sends. It holds nothing that Coffer fills in.
    var terms: JSON {
        [.string(JournalAction.send.name), .address(from), .prefixedHex(outline.digest.bytes), .bool(hasNonce)]
    }
}

extension Journal {
    /// Records that a try under an idempotency key has failed, which stops the tries that are under way on any machine.
    /// It throws `KeyClaim.Answered` if one of them has already put the payment into the outbox.
    func noteFailure(_ reason: CofferError, under claim: any AppendPrecondition, by principal: Principal) throws {
        let details: JSON = ["reason": .string(String(reason.message.prefix(1000)))]
        let note = JournalDraft(.requestUpdate, outcome: .refused, by: principal, details: details)
        try refusals.admit(JournalledRefusal(reason, entry: note))
        try append(AppendRequest([note], preconditions: [claim]))
    }
}

extension Outbox {
    /// An earlier send's record, once it either has failed or no longer can. If its own call takes too long to settle
    /// that, the send is promised here.
    func promisedOrFailed(_ earlier: RequestRecord) throws -> RequestRecord {
        let isSettled = { (record: RequestRecord) in record.state != .sent || record.send?.isPromised != false }
        let record = try awaiting(earlier, until: isSettled)
        if isSettled(record) { return record }
        try commit([Self.promise(record)])
        return try vault.journal.reader.request(record.id) ?? record
    }

    /// The record once it meets a condition, or once its own call has had its time.
    func awaiting(_ record: RequestRecord, until isDone: (RequestRecord) -> Bool) throws -> RequestRecord {
        var record = record
        let age = (vault.journal.clock.estimate ?? .max) - (record.send?.newest.time ?? 0)
        let deadline = Deadline(after: .milliseconds(EthereumSender.patience - max(age, 0)))
        while !isDone(record), deadline.remaining > .zero {
            _ = Promise<Void>().wait(until: Deadline(after: .milliseconds(10)))
            record = try vault.journal.reader.request(record.id) ?? record
        }
        return record
    }

    /// Records that a send can no longer fail. It is stale if the send already has.
    static func promise(_ record: RequestRecord) -> AppendRequest {
        update(record) { record, send in
            guard record.state != .failed else { throw Stale() }
            send.isPromised = true
        }
    }
}
