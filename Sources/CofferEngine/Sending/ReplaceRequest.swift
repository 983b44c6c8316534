import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferSystem

/// Asks for a send that is not mined to be replaced, at the same nonce and at higher fees.
///
/// Whoever asks, the replacement is judged as the request of the client that made the send, so the policy's fee caps hold.
package struct ReplaceRequest: RepeatableRequest {
    package enum Kind: String, Sendable {
        case speedUp = "speed-up"
        case cancel
    }

    /// A send's attempts are limited, because each needs a look-up in every round. Speed-ups stop earlier, so that a
    /// cancellation is always still possible.
    static let maxAttempts: Int = 40
    private static let maxSpeedUps: Int = 32

    private let status: RequestStatusRequest
    private let kind: Kind
    private let sender: EthereumSender?

    /// With no `sender` there is no node to ask or tell. The fees then follow from what the outbox last saw, and whoever
    /// follows the outbox sends the replacement.
    package init(_ id: String, by kind: Kind, through sender: EthereumSender?) {
        (status, self.kind, self.sender) = (RequestStatusRequest(id), kind, sender)
    }

    package var terms: JSON { [.string(kind.rawValue), .string(status.id)] }

    package func perform(in context: RequestContext) throws -> RequestRecord { try replace(in: context, if: []) }

    package func perform(claiming claim: KeyClaim, in context: RequestContext) throws -> Recorded<RequestRecord> {
        Recorded(id: status.id, value: try replace(in: context, if: [claim]))
    }

    package func output(kept: [UInt8], in context: RequestContext) throws -> RequestRecord {
        try status.perform(in: context)
    }

    private func replace(in context: RequestContext, if preconditions: [any AppendPrecondition]) throws -> RequestRecord
    {
        let record = try status.perform(in: context)
        guard let send = record.send, record.state == .sent else { throw CofferError.notReplaceable(record) }
        guard kind == .cancel || send.attempts.count < Self.maxSpeedUps else { throw CofferError.tooManyAttempts }
        let node = sender.flatMap { $0.chainID == send.account.chainID ? $0.node : nil }
        let newest = try context.engine.outbox.transaction(of: send.newest)
        let oracle = node.map { NodeFeeOracle(node: $0) }
        let market =
            oracle.flatMap { try? MarketFees(from: $0, for: newest) } ?? MarketFees(baseFee: send.baseFee ?? .zero)
        let replacement: EthereumTransaction
        if kind == .cancel {
            let account = JSON.address(send.account.address)
            // A transfer takes 21,000 gas on most chains, but more on Arbitrum, or if the account has code.
            let estimate = try? oracle?.gas(for: ["from": account, "to": account]).uint64
            replacement = try newest.cancellation(to: market, gas: estimate ?? min(max(newest.gas, 21_000), 100_000))
        } else {
            replacement = try newest.spedUp(to: market)
        }
        let signer = try signer(of: record, askedBy: context)
        let guards = sender?.guards ?? .leftToPolicy(onlyChain: nil)
        do {
            let (changed, signed) = try signer.replace(
                record, with: replacement, isCancel: kind == .cancel || send.newest.isCancel,
                guards: node == nil ? .leftToPolicy(onlyChain: nil) : guards, if: preconditions)
            _ = try? node?.call("eth_sendRawTransaction", [.prefixedHex(signed.bytes)])
            return changed
        } catch is Nonces.Overtaken {
            throw CofferError(.exists, "the request has just been replaced or mined", hint: "look at it again")
        }
    }

    /// The context in which to sign the replacement. When the operator asks, that is normally the context of the client
    /// that made the send. It is the operator's own if that client was revoked, or for a cancellation during a freeze.
    private func signer(of record: RequestRecord, askedBy context: RequestContext) throws -> RequestContext {
        let manifest = try context.records.snapshot().manifest
        guard context.principal.isOperator, manifest.clients.contains(where: { $0.name == record.client }),
            manifest.freeze == nil || kind != .cancel
        else { return context }
        return RequestContext(context.engine, for: record.owner)
    }
}

extension RequestContext {
    /// Signs another attempt for a send. It is `Overtaken` if the send has changed since `record` was read.
    func replace(
        _ record: RequestRecord, with transaction: EthereumTransaction, isCancel: Bool, guards: EthereumGuards,
        if preconditions: [any AppendPrecondition]
    ) throws -> (record: RequestRecord, signed: EthereumSignedTransaction) {
        guard record.hashes.count < ReplaceRequest.maxAttempts else { throw CofferError.tooManyAttempts }
        try authorizeFee(of: transaction, replacing: record, isCancel: isCancel)
        let changed = Lock(record)
        let write = UnderLock { drafts, commit in
            guard let current = try commit.request(record.id), current.state == .sent, current.hashes == record.hashes
            else { throw Nonces.Overtaken() }
            var attempt = commit.attempt(hash: try drafts[0].stored()["hash"]?.string ?? "", isCancel: isCancel)
            attempt.passesFreeze = try isCancel && commit.snapshot().manifest.freeze != nil
            let written = try commit.change(current, in: &drafts[0]) { [attempt] _, send in
                send.attempts.append(attempt)
                (send.isPromised, send.stuck) = (true, nil)
            }
            changed.withLock { $0 = written }
        }
        // If the transaction burns funds, that was already allowed when the send was first made.
        var guards = guards
        guards.allowsBurn = true
        replacedRequest = record.id
        let signed = try signForOutbox(transaction, guards: guards, if: preconditions, then: write).wait().get()
        return (changed.withLock { $0 }, signed[0])
    }
}

extension CofferError {
    fileprivate static let tooManyAttempts: CofferError = CofferError(
        .refused, "the send has been replaced too often", hint: "wait until one of its transactions is mined")

    fileprivate static func notReplaceable(_ record: RequestRecord) -> CofferError {
        CofferError(
            .exists, "the request is \(record.state.rawValue), so there is no waiting transaction to replace",
            hint: "only a request that is sent can be sped up or cancelled")
    }
}
