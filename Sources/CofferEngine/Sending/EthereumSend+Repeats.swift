import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem

// The three ways in which a send can turn out to be an earlier one: by its idempotency key, by its nonce, or by being
// identical to one whose hash never reached its caller.
extension EthereumSend {
    // MARK: By its key

    /// Waits for any duplicate that this process is working on, and then throws unless the key is free.
    func reserve(_ claim: KeyClaim) throws {
        while !state.withLock({ $0.holdsKey }) {
            guard isOpen else { throw CofferError.givenUp }
            _ = sender.busyKeys.wait(until: Deadline(after: .milliseconds(100))) { busy -> Void? in
                guard !busy.contains(claim.tag) else { return nil }
                return state.withLock { state in
                    guard case .preparing = state.phase else { return }
                    state.holdsKey = busy.insert(claim.tag).inserted
                }
            }
        }
        let entry = try claim.requireFree(in: journal)
        // This holds for a send that names its nonce too. It cannot be mined twice, but "nonce too low" would tell its
        // caller that it was not paid.
        try journal.requireNoLostKeys()
        state.withLock { $0.keySeenAt = entry?.head.sequence ?? 0 }
    }

    /// If a duplicate on another machine has told its caller "not paid" meanwhile, this one must not pay.
    var keyPreconditions: [any AppendPrecondition] {
        guard let claim else { return [] }
        let seen = state.withLock { $0.keySeenAt }
        let isUntouched = UnderLock { _, commit in
            guard try commit.newestEntry(tagged: claim.tag)?.head.sequence ?? 0 == seen else {
                throw CofferError(
                    .failed, "the transaction was not sent: another try under its idempotency key has just failed",
                    hint: "send it again")
            }
        }
        return [claim, isUntouched]
    }

    /// Answers a call that has put nothing into the outbox. Under a key, an error speaks for every try so far, so it is
    /// given only once the journal has it.
    func fail(with error: any Error) {
        guard let claim, (error as? CofferError)?.code != .conflict else { return finish(.failure(error)) }
        do {
            do {
                guard !(error is KeyClaim.Answered), state.withLock({ $0.keySeenAt }) != nil, isWanted() else {
                    throw error
                }
                let reason = (error as? NodeFailure)?.error ?? CofferError(error)
                // Past the rate of refusals there is no note, so the caller is told only to come again.
                guard reason.throttleSeconds == nil else { throw error }
                try journal.noteFailure(reason, under: claim, by: principal)
                finish(.failure(error))
            } catch let first as KeyClaim.Answered {
                try answer(like: first.record, hash: first.entry.hash)
            }
        } catch {
            finish(.failure((error as? CofferError)?.code == .conflict ? error : EthereumSender.InDoubt(error)))
        }
    }

    /// Gives the answer that an earlier call has given, or is about to give.
    private func answer(like earlier: RequestRecord, hash: String?) throws {
        let record = try outbox.promisedOrFailed(earlier)
        guard record.state == .failed else { return finish(record, hash: hash) }
        let error = CofferError(.failed, record.send?.stuck ?? "the send failed", hint: "mend that, and send it again")
        finish(.failure(error), request: record.id)
    }

    // MARK: By its nonce

    /// A send that names a nonce of the outbox may only repeat, speed up or cancel the send that has it, as web3.py's
    /// `replace_transaction` does. Returns whether the call is answered.
    func answerFromChosenNonce(filled: EthereumTransaction?) throws -> Bool {
        guard let record = try outbox.records(of: account, at: [draft.outline.nonce]).first, let send = record.send,
            record.state != .failed
        else { return false }
        let (asked, newest) = (filled ?? draft.outline, try outbox.transaction(of: send.newest))
        let isOwn = principal.isOperator || record.client == principal.client
        let isSame = asked.doesSame(as: newest)
        let isCancel = !isSame && asked.intent(from: draft.from).isCancel
        // Only prices that the caller names make a speed-up. A plain repeat gets its answer whatever the node says.
        let isSpeedUp = isSame && (draft.outline.feeCap > newest.feeCap || draft.outline.tipCap > newest.tipCap)
        if isOwn, record.state == .sent, isSpeedUp || isCancel {
            guard let filled else { return false }
            if filled.outbids(newest) {
                let context = RequestContext(sender.engine, for: principal)
                guard holdOffExpiry() else { return true }
                defer { state.withLock { if case .answering = $0.phase { $0.phase = .preparing } } }
                let (changed, signed) = try context.replace(
                    record, with: filled, isCancel: isCancel || send.newest.isCancel, guards: sender.guards,
                    if: keyPreconditions)
                _ = try? sender.node.call("eth_sendRawTransaction", [.prefixedHex(signed.bytes)])
                finish(changed)
                return true
            }
        }
        try requireRepeat(asked, of: record, send, isOwn: isOwn)
        try answer(like: record, hash: nil)
        return true
    }

