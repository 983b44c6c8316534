import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferSystem
import CofferVault

/// A send that is in the outbox: its request's record, with the `send` part unwrapped.
struct OpenSend: Sendable {
    let record: RequestRecord
    let send: SendRecord

    init?(_ record: RequestRecord) {
        guard let send = record.send, record.state.isInOutbox else { return nil }
        (self.record, self.send) = (record, send)
    }

    /// An update that is made only if the send's state and attempts are still those that were read. Otherwise it is
    /// `Stale`.
    func update(_ change: @escaping Outbox.Change) -> AppendRequest {
        Outbox.update(record) { [seen = record] record, send in
            guard record.state == seen.state, record.hashes == seen.hashes else { throw Outbox.Stale() }
            try change(&record, &send)
        }
    }
}

/// What one round hands to the next. It only saves work: the journal has all that a new process needs.
struct OutboxMemory {
    struct Notes {
        /// The send's record, cached while it is mined because it then rarely changes.
        var mined: OpenSend?
        var lastRepeatedHash: String?
        /// How many repeats in a row the node has answered with an error that Coffer does not recognize.
        var refusals: Int = 0
        var lastSpeedUpTry: Int = 0
        /// Set while the send's nonce is mined but it has no receipt: the block at which that was first seen, and the
        /// block at which to search again.
        var search: (since: UInt64, due: UInt64)?
    }

    var round: Int = 0
    var head: JSON?
    var notes: [SendingAccount: [UInt64: Notes]] = [:]
}

/// One look at the outbox and the chain: it notes what was mined, sends the rest again, and fills gaps.
///
/// Several machines may do this at once. Each change is checked under the journal's lock, and a repeat does no harm.
struct OutboxRound {
    /// The most transactions of one account that are sent again in a round.
    private static let maxRepeats: Int = 256
    /// A transaction that the node counts as pending is still sent again once in this many rounds.
    private static let roundsBetweenReminders: Int = 16
    /// Only this many of an account's waiting sends have their fees checked. The later ones cannot be mined before them
    /// anyway.
    private static let maxFeeChecks: Int = 16

    let sender: EthereumSender
    let options: EthereumSender.Options
    var memory: OutboxMemory
    private(set) var head: UInt64 = 0
    private(set) var isNewHead: Bool = false
    private var baseFee: UInt256?
    private var now: Int = 0

    init(sender: EthereumSender, options: EthereumSender.Options, memory: OutboxMemory) {
        (self.sender, self.options, self.memory) = (sender, options, memory)
    }

    var node: any EthereumNode { sender.node }
    var outbox: Outbox { sender.engine.outbox }

    subscript(open: OpenSend) -> OutboxMemory.Notes {
        get { memory.notes[open.send.account]?[open.send.nonce] ?? OutboxMemory.Notes() }
        set { memory.notes[open.send.account, default: [:]][open.send.nonce] = newValue }
    }

    /// Runs the round, and returns its first error. An error in one account does not stop the others.
    mutating func run(publishing publish: (OutboxBacklog) -> Void) -> CofferError? {
        var failure: (any Error)?
        do {
            let accounts = try load()
            publish(backlog(of: accounts.flatMap(\.sends)))
            guard !accounts.isEmpty else { return nil }
            let block = try node.call("eth_getBlockByNumber", ["latest", false])
            (head, baseFee) = (try node.number(block["number"]), try? node.quantity(block["baseFeePerGas"] ?? .null))
            let mark: JSON = [.integer(head), block["hash"] ?? .null]
            (isNewHead, memory.head, memory.round) = (mark != memory.head, mark, memory.round + 1)
            let counts = node.callAll(
                accounts.map { ("eth_getTransactionCount", [.address($0.nonces.account.address), "latest"]) })
            for ((nonces, sends), count) in zip(accounts, counts) {
                do {
                    let count = try node.number(count.get())
                    try confirm(sends, minedBelow: count)
                    var waiting = sends.filter { $0.record.state == .sent && $0.send.nonce >= count }
                    if try sender.engine.isFrozen() { waiting.removeAll { !$0.send.newest.passesFreeze } }
                    try resend(waiting, nonces, count: count)
                    try sender.fillGaps(of: nonces)
                } catch {
                    failure = failure ?? error
                }
            }
        } catch {
            failure = error
        }
        return failure.map { ($0 as? NodeFailure)?.error ?? CofferError($0) }
    }

    /// Each account's sends, by nonce.
    private mutating func load() throws -> [(nonces: Nonces, sends: [OpenSend])] {
        let accounts = try outbox.accounts().filter { $0.account.chainID == sender.chainID }
        now = sender.engine.vault.journal.clock.estimate ?? 0
        var kept: [SendingAccount: [UInt64: OutboxMemory.Notes]] = [:]
        defer { memory.notes = kept }
        return try accounts.map { nonces in
            var notes = memory.notes[nonces.account]?.filter { nonces.open.contains($0.key) } ?? [:]
            let unknown = nonces.open.ranges.joined().filter { notes[$0]?.mined == nil }
            let read = try outbox.records(of: nonces.account, at: unknown).compactMap(OpenSend.init)
            let sends = notes.values.compactMap(\.mined) + read
            for open in read where open.record.state == .mined { notes[open.send.nonce, default: .init()].mined = open }
            kept[nonces.account] = notes
            return (nonces, sends.sorted { $0.send.nonce < $1.send.nonce })
        }
    }

    private func backlog(of sends: [OpenSend]) -> OutboxBacklog {
        let waiting = sends.filter { $0.record.state == .sent }
        return OutboxBacklog(
            depth: waiting.count, stuck: waiting.count { $0.send.stuck != nil },
            oldestMilliseconds: max(0, now - (waiting.map(\.send.attempts[0].time).min() ?? now)))
    }

