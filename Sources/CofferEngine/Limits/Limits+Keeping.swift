import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferSystem

// What backups, archives and verification need to know of the limits.
extension Limits {
    /// The most windows of one limit with `by` that a backup carries one by one.
    private static let mostCarriedWindows: Int = 1000

    /// Entries that tell a restored wallet what each limit had counted when its backup was made. They count as spent at
    /// that moment. If the journal cannot be read, every limit counts as used up, so that no restore reopens one.
    ///
    /// Of a limit with `by`, the fullest windows are carried exactly, and every window is charged as much as the next
    /// fullest had.
    package func carriedSpending(under manifest: Manifest) throws -> UnjournalledChange? {
        let policy = manifest.policy
        var carried = (try? Carried(countedBy: self, under: policy)) ?? Carried(usingUp: policy)
        var drafts = carried.charges.values.filter { !$0.amounts.isEmpty }.sorted { $0.account.rule < $1.account.rule }
            .map { charge in
                JournalDraft(
                    .limitCarry, by: .operator,
                    details: .object(RequestCharges(rule: charge.account.rule, charges: [charge]).members))
            }
        while !carried.windows.isEmpty {
            // An entry is read whenever one of its windows is, so it holds only a few.
            let some = carried.windows.suffix(32).map {
                WindowCharge($0.amount, to: $0.tag, after: nil, sequence: 0, clock: 0)
            }
            carried.windows.removeLast(some.count)
            var draft = JournalDraft(.limitCarry, by: .operator, details: ["windows": .array(some.map(\.json))])
            draft.tags = some.map(\.tag)
            drafts.append(draft)
        }
        let time = max(WallClock.milliseconds, (try? journal.time()).map { $0.clock - $0.skew } ?? 0)
        return drafts.isEmpty
            ? nil
            : UnjournalledChange(
                generation: manifest.generation, time: time, entries: try drafts.map { try $0.stored() })
    }

    /// The first entry that the limits may still read: the first within the longest window. Nil if there are no limits.
    package func oldestNeeded(under policy: StoredPolicy) throws -> Int? {
        guard let longest = policy.windows.max(by: { $0.seconds < $1.seconds }) else { return nil }
        return try currentSpending(under: policy).baseline(for: longest, exactly: true).head.sequence + 1
    }

    /// Refuses a policy in which a limit with `by` reaches back to charges that were archived. The store no longer says
    /// whose those were, so the limit would forget them.
    func requireNoArchivedWindows(under policy: StoredPolicy, now: Int) throws {
        let budgets = policy.budgets.filter { $0.limit.partition != nil }
        let archives = try budgets.isEmpty ? [] : journal.reader.archives()
        for budget in budgets {
            let prefixes = budget.accounts.map { WindowCharge.tagPrefix(of: budget.limit, in: $0) }
            guard let end = archives.filter({ !$0.windowPrefixes.isDisjoint(with: prefixes) }).map(\.clock).max(),
                end > now - budget.limit.window.milliseconds
            else { continue }
            let (age, hour) = (max(0, now - end) / 1000, 3600)
            throw CofferError(
                .refused,
                "the limit with \"by\" of \(budget.name.quoted) would forget charges that were archived, since its "
                    + "window of \(budget.limit.window) reaches back to them",
                hint:
                    "give it a window of at most \(age < hour ? "\(age)s" : "\(age / hour)h") now, and lengthen it later"
            )
        }
    }

    /// Checks that the store's index has lost no charge to a window of `by` that still counts.
    package func verifyWindows(under policy: StoredPolicy) throws {
        func lost(_ sequence: Int) -> CofferError {
            CofferError(
                .damaged,
                "the journal's index has lost the charge of entry \(sequence) to a limit with \"by\", which reopened that window",
                hint: "find out what wrote to the journal's store, and look at what was signed since")
        }
        var newest: [JournalTag: WindowCharge.Link] = [:]
        try forEachWindowCharge(under: policy, spending: currentSpending(under: policy)) { charge in
            if let last = newest.updateValue(charge.own, forKey: charge.tag),
                last.total.adding(charge.amount) != charge.own.total
            {
                throw lost(last.sequence)
            }
        }
        let tags = Array(newest.keys)
        for page in stride(from: 0, to: tags.count, by: 1024).map({ Array(tags[$0...].prefix(1024)) }) {
            for (tag, entry) in zip(page, try journal.reader.entries(tagged: page)) {
                let (last, found) = (
                    newest[tag]?.sequence ?? 0, try entry.flatMap { try WindowCharge.all(in: $0, tagged: tag).first }
                )
                guard found?.own.sequence ?? 0 >= last else { throw lost(last) }
            }
        }
    }

