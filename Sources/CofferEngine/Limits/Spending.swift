import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferSystem

/// Tells what each limit has counted, at one position of the journal and with whatever is being charged on top of it.
struct Spending {
    /// The journal, for counting exactly and for finding what a request replaces.
    struct Source {
        let journal: CheckedJournal
        let tip: JournalTip
        /// For what a request replaces. It gives credit, so it must be part of the chain.
        let newestEntry: (JournalTag) throws -> JournalEntry?
        /// For a window. A charge that was never committed only adds to one.
        let unprovenEntry: (JournalTag) throws -> JournalEntry?
    }

    /// One window of a limit. The value is nil if the limit has only one.
    struct Window: Hashable {
        let budget: Budget
        let value: String?

        static func == (left: Window, right: Window) -> Bool {
            left.budget === right.budget && left.value == right.value
        }
        func hash(into hasher: inout Hasher) {
            hasher.combine(ObjectIdentifier(budget))
            hasher.combine(value)
        }
    }

    let memo: PolicyMemo
    let now: Int
    /// With nil nothing is read: no request counts as a replacement, no baseline moves, and windows of `by` look empty.
    let source: Source?
    /// The ledger at the journal's tip, with what has been charged since.
    private(set) var ledger: Ledger

    private let committed: Ledger
    private let baselines: Baselines
    /// The newest charge of each window that was looked up or charged.
    private var windows: [JournalTag: WindowCharge?] = [:]
    /// The windows of the last entry that was read, since the many payments of one spend may all lead to it.
    private var lastRead: (sequence: Int, windows: [JournalTag: WindowCharge]) = (0, [:])

    /// A limit over more accounts than this is first checked against a bound that costs the same however many they are.
    private static let mostSummed: Int = 8

    init(
        under memo: PolicyMemo, committed: Ledger, staged: Ledger? = nil, now: Int, baselines: Baselines,
        source: Source?
    ) {
        (self.memo, self.committed, ledger) = (memo, committed, staged ?? committed)
        (self.now, self.baselines, self.source) = (now, baselines, source)
    }

    mutating func add(_ charged: RequestCharges, at sequence: Int, generation: Int) {
        ledger.add(charged.charges, generation: generation, clock: now)
        if let group = charged.group, group.isNarrowed { ledger.noteNarrowing(ofGroup: group.id, at: sequence) }
        for charge in charged.windows { windows[charge.tag] = charge }
    }

    /// What was charged within the window. Unless `exactly`, it reads as little as it can, and may give too much.
    mutating func spent(in window: Window, exactly: Bool) throws -> UInt256 {
        let (budget, limit) = (window.budget, window.budget.limit)
        guard let value = window.value else { return try spent(under: budget, exactly: exactly) }
        return try charges(to: budget, value: value).reduce(try carriedInEveryWindow(of: budget, exactly: exactly)) {
            sum, charge in
            sum.saturating(
                adding: try charge.spent(after: now - limit.window.milliseconds, in: exactly ? source?.journal : nil))
        }
    }

    /// Answers the usual case without working out any charges: one rule, no approval, and limits that have one window
    /// each. False means only that `LimitEvaluator` must decide.
    func hasPlainRoom(for request: PendingCharge) throws -> Bool {
        guard request.grants.count == 1, case (let rule, let grant) = request.grants[0], rule.rule.approval == nil
        else {
            return false
        }
        return try rule.budgets.allSatisfy { budget in
            guard budget.limit.partition == nil else { return false }
            let cost = grant.costs.reduce(UInt256.zero) {
                $1.measure == budget.limit.measure ? $0.saturating(adding: $1.amount) : $0
            }
            return try cost <= budget.limit.cap.less(spent(under: budget, exactly: false))
        }
    }

    /// What a restore counts in each of a limit's windows.
    func carriedInEveryWindow(of budget: Budget, exactly: Bool) throws -> UInt256 {
        guard let measure = budget.limit.partition.map(budget.limit.measure.inEvery),
            ledger.increase(of: [measure], in: budget.accounts, since: Ledger()) > .zero
        else { return .zero }
        return ledger.increase(
            of: [measure], in: budget.accounts, since: try baseline(for: budget.limit.window, exactly: exactly))
    }

    /// The accounts that a limit counts besides those that the policy lists.
    func adopted(by budget: Budget) -> [LimitAccount] {
        guard budget.limit.measure == .amount, budget.limit.partition == nil else { return [] }
        return memo.adopted(by: budget.since, asset: budget.accounts[0].asset, in: committed)
    }

    /// Whether a rule counts what was charged to an account.
    func counts(_ account: LimitAccount, for rule: StoredRule) -> Bool {
        rule.accounts.contains(account)
            || memo.adopted(by: [rule.rule.kind: rule.since], asset: rule.account.asset, in: committed).contains(
                account)
    }

    /// The ledger from before the window began.
    func baseline(for window: Period, exactly: Bool) throws -> Ledger {
        var baseline = baselines.last(for: window)
        if exactly, let source {
            baseline = try baselines.exact(
                for: window, now: now, ledger: committed, tip: source.tip, in: source.journal)
        }
        // Another thread may have moved the baseline past this position, all of which has then left the window.
        return baseline.head.sequence > committed.head.sequence ? committed : baseline
    }

    mutating func newestCharge(tagged tag: JournalTag) throws -> WindowCharge? {
        if let known = windows[tag] { return known }
        let entry = try source?.unprovenEntry(tag)
        if let entry, entry.head.sequence != lastRead.sequence {
            lastRead = (entry.head.sequence, Dictionary(try WindowCharge.all(in: entry).map { ($0.tag, $0) }) { $1 })
        }
        let charge = entry == nil ? nil : lastRead.windows[tag]
        windows[tag] = .some(charge)
        return charge
    }

    /// The newest charge to one window under each account that may have charged it within its length.
    mutating func charges(to budget: Budget, value: String) throws -> [WindowCharge] {
        let cutoff = now - budget.limit.window.milliseconds
        return try zip(budget.accounts, memo.tags(of: budget, value: value)).compactMap { account, tag in
            let isStale = !budget.isShared && account != budget.accounts[0] && ledger[account]?.clock ?? .max <= cutoff
            return isStale ? nil : try newestCharge(tagged: tag)
        }
    }

    private func spent(under budget: Budget, exactly: Bool) throws -> UInt256 {
        let (measures, id) = (budget.limit.measures, ObjectIdentifier(budget))
        let isLarge = budget.accounts.count > Self.mostSummed
        // Since the last sum, these accounts were charged no more than all accounts of their assets together.
        if isLarge, !exactly, let sum = memo.sums.withLock({ $0[id] }),
            sum.ledger.head.sequence <= committed.head.sequence
        {
            return sum.spent.saturating(adding: ledger.increase(of: measures, in: sum.assets, since: sum.ledger))
        }
        let (accounts, baseline) = (
            budget.accounts + adopted(by: budget), try baseline(for: budget.limit.window, exactly: exactly)
        )
        if isLarge {
            let sum = PolicyMemo.Sum(
                ledger: committed, spent: committed.increase(of: measures, in: accounts, since: baseline),
                assets: accounts.map(\.asset).distinct.map(Ledger.sum(ofAsset:)))
            memo.sums.withLock { $0[id] = sum }
        }
        return ledger.increase(of: measures, in: accounts, since: baseline)
    }
}

extension Policy.Limit {
    /// All that counts against a limit with one window.
    var measures: [Measure] { [measure, measure.repeated(in: window)] }
}
