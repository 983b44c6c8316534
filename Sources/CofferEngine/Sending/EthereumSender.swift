import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferStorage
import CofferSystem
import CofferVault

/// Pays through a node: it fills in transactions, signs them, and keeps sending each until its nonce is mined.
///
/// For as long as it lives, a thread of its own follows every send that the wallet has on the node's chain, whichever
/// process or machine made it.
public final class EthereumSender: Sendable {
    /// How sends are followed.
    public struct Options: Hashable, Sendable {
        /// The pause between two looks at the chain.
        public var pollInterval: Duration
        /// How many blocks make a transaction final, its own included.
        public var confirmations: Int
        /// How long a transaction may wait before it is replaced by one with higher fees and another hash; nil for ever.
        public var speedUpAfter: Duration?

        /// Makes options.
        public init(pollInterval: Duration = .seconds(2), confirmations: Int = 12, speedUpAfter: Duration? = nil) {
            (self.pollInterval, self.confirmations, self.speedUpAfter) = (pollInterval, confirmations, speedUpAfter)
        }
    }

    /// The only error of `send` that does not mean "not paid": the journal could not be asked what became of the payment.
    /// Send it again under the same idempotency key.
    public struct InDoubt: Error {
        /// What stood in the way.
        public let cause: CofferError
        /// Whether this very call may have put a transaction into the outbox.
        package let mayBeStored: Bool

        /// The error for a person to read.
        package var error: CofferError {
            let error = CofferError(
                .failed, "it is not known whether the payment was made: \(cause.message)",
                advice: cause.code == .refused ? cause.advice : "send it again under the same idempotency key")
            return cause.throttleSeconds.map { error.throttled(for: .seconds($0)) } ?? error
        }

        package init(_ cause: any Error, mayBeStored: Bool = false) {
            self.mayBeStored = mayBeStored
            self.cause = (cause as? NodeFailure)?.error ?? CofferError(cause)
        }
    }

    /// How long others leave a new send to the call that made it, in milliseconds. Safety does not rest on it: whoever
    /// steps in first records that the send can no longer fail.
    static let patience: Int = 3000

    let engine: Engine
    let node: any EthereumNode
    let chainID: UInt256
    let guards: EthereumGuards
    /// The sends of this process that are in the journal, and whose callers have yet to get their answer.
    let calls: Lock<[String: EthereumSend]> = Lock([:])
    /// The idempotency keys of the sends that this process is working on.
    let busyKeys: Lock<Set<JournalTag>> = Lock([])
    /// The nonces that are signed and wait for their commit. Accounts share these locks by their hash.
    private let reservations: [Lock<[SendingAccount: Set<UInt64>]>] = (0..<64).map { _ in Lock([:]) }
    private let follower: OutboxFollower

    init(
        engine: Engine, node: any EthereumNode, chainID: UInt256, guards: EthereumGuards, options: Options,
        report: @escaping @Sendable (CofferError?) -> Void
    ) throws {
        guard options.confirmations >= 1, options.pollInterval > .zero else {
            throw CofferError(
                .badInput, "the confirmations and the poll interval must be above zero", hint: "raise them")
        }
        var guards = guards
        guards.onlyChain = chainID
        (self.engine, self.node, self.chainID, self.guards) = (engine, node, chainID, guards)
        follower = try OutboxFollower(options: options, report: report)
        follower.begin(for: self)
    }

    deinit { follower.stop(waiting: .zero) }

    /// The sends that were not mined when the outbox was last looked at.
    package var backlog: OutboxBacklog { follower.backlog }

    /// Stops following the outbox, and gives a round that is under way a moment to end.
    package func stop() { follower.stop(waiting: .seconds(2)) }

    /// Makes a payment, and returns its request's id and its transaction's hash.
    ///
    /// A `CofferError` means that the payment was not made and will not be. A hash means that the wallet keeps sending
    /// that transaction until its nonce is mined. Under a key that was used for the same draft, the first hash is given.
    public func send(_ draft: EthereumDraft, idempotencyKey: String? = nil, as principal: Principal = .operator) throws
        -> (id: String, hash: String)
    {
        let answer = Promise<Result<Recorded<String>, any Error>>()
        let send = EthereumSend(
            draft, key: try idempotencyKey.map(IdempotencyKey.init(_:)), as: principal, through: self,
            isWanted: { true },
            answer: { result, _ in answer.fulfil(result) })
        send.run()
        let result = answer.wait()
        send.close(wasDelivered: (try? result.get()) != nil)
        let sent = try result.mapError { ($0 as? NodeFailure)?.error ?? $0 }.get()
        return (sent.id, sent.value)
    }

    /// The same off the caller's thread.
    public func send(_ draft: EthereumDraft, idempotencyKey: String? = nil, as principal: Principal = .operator)
        async throws -> (id: String, hash: String)
    {
        try await offloaded { try self.send(draft, idempotencyKey: idempotencyKey, as: principal) }
    }

