import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

/// The refusal of one of several requests by the limits.
struct Shortfall: Error {
    /// The request's place among them.
    var index: Int = 0
    /// Nil if the request needs approval, or if it had the form of a cancel, cancels nothing, and has no rule.
    let limit: Policy.Limit?
    let error: CofferError
}

extension Shortfall {
    /// A limit has `left`, and the request needs more. `wait` is in milliseconds, and nil if waiting cannot help.
    init(of window: Spending.Window, under rule: StoredRule, left: UInt256, need: UInt256, wait: Int?) {
        let (limit, format) = (window.budget.limit, window.budget.limit.asset.format)
        guard limit.measure != .unapproved else {
            self.init(needingApprovalUnder: rule.rule)
            return
        }
        let refusal = Refusal(
            .limit, rule: rule.rule.name, remaining: left, retryAfter: wait.map { .milliseconds(max($0, 1)) })
        let advice: Phrase =
            refusal.retryAfter.map {
                "wait \($0.components.seconds)s for earlier spending to leave the window, or ask the operator to raise the limit"
            }
            ?? "ask for less at a time, or ask the operator to raise the limit"
        let cause = "\(window.budget.title(under: rule)) has \(format(left)) left, and this needs \(format(need))"
        self.init(limit: limit, error: CofferError(refusal, cause, advice: advice))
    }

    /// A limit has a window for each of something, and the request has none of that.
    init(lackingPartitionOf budget: Budget, under rule: StoredRule) {
        let isSubject = budget.limit.partition == .subject
        let error = CofferError(
            Refusal(.limit, rule: rule.rule.name),
            "\(budget.title(under: rule)) needs a request that has \(isSubject ? "a subject" : "one")",
            advice: isSubject ? "\(.giveSubject)" : "change the request, or ask the operator for a rule")
        self.init(limit: budget.limit, error: error)
    }
}

extension Budget {
    fileprivate func title(under rule: StoredRule) -> String {
        let own =
            limit.measure == .fee
            ? "its \"feeLimit\"" : "its \"limit\"\(limit.measure.argumentPath.map { " on \"\($0)\"" } ?? "")"
        return
            "the rule \"\(rule.rule.name)\" decides this request, and \(isShared ? "the shared limit \"\(name)\"" : own) "
            + "of \(limit.asset.format(limit.cap)) per \(limit.window)\(limit.partition.map { " by \"\($0.rawValue)\"" } ?? "")"
    }
}

// MARK: How long to wait

extension Spending {
    /// The milliseconds until a window that has no room for `need` will have, if nothing more is charged; nil for never.
    ///
    /// Where the moment cannot be found, it gives the whole length of the window, which is never too early.
    mutating func wait(for need: UInt256, in window: Window) -> Int? {
        let (budget, length) = (window.budget, window.budget.limit.window.milliseconds)
        guard let room = budget.limit.cap.subtracting(need) else { return nil }
        let clock =
            try? window.value.map { try lastClock(in: budget, value: $0, leaving: room) }
            ?? lastClock(in: budget, leaving: room)
        return (clock ?? now) + length - now
    }

    /// When room returns to a window in which `spent` is used; nil if none ever will. Neither time is too early.
    mutating func forecast(of window: Window, spent: UInt256, at time: JournalTime) -> LimitUsage.Forecast? {
        let (budget, limit) = (window.budget, window.budget.limit)
        guard spent > .zero, let next = wait(for: limit.cap.less(spent).saturating(adding: 1), in: window) else {
            return nil
        }
        let lastCharge = (budget.accounts + adopted(by: budget)).compactMap { ledger[$0]?.clock }.max() ?? now
        let all = max(next, lastCharge + limit.window.milliseconds - now)
        let wall = time.wall + now - time.clock
        return LimitUsage.Forecast(next: wall + next, all: wall + all)
    }

    /// The clock of the last charge that must leave a window before at most `room` is left in it.
    private mutating func lastClock(in budget: Budget, value: String, leaving room: UInt256) throws -> Int {
        guard let journal = source?.journal, try carriedInEveryWindow(of: budget, exactly: true) == .zero else {
            return now
        }
        let cutoff = now - budget.limit.window.milliseconds
        var room = room
        // The accounts were charged one after another, so the newest charges of the newest account leave last.
        for charge in try charges(to: budget, value: value).sorted(by: { $0.own.sequence > $1.own.sequence }) {
            guard let rest = room.subtracting(try charge.spent(after: cutoff, in: journal)) else {
                return try charge.clock(leaving: room, after: cutoff, in: journal) ?? now
            }
            room = rest
        }
        return now
    }

    private func lastClock(in budget: Budget, leaving room: UInt256) throws -> Int {
        guard let source else { return now }
        let accounts = budget.accounts + adopted(by: budget)
        func spent(since earlier: Ledger) -> UInt256 {
            ledger.increase(of: budget.limit.measures, in: accounts, since: earlier)
        }
        // A client that is refused tends to ask again at once.
        let (id, total) = (ObjectIdentifier(budget), spent(since: Ledger()))
        if let known = memo.reopenings.withLock({ $0[id] }), known.total == total, known.room == room {
            return known.clock
        }

        var state = try baseline(for: budget.limit.window, exactly: true)
        // Bisecting by checkpoints leaves only a short stretch to go through entry by entry.
        var (low, high) = (state.head.sequence, source.tip.head.sequence)
        while high - low > 64 {
            let middle = try source.journal.entry(at: (low + high) / 2)
            var probe = state
            if middle.checkpoint > state.head.sequence {
                let entry = try source.journal.entry(at: middle.checkpoint)
                try probe.advance(to: entry.head, checkpoint: entry.checkpoint, in: source.journal)
            }
            if spent(since: probe) <= room {
                high = probe.head.sequence
            } else {
                (low, state) = (middle.head.sequence, probe)
            }
        }
        for sequence in stride(from: state.head.sequence + 1, through: high, by: 1) {
            let entry = try source.journal.entry(at: sequence)
            try state.apply(entry)
            guard spent(since: state) <= room else { continue }
            memo.reopenings.withLock { $0[id] = PolicyMemo.Reopening(total: total, room: room, clock: entry.clock) }
            return entry.clock
        }
        return now
    }
}