    /// Hands over, in order, every charge to a window of `by` within the longest such window.
    fileprivate func forEachWindowCharge(
        under policy: StoredPolicy, spending: Spending, _ body: (WindowCharge) throws -> Void
    ) throws {
        let lengths = policy.budgets.filter { $0.limit.partition != nil }.map(\.limit.window)
        guard let longest = lengths.max(by: { $0.seconds < $1.seconds }) else { return }
        let (baseline, start) = try (spending.baseline(for: longest, exactly: true).head, journal.reader.start())
        try journal.reader.walk(after: baseline.sequence < start.sequence ? start : baseline, to: spending.ledger.head)
        {
            entry in
            try WindowCharge.all(in: entry).forEach(body)
        }
    }

    /// What a backup carries.
    private struct Carried {
        var charges: [LimitAccount: Charge] = [:]
        var windows: [(tag: JournalTag, amount: UInt256)] = []

        init(usingUp policy: StoredPolicy) {
            for budget in policy.budgets {
                let limit = budget.limit
                raise(
                    limit.partition.map(limit.measure.inEvery) ?? limit.measure, to: limit.cap, in: budget.accounts[0],
                    of: budget)
            }
        }

        init(countedBy limits: Limits, under policy: StoredPolicy) throws {
            let spending = try limits.currentSpending(under: policy)
            var meters: [JournalTag: (budget: Budget, account: LimitAccount, spent: [JournalTag: UInt256])] = [:]
            for budget in policy.budgets {
                let (limit, baseline) = (budget.limit, try spending.baseline(for: budget.limit.window, exactly: true))
                let floor = limit.partition.map(limit.measure.inEvery)
                for account in budget.accounts {
                    // An account of format 1 that no rule lists is carried in the first that counts it.
                    let sources = [account] + (account == budget.accounts[0] ? spending.adopted(by: budget) : [])
                    let spent = spending.ledger.increase(
                        of: floor.map { [$0] } ?? limit.measures, in: sources, since: baseline)
                    raise(floor ?? limit.measure, to: spent, in: account, of: budget)
                    guard floor != nil, case let prefix = WindowCharge.tagPrefix(of: limit, in: account),
                        limit.window.seconds > meters[prefix]?.budget.limit.window.seconds ?? 0
                    else { continue }
                    meters[prefix] = (budget, account, [:])
                }
            }
            try limits.forEachWindowCharge(under: policy, spending: spending) { charge in
                let prefix = WindowCharge.prefix(of: charge.tag)
                guard let length = meters[prefix]?.budget.limit.window.milliseconds,
                    charge.own.clock > spending.now - length
                else { return }
                let spent = (meters[prefix]?.spent[charge.tag] ?? .zero).saturating(adding: charge.amount)
                meters[prefix]?.spent[charge.tag] = spent
            }
            for (budget, account, spent) in meters.values {
                let fullest = spent.sorted { $0.value > $1.value }
                let floor = fullest.dropFirst(Limits.mostCarriedWindows).first?.value ?? .zero
                windows += fullest.prefix { $0.value > floor }.map { ($0.key, $0.value.less(floor)) }
                guard let measure = budget.limit.partition.map(budget.limit.measure.inEvery) else { continue }
                raise(
                    measure, to: floor.saturating(adding: charges[account]?.amounts[measure] ?? .zero), in: account,
                    of: budget)
            }
        }

        /// Of the limits that count one total, the one with the longest window has counted the most.
        private mutating func raise(_ measure: Measure, to amount: UInt256, in account: LimitAccount, of budget: Budget)
        {
            guard amount > charges[account]?.amounts[measure] ?? .zero, let kind = budget.since.keys.first else {
                return
            }
            charges[account, default: Charge(account: account, kind: kind)].amounts[measure] = amount
        }
    }
}