    // MARK: Sending again

    /// Repeats the sends that the node may lack, notes why any is stuck, and speeds up those that have waited too long.
    private mutating func resend(_ waiting: [OpenSend], _ nonces: Nonces, count: UInt64) throws {
        let waiting = try promised(Array(waiting.prefix(Self.maxRepeats * 4)))
        guard !waiting.isEmpty else { return }
        let pending = (try? node.count(of: nonces.account.address, pending: true)) ?? count
        let due = waiting.filter { open in
            open.send.nonce >= pending && now - open.send.newest.time >= options.pollInterval.wholeMilliseconds
                || open.send.attempts.count > 1 && self[open].lastRepeatedHash != open.send.newest.hash
                || memory.round % Self.roundsBetweenReminders == 0
        }.prefix(Self.maxRepeats)
        let results = node.callAll(try due.map { try sending($0.send.newest) })
        let answers = Dictionary(uniqueKeysWithValues: zip(due.map(\.send.nonce), results))
        let isHeld = nonces.open.contains(pending) || nonces.free.contains(pending)
        var updates: [AppendRequest] = []
        for (place, open) in waiting.enumerated() {
            var trouble = try trouble(of: open, answer: answers[open.send.nonce], isPending: open.send.nonce < pending)
            let transaction = place < Self.maxFeeChecks ? try outbox.transaction(of: open.send.newest) : nil
            if trouble == nil, open.send.nonce > pending, !isHeld {
                trouble = "it waits for an earlier nonce that is not in the outbox (\(pending))"
            }
            if trouble == nil, let transaction, let baseFee, transaction.feeCap < baseFee {
                trouble = "its fee cap is below the chain's base fee"
            }
            self[open].search = nil
            if let transaction, speedUpIfDue(open, transaction, trouble: trouble) { continue }
            // The text in brackets changes with every block, so a change there alone is not worth a journal entry.
            guard trouble?.prefix(while: { $0 != "(" }) != open.send.stuck?.prefix(while: { $0 != "(" }) else {
                continue
            }
            updates.append(
                open.update { [trouble, baseFee] _, send in (send.stuck, send.baseFee) = (trouble, baseFee) })
        }
        try outbox.commit(updates)
    }

    /// Returns the sends that may be repeated, which are those whose hash is promised. If the call that made a send has
    /// died or is overdue, the send is promised now, so that the call can no longer withdraw it.
    private func promised(_ sends: [OpenSend]) throws -> [OpenSend] {
        let orphans = sends.filter { open in
            !open.send.isPromised && now - open.send.newest.time >= EthereumSender.patience
                && sender.calls.withLock { $0[open.send.caller] == nil }
        }
        let adopted = Set(
            try zip(orphans, outbox.commit(orphans.map { Outbox.promise($0.record) })).filter(\.1).map(\.0.record.id))
        return sends.filter { $0.send.isPromised || adopted.contains($0.record.id) }
    }

    private func sending(_ attempt: SendRecord.Attempt) throws -> EthereumNode.Call {
        ("eth_sendRawTransaction", [.prefixedHex(try outbox.bytes(of: attempt))])
    }

    /// Why the node will not take a send, or nil if nothing is known against it. `answer` is the node's answer to this
    /// round's repeat, if there was one.
    private mutating func trouble(of open: OpenSend, answer: Result<JSON, NodeFailure>?, isPending: Bool) throws
        -> String?
    {
        let earlier = open.send.stuck.flatMap { $0.contains("(") && !$0.hasPrefix("it waits") && !isPending ? $0 : nil }
        guard let answer else { return earlier }
        guard case .failure(let failure) = answer else {
            (self[open].lastRepeatedHash, self[open].refusals) = (open.send.newest.hash, 0)
            return nil
        }
        guard let words = failure.words else { return earlier }
        if let verdict = failure.verdict {
            self[open].lastRepeatedHash = open.send.newest.hash
            // Send the earlier attempts too: the account may still afford the payment at the fees that it had before
            // the speed-up.
            if verdict != .nonceOccupied, !open.send.newest.isCancel {
                _ = node.callAll(try open.send.attempts.dropLast().reversed().map(sending))
            }
            return "\(verdict.rawValue) (the node says: \(words))"
        }
        guard !Verdict.isDuplicate(words) else {
            return try trouble(of: open, answer: .success(.null), isPending: true)
        }
        self[open].refusals += 1
        return self[open].refusals >= 3 ? "the node does not take it (it says: \(words))" : earlier
    }

    /// Speeds the send up if it has waited long enough, and returns whether it did. It does not if the send is stuck
    /// for a reason other than its fee, or if its tip is already over five times the market's price.
    private mutating func speedUpIfDue(_ open: OpenSend, _ transaction: EthereumTransaction, trouble: String?) -> Bool {
        guard let wait = options.speedUpAfter?.wholeMilliseconds,
            now - max(open.send.newest.time, self[open].lastSpeedUpTry) >= wait,
            trouble.map({ trouble in
                !trouble.hasPrefix("it waits")
                    && ![Verdict.unaffordable, .badGas, .invalid].contains { trouble.hasPrefix($0.rawValue) }
            }) ?? true,
            let market = try? MarketFees(from: NodeFeeOracle(node: node), for: transaction),
            transaction.tipCap <= market.baseFee.adding(market.tip)?.multiplied(by: 5) ?? .max
        else { return false }
        self[open].lastSpeedUpTry = now
        // If the policy refuses the speed-up, the journal records that, and the send stays as it is.
        return (try? sender.speedUp(open.record.id, as: open.record.owner)) != nil
    }
}
