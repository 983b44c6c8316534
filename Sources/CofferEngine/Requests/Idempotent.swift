import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem
import CofferVault

/// A request that can take an idempotency key: its result is stored, and a repeat of the request gets that result.
package protocol RepeatableRequest: Request {
    associatedtype Output

    /// All that is asked for, in a form that is equal for equal requests, however they were written.
    var terms: JSON { get }

    /// Carries the request out. The entry that keeps its result must have `claim` as a precondition.
    func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<Output>
    /// Rebuilds the result from the bytes that were stored.
    func output(kept: [UInt8], in context: RequestContext) throws -> Output
}

/// Carries a request out at most once for each idempotency key. A repeat gets the first result.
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
        context.keyClaim = claim
        do {
            try claim.requireFree(in: context.journal)
            do {
                return try request.perform(claiming: claim, in: context)
            } catch let error where !(error is KeyClaim.Answered) {
                // A duplicate running at the same time may have caused this error, by using up the limit or taking the
                // name. If it has committed, answer with its result.
                try claim.requireFree(in: context.journal)
                throw error
            }
        } catch let first as KeyClaim.Answered {
            // The client may never have received the first answer, so a freeze holds back the repeat too.
            try context.withSnapshot { try $0.requireNotFrozen() }
            return Recorded(
                id: first.record.id, value: try request.output(kept: context.vault.result(in: first.entry), in: context)
            )
        }
    }

    /// Signs under a key that is new, and returns once the commit has begun. `completion` gets nil if the key has been
    /// used, since only `perform` answers a repeat. If this throws, `completion` is not called.
    func submit<Payload>(
        in context: RequestContext, completion: @escaping @Sendable (Result<Recorded<Asked.Output>?, any Error>) -> Void
    ) throws where Asked == EthereumRequest<Payload> {
        let claim = KeyClaim(key, by: context.principal, terms: request.terms)
        context.keyClaim = claim
        let isUsed = { try context.journal.reader.newestEntry(tagged: claim.tag) != nil }
        if try isUsed() { return completion(.success(nil)) }
        do {
            // The commit checks the claim first, so none of its other errors can be a duplicate's doing.
            try context.sign(request, claiming: claim, keeping: request.kept) { result in
                if case .failure(is KeyClaim.Answered) = result { return completion(.success(nil)) }
                completion(result.map { $0 })
            }
        } catch {
            guard try error is KeyClaim.Answered || isUsed() else { throw error }
            completion(.success(nil))
        }
    }
}

extension RequestEngine {
    /// Carries a request out, at most once if it has a key. `id` names the request's record, and is nil without a key,
    /// since no record is kept then.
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
    ) throws -> Recorded<Asked.Output> {
        let result = Promise<Result<Recorded<Asked.Output>, any Error>>()
        try sign(request, claiming: claim, keeping: encode, completion: result.fulfil)
        return try result.wait().get()
    }

    @specialized(where Asked == EthereumRequest<EthereumTransaction>)
    fileprivate func sign<Asked: SigningRequest>(
        _ request: Asked, claiming claim: KeyClaim, keeping encode: ([Asked.Signed]) -> [UInt8],
        completion: @escaping @Sendable (Result<Recorded<Asked.Output>, any Error>) -> Void
    ) throws {
        let writer = ResultWriter(for: claim, by: principal)
        try SigningRun(request, in: self).commit(if: [claim], keeping: encode, then: writer) { result in
            completion(result.map { Recorded(id: writer.id, value: request.output(of: $0)) })
        }
    }

    /// Stores the result of a change that was made in the keychain, such as a new key. The caller must not release the
    /// result until this returns.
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

/// Adds the request's record to its entry, for a request that is finished as soon as that entry is committed.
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
    func result(in entry: JournalEntry) throws -> [UInt8] {
        guard let bytes = try resultKey.open(entry.read { try $0.required("result").base64() }) else {
            throw CofferError.damaged("the result in journal entry \(entry.head.sequence) cannot be decrypted")
        }
        return bytes
    }
}
