import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

/// Counts what each rule has spent, from the journal, and says whether its limit has room for more.
package final class Limits: Sendable {
    private let journal: Journal
    private let baselines: Baselines = Baselines()

    init(journal: Journal) {
        self.journal = journal
        journal.fold(into: Ledger())
    }

    /// What is used of each rolling limit now, on all machines together, in the order of the rules.
    package func usage(of rules: [StoredRule]) throws -> [LimitUsage] {
        let evaluator = try currentEvaluator(for: [])
        return try rules.compactMap { stored -> LimitUsage? in
            guard let (limit, window) = stored.rule.limit, let asset = stored.rule.asset else { return nil }
            let inherited = evaluator.ledger.balances.filter {
                $0.key != stored.account && stored.counts($0.key, $0.value)
            }
            return LimitUsage(
                rule: stored.rule.name, asset: asset, limit: limit,
                spent: try evaluator.spent(by: stored, in: window, exactly: true) ?? .max,
                inherited: inherited.keys.map(\.rule).sorted(), period: window)
        }
    }

    /// Entries that tell a restored wallet what each limit had counted when its backup was made. They count as spent at
    /// that moment. If the journal cannot be read, every limit counts as used up, so that no restore reopens one.
    package func carriedSpending(under manifest: Manifest) throws -> UnjournalledChange? {
        let evaluator = try? currentEvaluator(for: [])
        let entries = try manifest.policy.storedRules.compactMap { stored -> JSON? in
            guard let (limit, window) = stored.rule.limit, let account = stored.account else { return nil }
            let spent = (try? evaluator?.spent(by: stored, in: window, exactly: true)) ?? limit
            guard spent != .zero else { return nil }
            let group = ReplacementSet(id: 0, sequence: 0, shared: [], isNarrowed: false, peaks: [])
            let charge = RuleCharge(
                stored: stored, charge: Charge(account: account, kind: stored.rule.kind, amount: spent, group: group))
            return try JournalDraft(.limitCarry, by: .operator, details: .object(charge.members)).stored()
        }
        let time = max(WallClock.milliseconds, (try? journal.time()).map { $0.clock - $0.skew } ?? 0)
        return entries.isEmpty ? nil : UnjournalledChange(generation: manifest.generation, time: time, entries: entries)
    }

    /// Throws a `LimitEvaluator.Refusal` if the limits have no room for the requests.
    ///
    /// If the cached totals leave room, go on: the commit checks the limit again under the journal's lock. If they leave
    /// none, reload them before refusing, since older charges may have expired.
    func checkRoom(for requests: [PendingCharge], generation: Int) throws {
        if requests.allSatisfy(\.isUnlimited) { return }
        let ledger = journal.lastState(as: Ledger.self)
        if ledger.head != .empty, let now = journal.clock.estimate,
            (try? LimitEvaluator(committed: ledger, now: now, baselines: baselines, source: nil)
                .charges(for: requests, from: ledger.head.sequence + 1, generation: generation)) != nil
        {
            return
        }
        _ = try dryRun(requests, generation: generation)
    }

    /// What would be charged now. Nothing is.
    func dryRun(_ requests: [PendingCharge], generation: Int) throws -> [RuleCharge] {
        let evaluator = try currentEvaluator(for: requests)
        return try evaluator.charges(for: requests, from: evaluator.ledger.head.sequence + 1, generation: generation)
    }

    /// The charges that the requests' entries are to record. Under the journal's lock, this is exact.
    func charge(_ requests: [PendingCharge], generation: Int, in commit: JournalCommit) throws -> [RuleCharge] {
        // Reading the ledger can fail, which must not stop a request that spends nothing.
        let (committed, staged) =
            try requests.contains(where: \.isCharged) ? commit.state(as: Ledger.self) : (Ledger(), Ledger())
        let source = LimitEvaluator.Source(journal: commit.reader, tip: commit.tip, newestEntry: commit.newestEntry)
        return try LimitEvaluator(
            committed: committed, staged: staged, now: commit.time.clock, baselines: baselines, source: source
        )
        .charges(for: requests, from: commit.nextSequence, generation: generation)
    }

    func currentEvaluator(for requests: [PendingCharge]) throws -> LimitEvaluator {
        // The tags are read last, so that they know of every charge in the ledger.
        let (ledger, tip, time) = try journal.currentState(as: Ledger.self)
        let tags = requests.flatMap(\.conflicts)
        let tagged = Dictionary(zip(tags, try journal.reader.entries(tagged: tags))) { first, _ in first }
        let source = LimitEvaluator.Source(journal: journal.reader, tip: tip) { tagged[$0] ?? nil }
        return LimitEvaluator(committed: ledger, now: time.clock, baselines: baselines, source: source)
    }
}