    /// Replaces a send that is not mined by the same at higher fees, under the rules of the client that made it.
    @discardableResult
    public func speedUp(_ id: String, as principal: Principal = .operator) throws -> RequestRecord {
        try engine.perform(ReplaceRequest(id, by: .speedUp, through: self), as: principal)
    }

    /// Replaces a send that is not mined by a transfer of nothing. Until its state is `cancelled`, either may be mined.
    @discardableResult
    public func cancel(_ id: String, as principal: Principal = .operator) throws -> RequestRecord {
        try engine.perform(ReplaceRequest(id, by: .cancel, through: self), as: principal)
    }

    // MARK: Nonces

    /// Gives `sign` the account's next nonce, and waits for the commit that it has begun.
    ///
    /// Only signing is done in turn, so the commits of one account share a group commit. If one of them fails, those
    /// behind it are `Overtaken`, and no nonce is skipped.
    func inTurn<Value>(
        of account: SendingAccount, count: UInt64,
        _ sign: (Nonces, _ nonce: UInt64) throws -> Promise<Result<Value, any Error>>
    ) throws -> Value {
        let lock = reservations[Int(account.hashValue.magnitude % UInt(reservations.count))]
        let (nonce, commit) = try lock.withLock { reserved in
            let nonces = try engine.outbox.nonces(of: account, count: count)
            let nonce = nonces.first(from: count, skipping: reserved[account] ?? [])
            let commit = try sign(nonces, nonce)
            reserved[account, default: []].insert(nonce)
            return (nonce, commit)
        }
        let result = commit.wait()
        lock.withLock { reserved in
            reserved[account]?.remove(nonce)
            if reserved[account]?.isEmpty == true { reserved[account] = nil }
        }
        return try result.get()
    }

    /// Sends an empty transaction at each nonce that a failed send has left before later ones.
    func fillGaps(of nonces: Nonces) throws {
        let (account, gaps) = (nonces.account, nonces.gaps)
        // Filling a gap would release the sends behind it.
        guard !gaps.isEmpty, try !engine.isFrozen() else { return }
        // A nonce that the node counts is taken by a transaction that was sent some other way.
        let count = try node.count(of: account.address, pending: true)
        for failed in try engine.outbox.records(of: account, at: gaps.filter { $0 >= count }) {
            guard let nonce = failed.send?.nonce, failed.state == .failed else { continue }
            let draft = try EthereumDraft(chainID: chainID, from: account.address, to: account.address)
            let oracle = NodeFeeOracle(node: node, fallbackGas: 21_000)
            let empty = try draft.filled(from: oracle).with(nonce: nonce)
            // It counts as the cancellation of what failed. If that client's rules no longer allow one, other clients'
            // payments must not wait for ever.
            do {
                try fill(with: empty, of: account, replacing: failed, as: failed.owner)
            } catch let error as CofferError where error.code == .refused && failed.client != nil {
                try fill(with: empty, of: account, replacing: failed, as: .operator)
            }
        }
    }

    private func fill(
        with empty: EthereumTransaction, of account: SendingAccount, replacing failed: RequestRecord,
        as principal: Principal
    ) throws {
        let context = RequestContext(engine, for: principal)
        context.replacedRequest = failed.id
        let isFree = UnderLock { _, commit in
            guard try commit.nonces(of: account)?.free.contains(empty.nonce) == true else { throw Nonces.Overtaken() }
        }
        let take = UnderLock { drafts, commit in
            guard var nonces = try commit.nonces(of: account) else { throw Nonces.Overtaken() }
            _ = nonces.take(empty.nonce, inTurn: true)
            var record = RequestRecord(state: .sent, by: .operator)
            let send = SendRecord(account: account, nonce: empty.nonce, isPromised: true, answer: .given)
            try commit.open(send, as: &record, nonces: nonces, in: &drafts[0])
        }
        do {
            let signed = try context.signForOutbox(empty, guards: guards, if: [isFree], then: take).wait().get()
            _ = try? node.call("eth_sendRawTransaction", [.prefixedHex(signed[0].bytes)])
        } catch is Nonces.Overtaken {}
    }
}

extension Engine {
    func isFrozen() throws -> Bool { try vault.records.snapshot().manifest.freeze != nil }
}

extension RequestContext {
    /// Signs a transaction, and begins the commit that keeps its bytes.
    ///
    /// The service leaves fee caps to the policy, which does not bind the operator, who then gets the default cap.
    func signForOutbox(
        _ transaction: EthereumTransaction, guards: EthereumGuards, if preconditions: [any AppendPrecondition],
        then write: any AppendPrecondition
    ) throws -> Promise<Result<[EthereumSignedTransaction], any Error>> {
        var guards = guards
        if principal.isOperator, replacedRequest != nil { guards.maxFee = guards.maxFee ?? EthereumGuards().maxFee }
        let result = Promise<Result<[EthereumSignedTransaction], any Error>>()
        try journallingRefusal {
            try SigningRun(EthereumRequest(transaction, with: .sender, guards: guards), in: self)
                .commit(if: preconditions, keeping: { $0[0].bytes }, then: write, completion: result.fulfil)
        }
        return result
    }
}