    /// Throws unless `asked` is the very payment that has its nonce. The code is `conflict` where it may or may not be,
    /// since any other error would say that it is not paid.
    private func requireRepeat(_ asked: EthereumTransaction, of record: RequestRecord, _ send: SendRecord, isOwn: Bool)
        throws
    {
        func taken(_ code: CofferError.Code, _ detail: String, hint: String) -> CofferError {
            CofferError(code, "nonce \(send.nonce) belongs to another send\(detail)", hint: hint)
        }
        let hint =
            "leave the nonce out; only that send at a tenth more in fees, or its cancellation, may take its place"
        guard isOwn else { throw taken(.badInput, "", hint: hint) }
        let named = ", the request \(record.id), which"
        let current = send.attempts.first { $0.hash == record.hash } ?? send.newest
        guard record.state != .replaced, try asked.doesSame(as: outbox.transaction(of: current)) else {
            if record.state.isInOutbox, try asked.doesSame(as: outbox.transaction(of: send.attempts[0])) {
                throw taken(.conflict, "\(named) is being cancelled", hint: "follow it: the payment may still be mined")
            }
            throw taken(.badInput, "\(named) is \(record.state.rawValue)", hint: hint)
        }
        guard let claim, record.idempotencyKey != nil else { return }
        // A duplicate on another machine may have made that send since this one found its key free.
        try claim.requireFree(in: journal)
        throw taken(
            .conflict, "\(named) has another idempotency key",
            hint: "repeat that request under its own key; for a second payment, leave the nonce out")
    }

    /// Keeps `expire` from saying "not sent" while a change of an earlier send is being committed.
    private func holdOffExpiry() -> Bool {
        state.withLock { state in
            guard case .preparing = state.phase else { return false }
            state.phase = .answering
            return true
        }
    }

    // MARK: By being identical

    /// An identical send has lost its caller since this one was prepared.
    struct LostTwin: Error {}

    private static let twinLifetime: Int = 10 * 60 * 1000

    func markAsTwin(_ draft: inout JournalDraft) {
        guard let twinTag else { return }
        draft.annotate("receipt", ["tag": .string(twinTag.hex)])
        draft.tags.append(twinTag)
    }

    func requireNoLostTwin(in commit: JournalCommit) throws {
        if let twin = try twin(in: commit, now: commit.time.clock), isLost(twin) == true { throw LostTwin() }
    }

    /// Takes over the last identical send if its hash never reached its caller, and returns whether it did.
    func adoptLostTwin() throws -> Bool {
        guard let found = try twin(in: journal.reader, now: journal.clock.estimate ?? journal.time().clock) else {
            return false
        }
        // A call that neither this process runs nor anyone finishes was in a process that has stopped.
        let twin = try outbox.awaiting(found) { $0.state == .failed || isLost($0) != nil }
        guard let seen = twin.send, twin.state != .failed, isLost(twin) != false, holdOffExpiry() else { return false }
        defer { state.withLock { if case .answering = $0.phase { $0.phase = .preparing } } }
        let isGone = isLost(twin) == true
        sender.calls.withLock { $0[name] = self }
        let adoption = Outbox.update(twin) { [name] record, send in
            guard record.state != .failed, send.caller == seen.caller, isGone || send.answer != .given else {
                throw Outbox.Stale()
            }
            (send.isPromised, send.answer, send.caller) = (true, .given, name)
        }
        do {
            guard try outbox.commit([adoption])[0] else { return false }
            finish(twin)
        } catch {
            finish(twin, notNotedAsGiven: error)
        }
        return true
    }

    private func twin(in reader: some TagReader, now: Int) throws -> RequestRecord? {
        guard let twinTag, let entry = try reader.newestEntry(tagged: twinTag),
            entry.content["receipt"]?["tag"] == .string(twinTag.hex), now - entry.clock < Self.twinLifetime,
            let record = try entry.content["request"]?.string.flatMap(reader.request), let send = record.send,
            ![.failed, .cancelled, .replaced].contains(record.state), !send.newest.isCancel
        else { return nil }
        return record
    }

    /// Nil while another process may still give the hash to its caller.
    private func isLost(_ record: RequestRecord) -> Bool? {
        guard let send = record.send, send.answer != .lost else { return true }
        // A call leaves the list before its answer is written, so a caller that has gone while it is listed got none.
        if let isWanted = sender.calls.withLock({ $0[send.caller]?.isWanted() }) { return !isWanted }
        return send.answer == .given ? false : nil
    }
}
