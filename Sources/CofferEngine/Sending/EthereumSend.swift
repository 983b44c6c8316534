import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem
import CofferVault

/// One call to send a transaction, from its draft to its one answer.
///
/// Its three steps may run on different threads, one after another: `prepare` asks the node, `commit` takes a nonce and
/// puts the signed bytes into the outbox, and `deliver` makes the first attempt. Once the bytes are in the outbox the
/// answer is the hash, unless the journal has first recorded that they will never be sent again.
package final class EthereumSend: Sendable {
    /// Gets the hash, or an error. Only `InDoubt` leaves open whether the payment will be made.
    ///
    /// `request` is the id of the send's record, which an error has too if it is the node's verdict.
    package typealias Answer = @Sendable (Result<Recorded<String>, any Error>, _ request: String?) -> Void

    enum Phase {
        case preparing
        /// The journal has been handed this record, and has yet to say whether it kept it.
        case committing(RequestRecord)
        case committed(RequestRecord)
        /// One thread has taken on the answer.
        case answering
        case answered
    }

    struct State {
        var phase: Phase = .preparing
        var isLate: Bool = false
        var holdsKey: Bool = false
        /// Set once the key was found free: the last entry that had tried it, or zero.
        var keySeenAt: Int?
        var filled: (transaction: EthereumTransaction, count: UInt64)?
        var signed: EthereumSignedTransaction?
        /// The request whose hash this call has for its caller.
        var held: RequestRecord?
    }

    let draft: EthereumDraft
    let principal: Principal
    let sender: EthereumSender
    let claim: KeyClaim?
    /// Without a key or a nonce, this finds the same client's last identical send.
    let twinTag: JournalTag?
    let name: String = String(UInt64.random(in: .min ... .max), radix: 16)
    let isWanted: @Sendable () -> Bool
    let state: Lock<State> = Lock(State())
    private let answer: Answer

    /// `isWanted` says whether the caller still waits. `answer` is called once, on any thread, and must not wait.
    package init(
        _ draft: EthereumDraft, key: IdempotencyKey?, as principal: Principal, through sender: EthereumSender,
        isWanted: @escaping @Sendable () -> Bool, answer: @escaping Answer
    ) {
        (self.draft, self.principal, self.sender) = (draft, principal, sender)
        (self.isWanted, self.answer) = (isWanted, answer)
        let terms = draft.terms
        claim = key.map { KeyClaim($0, by: principal, terms: terms) }
        twinTag =
            key != nil || draft.hasNonce
            ? nil : TagSpace.identicalSend.tag(hashing: [principal.client ?? "", terms.description])
    }

    var journal: Journal { sender.engine.vault.journal }
    var outbox: Outbox { sender.engine.outbox }
    var account: SendingAccount { SendingAccount(chainID: sender.chainID, address: draft.from) }
    var isOpen: Bool { state.withLock { if case .preparing = $0.phase { !$0.isLate } else { false } } && isWanted() }

    func run() {
        prepare()
        commit()
        deliver()
    }

    // MARK: The steps

    /// Answers from an earlier request if this one repeats it, and otherwise fills the draft in.
    package func prepare() {
        step {
            if let claim { try reserve(claim) } else if try adoptLostTwin() { return }
            // The node is asked nothing about an account that the caller may not see, or about another chain.
            let context = RequestContext(sender.engine, for: principal)
            let outline = EthereumRequest(draft.outline, with: .sender, guards: sender.guards)
            _ = try context.journallingRefusal {
                try context.withSnapshot { try outline.plan(in: $0, context: context) }
            }
            if draft.hasNonce, try answerFromChosenNonce(filled: nil) { return }
            let transaction = try draft.filled(from: NodeFeeOracle(node: sender.node))
            let count = try sender.node.count(of: draft.from, pending: !draft.hasNonce)
            state.withLock { $0.filled = (transaction, count) }
        }
    }

    /// Signs, and returns once the bytes are in the outbox. Sends of one account get their nonces in this order.
    package func commit() {
        step {
            guard let (transaction, count) = state.withLock({ $0.filled }) else { return }
            while true {
                guard isOpen else { throw CofferError.givenUp }
                do {
                    if draft.hasNonce, try answerFromChosenNonce(filled: transaction) { return }
                    let signed = try sign(transaction, count: count)
                    return state.withLock { state in
                        if case .committing(let record) = state.phase { state.phase = .committed(record) }
                        state.signed = signed
                    }
                } catch is Nonces.Overtaken {
                } catch is LostTwin {
                    if try adoptLostTwin() { return }
                }
            }
        }
    }

    /// Hands the transaction to the node for the first time, and answers.
    package func deliver() {
        guard let signed = state.withLock({ $0.signed.take() }) else { return }
        var refusal: NodeFailure?
        do { _ = try sender.node.call("eth_sendRawTransaction", [.prefixedHex(signed.bytes)]) } catch {
            refusal = (error as? NodeFailure).flatMap { $0.verdict != nil && isAbsent(signed) ? $0 : nil }
        }
        guard let record = takeOnAnswer() else { return }
        if let refusal { withdraw(record, because: refusal) } else { give(record) }
    }

    /// Answers as well as it can now, because the caller's time is up. It does not wait, and may be called again.
    package func expire(with error: CofferError) {
        let isUnsigned = state.withLock { state in
            state.isLate = true
            guard case .preparing = state.phase else { return false }
            state.phase = .answering
            return true
        }
        if isUnsigned {
            let unsent = CofferError(.failed, "the transaction was not sent: \(error.message)", hint: "send it again")
            finish(.failure(claim == nil ? unsent : EthereumSender.InDoubt(error)))
        } else if let record = takeOnAnswer() {
            journal.append(giving(record)) { [self] result in
                switch result {
                case .success: finish(record)
                case .failure(is Outbox.Stale): finish(.failure(CofferError.givenUp))
                case .failure(let error): finish(record, notNotedAsGiven: error)
                }
            }
        }
    }

    /// Says whether the answer reached the caller. If it did not, the same client's next identical send gets the hash.
    package func close(wasDelivered: Bool) {
        let forget: @Sendable () -> Void = { [self] in sender.calls.withLock { $0[name] = nil } }
        guard !wasDelivered, let record = state.withLock({ $0.held }), twinTag != nil else { return forget() }
        var update = Outbox.update(record) { [name] _, send in
            guard send.caller == name else { throw Outbox.Stale() }
            send.answer = .lost
        }
        markAsTwin(&update.drafts[0])
        journal.append(update) { _ in forget() }
    }

    // MARK: Signing

    private func sign(_ transaction: EthereumTransaction, count: UInt64) throws -> EthereumSignedTransaction {
        guard draft.hasNonce else {
            return try sender.inTurn(of: account, count: count) { nonces, nonce in
                try begin(transaction.with(nonce: nonce), among: nonces) { $0.first(from: count) == nonce }
            }[0]
        }
        let nonces = try outbox.nonces(of: account, count: count)
        guard transaction.nonce >= count, transaction.nonce < 1 << 62, nonces.open.ranges.count < 256 else {
            throw CofferError(
                .badInput,
                transaction.nonce < count
                    ? "nonce too low: the account has had \(count) transactions mined"
                    : "the nonce is too far ahead, or too many sends wait behind gaps",
                hint: "leave the nonce out, and Coffer fills it in")
        }
        return try begin(transaction, among: nonces) { !$0.open.contains(transaction.nonce) }.wait().get()[0]
    }

    private func begin(
        _ transaction: EthereumTransaction, among seen: Nonces, if isFree: @escaping @Sendable (Nonces) -> Bool
    ) throws -> Promise<Result<[EthereumSignedTransaction], any Error>> {
        let isNext = UnderLock(tags: twinTag.map { [$0] } ?? []) { [self] _, commit in
            try requireNoLostTwin(in: commit)
            guard try isFree(commit.nonces(of: account) ?? seen) else { throw Nonces.Overtaken() }
        }
        let write = UnderLock { [self] drafts, commit in
            var nonces = try commit.nonces(of: account) ?? seen
            var send = SendRecord(account: account, nonce: transaction.nonce, caller: name)
            send.freesNonce = nonces.take(transaction.nonce, inTurn: !draft.hasNonce)
            var record = RequestRecord(state: .sent, by: principal)
            record.idempotencyKey = claim?.key.text
            try commit.open(send, as: &record, nonces: nonces, in: &drafts[0])
            markAsTwin(&drafts[0])
            try pass(record)
        }
        let context = RequestContext(sender.engine, for: principal)
        context.keyClaim = claim
        return try context.signForOutbox(
            transaction, guards: sender.guards, if: keyPreconditions + [isNext], then: write)
    }

    /// The last thing that is done under the journal's lock. From here on, running out of time is no reason for an error.
    func pass(_ record: RequestRecord) throws {
        guard isWanted() else { throw CofferError.givenUp }
        try state.withLock { state in
            guard case .preparing = state.phase, !state.isLate else { throw CofferError.givenUp }
            state.phase = .committing(record)
        }
        sender.calls.withLock { $0[name] = self }
    }

    /// A gateway may have sent the transaction twice, and some nodes check the balance before they know a second copy
    /// for what it is. So a verdict counts only if the node neither has the transaction nor has mined its nonce.
    private func isAbsent(_ signed: EthereumSignedTransaction) -> Bool {
        for _ in 0..<3 {
            guard let found = try? sender.node.call("eth_getTransactionByHash", [.prefixedHex(signed.hash.bytes)]),
                let count = try? sender.node.count(of: signed.sender, pending: false)
            else { continue }
            return found == .null && count <= signed.transaction.nonce
        }
        return false
    }

    // MARK: Answering

    private func step(_ body: () throws -> Void) {
        guard case .preparing = state.withLock({ $0.phase }) else { return }
        do {
            guard isOpen else { throw CofferError.givenUp }
            try body()
        } catch {
            let phase = state.withLock { state in
                defer { if case .answered = state.phase {} else { state.phase = .answering } }
                return state.phase
            }
            switch phase {
            case .preparing: fail(with: error)
            case .committing(let record): withdraw(record, because: error)
            case .committed, .answering, .answered: break
            }
        }
    }

    private func takeOnAnswer() -> RequestRecord? {
        state.withLock { state in
            guard case .committed(let record) = state.phase else { return nil }
            state.phase = .answering
            return record
        }
    }

    private func giving(_ record: RequestRecord) -> AppendRequest {
        Outbox.update(record, entry: entry(for: record, refusedFor: nil)) { [name] _, send in
            guard send.caller == name else { throw Outbox.Stale() }
            (send.isPromised, send.answer) = (true, .given)
        }
    }

    private func give(_ record: RequestRecord) {
        do {
            if try outbox.commit([giving(record)])[0] { return finish(record) }
        } catch {
            return finish(record, notNotedAsGiven: error)
        }
        // The record is an identical send's, which took it for lost or used its approval. This call begins again.
        state.withLock { $0.phase = .preparing }
        run()
    }

    /// Takes a send out of the outbox again, unless anyone else has come to rely on it.
    ///
    /// A commit that failed may have been stored all the same. This entry settles that too: once it is in the chain, the
    /// failed one is either before it or never will be.
    func withdraw(_ record: RequestRecord, because error: any Error) {
        let failure = error as? NodeFailure
        let reason = failure?.error.message ?? CofferError(error).message
        let precondition = UnderLock { [name] drafts, commit in
            guard let current = try commit.request(record.id), current.state != .failed, current.send != nil else {
                return
            }
            try commit.change(current, in: &drafts[0]) { record, send in
                // An approved request keeps its id, so after a failed commit the record may be another call's send.
                guard record.state == .sent, !send.isPromised, send.caller == name else { throw Outbox.Stale() }
                (record.state, send.stuck) = (.failed, reason)
                if failure?.verdict == .nonceOccupied { send.freesNonce = false }
            }
        }
        let request = AppendRequest([entry(for: record, refusedFor: reason)], preconditions: [precondition])
        do {
            guard try ((try? outbox.commit([request])) ?? outbox.commit([request]))[0] else { return give(record) }
        } catch {
            return finish(.failure(EthereumSender.InDoubt(error, mayBeStored: true)))
        }
        // The commit that failed may have left no trace under the key, so a duplicate elsewhere could still pay.
        guard failure != nil else { return fail(with: error) }
        // If this fails, the outbox's next round tries again.
        try? sender.fillGaps(of: outbox.nonces(of: account, count: 0))
        finish(.failure(error), request: record.id)
    }

    private func entry(for record: RequestRecord, refusedFor reason: String?) -> JournalDraft {
        let details = JSON.members([
            "hash": record.hash.map(JSON.string), "intent": record.intent, "reason": reason.map(JSON.string),
        ])
        return JournalDraft(
            .send, outcome: reason == nil ? .done : .refused, keyName: record.key, by: principal, details: details)
    }

    /// Answers when the journal could not record that the hash was given. The hash holds all the same, since only this
    /// call can make the send fail. But without a key or a nonce, the next identical send would take it for lost and get
    /// it too, so this caller is left without an answer.
    func finish(_ record: RequestRecord, notNotedAsGiven error: any Error) {
        guard twinTag != nil else { return finish(record) }
        state.withLock { $0.held = record }
        finish(.failure(EthereumSender.InDoubt(error, mayBeStored: true)))
    }

    func finish(_ record: RequestRecord, hash: String? = nil) {
        state.withLock { $0.held = record }
        finish(.success(Recorded(id: record.id, value: hash ?? record.hash ?? "")), request: record.id)
    }

    func finish(_ result: Result<Recorded<String>, any Error>, request: String? = nil) {
        let (isFirst, holdsKey) = state.withLock { state -> (Bool, Bool) in
            if case .answered = state.phase { return (false, false) }
            state.phase = .answered
            return (true, state.holdsKey)
        }
        if holdsKey, let claim {
            sender.busyKeys.withLock { _ = $0.remove(claim.tag) }
            sender.busyKeys.wakeAll()
        }
        if isFirst { answer(result, request) }
    }
}

extension CofferError {
    static let givenUp: CofferError = CofferError(
        .failed, "the send was given up: its caller had gone, or its time was up", hint: "send it again")
}
