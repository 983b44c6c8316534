import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferSystem

/// Counts what each rule has spent, from the journal, and says whether its limits have room for more.
package final class Limits: Sendable {
    let journal: Journal
    private let baselines: Baselines = Baselines()
    private let lastMemo: Lock<PolicyMemo> = Lock(PolicyMemo(.empty))

    init(journal: Journal) {
        self.journal = journal
        journal.fold(into: Ledger())
    }

    /// What is used of each rolling limit now, on all machines together, in the policy's order.
    ///
    /// With `client`, only the limits of its rules are given. `values` picks the window of each limit that has many.
    /// `forecasting` adds when room returns, which takes a search of the journal for each limit.
    package func usage(
        under policy: StoredPolicy, client: String? = nil, values: [Policy.Partition: String] = [:],
        forecasting: Bool = false
    )
        throws -> [LimitUsage]
    {
        var spending = try currentSpending(under: policy)
        let time = try forecasting ? journal.time() : nil
        let visible = client.map { Set(policy.policy.places(ofRulesFor: $0)) }
        let recipient = try values[.to].map { try ListedAddress(parsing: $0).destination.hex }
        return try policy.budgets.filter { visible?.isDisjoint(with: $0.rules) != true }.map { budget in
            let (limit, rules) = (budget.limit, budget.rules.map { policy.policy.rules[$0].name })
            let value = limit.partition.flatMap { values[$0] }
            let window = Spending.Window(budget: budget, value: limit.partition == .to ? recipient : value)
            let own = Set(rules + [budget.name])
            let others = (budget.accounts + spending.adopted(by: budget)).filter {
                !own.contains($0.rule) && spending.ledger[$0] != nil
            }
            let spent = limit.partition == nil || value != nil ? try spending.spent(in: window, exactly: true) : .zero
            return LimitUsage(
                rule: budget.name, sharedBy: budget.isShared ? rules : [], value: value, spent: spent,
                inherited: Set(others.map(\.rule)).sorted(), terms: limit,
                roomReturns: time.flatMap { spending.forecast(of: window, spent: spent, at: $0) })
        }
    }

    /// Reads the stretches of the chain at both ends of each length of window, as a charge may have to.
    func checkReadable(under policy: StoredPolicy) throws {
        guard !policy.windows.isEmpty else { return }
        let spending = try currentSpending(under: policy)
        for window in policy.windows { _ = try spending.baseline(for: window, exactly: true) }
    }

    /// Throws a `Shortfall` if the limits have no room for the requests.
    ///
    /// If the cached totals leave room, go on: the commit checks the limit again under the journal's lock. If they leave
    /// none, reload them before refusing, since older charges may have expired.
    func checkRoom(for requests: [PendingCharge], under policy: StoredPolicy, generation: Int) throws {
        if requests.allSatisfy(\.isUnlimited) { return }
        let ledger = journal.lastState(as: Ledger.self)
        if ledger.head != .empty, let now = journal.clock.estimate {
            let cached = Spending(
                under: memo(of: policy), committed: ledger, now: now, baselines: baselines, source: nil)
            if requests.count == 1, try cached.hasPlainRoom(for: requests[0]) { return }
            let next = ledger.head.sequence + 1
            if (try? LimitEvaluator(cached).charges(for: requests, from: next, generation: generation)) != nil {
                return
            }
        }
        _ = try dryRun(requests, under: policy, generation: generation)
    }

    /// What would be charged now. Nothing is.
    func dryRun(_ requests: [PendingCharge], under policy: StoredPolicy, generation: Int) throws -> [RequestCharges] {
        let spending = try currentSpending(under: policy, fetching: tags(of: requests, under: policy))
        return try LimitEvaluator(spending).charges(
            for: requests, from: spending.ledger.head.sequence + 1, generation: generation)
    }

    /// The charges that the requests' entries are to record. Under the journal's lock, this is exact.
    func charge(_ requests: [PendingCharge], under policy: StoredPolicy, generation: Int, in commit: JournalCommit)
        throws -> [RequestCharges]
    {
        // Reading the ledger can fail, which must not stop a request that spends nothing.
        let (committed, staged) =
            try requests.contains(where: \.isCharged) ? commit.state(as: Ledger.self) : (Ledger(), Ledger())
        let spending = Spending(
            under: memo(of: policy), committed: committed, staged: staged, now: commit.time.clock, baselines: baselines,
            source: Spending.Source(
                journal: commit.reader, tip: commit.tip, newestEntry: commit.newestEntry,
                unprovenEntry: commit.unprovenEntry))
        return try LimitEvaluator(spending).charges(for: requests, from: commit.nextSequence, generation: generation)
    }

    /// The tags that charging the requests is sure to look up, so that they can be fetched together.
    func tags(of requests: [PendingCharge], under policy: StoredPolicy) -> [JournalTag] {
        requests.filter(\.isCharged).flatMap { request in
            var tags = request.conflicts
            for (rule, grant) in request.grants {
                for budget in rule.budgets where budget.limit.partition != nil {
                    let shares = request.shares(of: grant, in: budget.limit, subject: request.subject) ?? []
                    tags += shares.map { memo(of: policy).tags(of: budget, value: $0.value)[0] }
                }
            }
            return tags
        }
    }

    func currentSpending(under policy: StoredPolicy, fetching tags: [JournalTag] = []) throws -> Spending {
        // The tags are read last, so that they know of every charge in the ledger.
        let (ledger, tip, time) = try journal.currentState(as: Ledger.self)
        let tagged = Dictionary(zip(tags, try journal.reader.entries(tagged: tags))) { first, _ in first }
        let reader = journal.reader
        func entry(tagged tag: JournalTag) throws -> JournalEntry? {
            try tagged[tag] ?? reader.entries(tagged: [tag])[0]
        }
        let source = Spending.Source(journal: reader, tip: tip, newestEntry: entry, unprovenEntry: entry)
        return Spending(
            under: memo(of: policy), committed: ledger, now: time.clock, baselines: baselines, source: source)
    }

    private func memo(of policy: StoredPolicy) -> PolicyMemo {
        lastMemo.withLock { memo in
            if memo.policy !== policy { memo = PolicyMemo(policy) }
            return memo
        }
    }
}
