import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem
import CofferVault

/// A request whose result can be kept, and given again in place of a second one.
package protocol RepeatableRequest: Request {
    associatedtype Output

    /// All that is asked for, in a form that does not depend on how it was spelled.
    var terms: JSON { get }

    /// Carries the request out. The entry that keeps its result must have `claim` as a precondition.
    func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<Output>
    /// The result again, from the bytes that were kept.
    func output(kept: [UInt8], in context: RequestContext) throws -> Output
}

/// Carries a request out unless its key shows that it has been, and gives the first result either way.
///
/// Duplicates that run at once both do the work. Only one can commit, and the other's result is thrown away unseen.
package struct Idempotent<Asked: RepeatableRequest>: Request {
    let request: Asked
    let key: IdempotencyKey

    package init(_ request: Asked, key: IdempotencyKey) {
        (self.request, self.key) = (request, key)
    }

    package func perform(in context: RequestContext) throws -> Recorded<Asked.Output> {
        let claim = KeyClaim(key, by: context.principal, terms: request.terms)
        do {
            try claim.requireFree(in: context.journal)
            do {
                return try request.perform(claiming: claim, in: context)
            } catch let error where !(error is KeyClaim.Answered) {
                // A duplicate may have just used up the limit, or the name, that this one needed.
                try claim.requireFree(in: context.journal)
                throw error
            }
        } catch let first as KeyClaim.Answered {
            // The first answer may never have arrived, so giving it again is giving it.
            try context.withSnapshot { try $0.requireNotFrozen() }
            return Recorded(
                id: first.record.id, value: try request.output(kept: context.vault.result(in: first.entry), in: context)
            )
        }
    }
}

extension RequestEngine {
    /// Carries a request out, and with a key at most once. The id is that of its record, which only a key gives it.
    package func perform<Asked: RepeatableRequest>(_ request: Asked, once key: IdempotencyKey?, as principal: Principal)
        throws -> (id: String?, value: Asked.Output)
    {
        guard let key else { return (nil, try perform(request, as: principal)) }
        let recorded = try perform(Idempotent(request, key: key), as: principal)
        return (recorded.id, recorded.value)
    }
}

extension RequestContext {
    /// Signs, and commits the entry of the signature together with the key and the result that `encode` gives.
    func sign<Asked: SigningRequest>(
        _ request: Asked, claiming claim: KeyClaim, keeping encode: ([Asked.Signed]) -> [UInt8]
    )
        throws -> Recorded<Asked.Output>
    {
        let writer = ResultWriter(for: claim, by: principal)
        let signed = try SigningRun(request, in: self).commit(if: [claim], keeping: encode, then: writer).wait().get()
        return Recorded(id: writer.id, value: request.output(of: signed))
    }

    /// Keeps the result of a change that was made in the keychain. Nobody may see it until this returns.
    func keep<Value>(_ value: Value, as bytes: [UInt8], of key: String?, claiming claim: KeyClaim) throws -> Recorded<
        Value
    > {
        let writer = ResultWriter(for: claim, by: principal)
        var draft = JournalDraft(.requestUpdate, keyName: key, by: principal)
        draft.annotate("result", .string(try bytes.withUnsafeBytes { try vault.resultKey.seal($0) }.base64))
        try journal.append(AppendRequest([draft], preconditions: [claim, writer]))
        return Recorded(id: writer.id, value: value)
    }
}

/// Writes the record of a request that is over once its entry is.
private struct ResultWriter: AppendPrecondition {
    let tags: [JournalTag] = []
    private let record: Lock<RequestRecord>

    init(for claim: KeyClaim, by principal: Principal) {
        var record = RequestRecord(state: .signed, by: principal)
        record.idempotencyKey = claim.key.text
        self.record = Lock(record)
    }

    var id: String { record.withLock { $0.id } }

    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        try record.withLock { record in
            try drafts[0].describe(&record)
            try commit.write(&record, to: &drafts[0])
        }
    }
}

extension Vault {
    /// Kept results are encrypted, since whoever could read a signed transaction from the store could send it.
    var resultKey: SymmetricKey { get throws { try records.authentication.derivedKey(for: "request results") } }

    func result(in entry: JournalEntry) throws -> [UInt8] {
        guard let bytes = try resultKey.open(entry.read { try $0.required("result").base64() }) else {
            throw CofferError.damaged("the result in journal entry \(entry.head.sequence) cannot be decrypted")
        }
        return bytes
    }
}
