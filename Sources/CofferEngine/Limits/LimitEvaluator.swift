import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// Charges requests to their rules, one after another, from one position of the journal.
///
/// The same reckoning runs before a key is unwrapped, and again under the journal's lock, where it is final.
struct LimitEvaluator {
    /// What a request costs one meter, and the windows that count that meter.
    private struct Demand {
        let meter: Meter
        let rule: StoredRule
        var cost: UInt256 = .zero
        var windows: [Spending.Window] = []
    }

    private var spending: Spending
    /// The sets that this evaluator has charged, by the tags that their members share.
    private var groups: [JournalTag: ReplacementSet] = [:]

    init(_ spending: Spending) {
        self.spending = spending
    }

    /// The charges of each request, as entries from `sequence` on. If one has no room, it throws a `Shortfall`.
    consuming func charges(for requests: [PendingCharge], from sequence: Int, generation: Int) throws
        -> [RequestCharges]
    {
        var results: [RequestCharges] = []
        for (index, request) in requests.enumerated() {
            do {
                results.append(try settle(request, at: sequence + index))
            } catch var shortfall as Shortfall {
                shortfall.index = index
                throw shortfall
            }
            guard index + 1 < requests.count else { break }
            spending.add(results[index], at: sequence + index, generation: generation)
            for tag in results[index].group?.shared ?? [] { groups[tag] = results[index].group }
        }
        return results
    }

    private mutating func settle(_ request: PendingCharge, at sequence: Int) throws -> RequestCharges {
        var (request, replaced) = (request, try request.isCharged ? groups(replacedBy: request) : [])
        let approved = replaced.first { !request.isApproved && $0.approval?.covers(request) == true }
        if let approved { (request, replaced) = (request.approved(by: approved.approval), [approved]) }
        // A cancel goes to a rule that was charged for what it cancels, before any that would allow it anyway.
        let cancels = cancels(request, of: replaced).map { [$0] }
        var first: Shortfall?
        for (place, grants) in (cancels + (request.grants.isEmpty ? [] : [request.grants])).enumerated() {
            do {
                var charges = try charge(grants, for: request, replacing: replaced, joining: approved, at: sequence)
                if place == cancels.count, let rule = request.rulesOverAllowance.first {
                    throw Shortfall(needingApprovalUnder: rule)
                }
                charges.replacedRequest = approved?.approval?.request
                return charges
            } catch let shortfall as Shortfall {
                first = first ?? shortfall
            }
        }
        throw first ?? Shortfall(limit: nil, error: request.denial.error)
    }

    /// A request that passes by a set's approval joins that set, `approved`, so that all which pass by it conflict.
    private mutating func charge(
        _ grants: [PendingCharge.RuleGrant], for request: PendingCharge, replacing replaced: [ReplacementSet],
        joining approved: ReplacementSet?, at sequence: Int
    ) throws -> RequestCharges {
        guard request.isCharged else { return RequestCharges(rule: grants[0].rule.rule.name) }
        let subject = request.subject ?? replaced.lazy.compactMap(\.subject).first
        let demands = try demands(of: grants, for: request, subject: subject)
        let joined = approved ?? group(toJoin: replaced, for: request, demands: demands)
        var known = Dictionary((joined?.peaks ?? []).map { ($0.meter, $0) }) { first, _ in first }

        var result = RequestCharges(rule: demands.first?.rule.rule.name ?? grants[0].rule.rule.name)
        var (peaks, needs) = ([ReplacementSet.Peak](), [(window: Spending.Window, rule: StoredRule, amount: UInt256)]())
        for demand in demands {
            let credit = credit(for: demand, among: known)
            // Two rules may have inherited one peak, which pays for only one of them.
            if let credit { known[credit.meter] = nil }
            let amount = demand.cost.less(credit?.cost ?? .zero)
            peaks.append(
                .init(
                    meter: demand.meter, cost: max(demand.cost, credit?.cost ?? .zero),
                    since: credit?.since ?? spending.now))
            try record(amount, on: demand.meter, of: demand.rule, for: request, at: sequence, in: &result)
            for window in demand.windows {
                var again = UInt256.zero
                // What is replaced has left this window, though not a longer one, so here it is worth no credit.
                if let credit, case .total(let account, let measure) = demand.meter, credit.since <= cutoff(of: window)
                {
                    let meter = Meter.total(account, measure.repeated(in: window.budget.limit.window))
                    let earlier = known[meter].flatMap { $0.since > cutoff(of: window) ? $0 : nil }
                    let cost = min(demand.cost, credit.cost)
                    again = cost.less(earlier?.cost ?? .zero)
                    peaks.append(
                        .init(
                            meter: meter, cost: max(cost, earlier?.cost ?? .zero), since: earlier?.since ?? spending.now
                        ))
                    try record(again, on: meter, of: demand.rule, for: request, at: sequence, in: &result)
                }
                needs.append((window, demand.rule, amount.saturating(adding: again)))
            }
        }
        try requireRoom(for: needs)
        guard !request.conflicts.isEmpty else { return result }

        let conflicts = joined == nil ? [] : Set(request.conflicts)
        let shared =
            joined?.shared.filter(conflicts.contains) ?? Array(request.conflicts.prefix(ReplacementSet.mostShared))
        let renewed = joined == nil ? [] : Set(peaks.map(\.meter))
        let older = (joined?.peaks ?? []).filter { known[$0.meter] != nil && !renewed.contains($0.meter) }.prefix(
            ReplacementSet.mostOlderPeaks)
        result.group = ReplacementSet(
            id: joined?.id ?? sequence, sequence: sequence, shared: shared,
            isNarrowed: shared.count < joined?.shared.count ?? 0,
            subject: subject, peaks: peaks + older, approval: request.approval ?? joined?.approval)
        return result
    }

    /// What the grants cost each meter together.
    private func demands(of grants: [PendingCharge.RuleGrant], for request: PendingCharge, subject: String?) throws
        -> [Demand]
    {
        var (demands, places) = ([Demand](), [Meter: Int]())
        func add(_ cost: UInt256, to meter: Meter, of rule: StoredRule, windows: [Spending.Window]) {
            let place = places[meter] ?? demands.count
            if places.updateValue(place, forKey: meter) == nil {
                demands.append(Demand(meter: meter, rule: rule, windows: windows))
            }
            demands[place].cost = demands[place].cost.saturating(adding: cost)
        }
        for (rule, grant) in grants where rule.isCharged {
            var costs = grant.costs
            if !request.isApproved, rule.budgets.contains(where: { $0.limit.measure == .unapproved }) {
                costs.append((.unapproved, grant.amount))
            }
            for (measure, cost) in costs {
                let budgets = rule.budgets.filter { $0.limit.measure == measure && $0.limit.partition == nil }
                add(
                    cost, to: .total(rule.account, measure), of: rule,
                    windows: budgets.map { .init(budget: $0, value: nil) })
            }
            for budget in rule.budgets where budget.limit.partition != nil {
                // Limits that differ only in their caps and lengths are counted by one meter.
                let alike = rule.budgets.filter { $0.sharesWindows(with: budget) }
                guard alike.first === budget else { continue }
                guard let shares = request.shares(of: grant, in: budget.limit, subject: subject) else {
                    throw Shortfall(lackingPartitionOf: budget, under: rule)
                }
                for (value, cost) in shares where cost > .zero {
                    let tag = spending.memo.tags(of: budget, value: value)[0]
                    add(cost, to: .window(tag), of: rule, windows: alike.map { .init(budget: $0, value: value) })
                }
            }
        }
        return demands
    }

    private mutating func record(
        _ amount: UInt256, on meter: Meter, of rule: StoredRule, for request: PendingCharge, at sequence: Int,
        in result: inout RequestCharges
    ) throws {
        switch meter {
        case .window(let tag):
            guard amount > .zero else { return }
            let last = try spending.newestCharge(tagged: tag)
            result.windows.append(WindowCharge(amount, to: tag, after: last, sequence: sequence, clock: spending.now))
        case .total(let account, let measure):
            let place = result.charges.firstIndex { $0.account == account } ?? result.charges.count
            if place == result.charges.count {
                let coin = request.request.intent.ethereum?.coin
                result.charges.append(
                    Charge(account: account, kind: rule.rule.kind, coin: coin == .ether ? nil : coin?.symbol))
            }
            result.charges[place].amounts[measure] = amount
        }
    }

    /// Of the limits that have no room, it names the one that takes longest to have some.
    private mutating func requireRoom(for needs: [(window: Spending.Window, rule: StoredRule, amount: UInt256)]) throws
    {
        var sums = Dictionary(needs.map { ($0.window, $0.amount) }) { $0.saturating(adding: $1) }
        var worst: (rank: Int, shortfall: Shortfall)?
        for (window, rule, _) in needs {
            guard let need = sums.removeValue(forKey: window), need > .zero else { continue }
            let limit = window.budget.limit
            guard try need > limit.cap.less(spending.spent(in: window, exactly: false)),
                case let left = try limit.cap.less(spending.spent(in: window, exactly: true)), need > left
            else { continue }
            let wait = spending.wait(for: need, in: window)
            // Nobody should be asked to approve what a real limit refuses.
            let rank = limit.measure == .unapproved ? .min : wait ?? .max
            if worst == nil || rank > worst?.rank ?? .min {
                worst = (rank, Shortfall(of: window, under: rule, left: left, need: need, wait: wait))
            }
        }
        if let worst { throw worst.shortfall }
    }

    private func cutoff(of window: Spending.Window) -> Int { spending.now - window.budget.limit.window.milliseconds }

    // MARK: Replacements

    /// The greatest of the peaks that the demand's rule was charged for, and that have not left its windows.
    private func credit(for demand: Demand, among peaks: [Meter: ReplacementSet.Peak]) -> ReplacementSet.Peak? {
        guard !peaks.isEmpty else { return nil }
        let cutoffs = demand.windows.map(cutoff(of:))
        let paid: [ReplacementSet.Peak]
        switch demand.meter {
        case .total(_, let measure):
            paid = peaks.values.filter { peak in
                guard case .total(let account, measure) = peak.meter else { return false }
                return peak.since > cutoffs.min() ?? .min && spending.counts(account, for: demand.rule)
            }
        case .window:
            // A window's one total serves all of its lengths, so credit lasts only for the shortest.
            let tags = demand.windows.prefix(1).flatMap { spending.memo.tags(of: $0.budget, value: $0.value ?? "") }
            paid = tags.compactMap { peaks[.window($0)] }.filter { $0.since > cutoffs.max() ?? .min }
        }
        return paid.max { $0.cost < $1.cost }
    }

    /// The group that gives the most credit. With none to gain, a request joins a group only if that costs the group none of
    /// its shared coins.
    private func group(toJoin replaced: [ReplacementSet], for request: PendingCharge, demands: [Demand])
        -> ReplacementSet?
    {
        guard !replaced.isEmpty else { return nil }
        let credits = replaced.compactMap { group in
            demands.first.flatMap {
                credit(for: $0, among: Dictionary(group.peaks.map { ($0.meter, $0) }) { first, _ in first })
            }
            .map { (group: group, cost: $0.cost) }
        }
        let conflicts = Set(request.conflicts)
        return credits.max { $0.cost < $1.cost }?.group ?? replaced.first { $0.shared.allSatisfy(conflicts.contains) }
    }

    /// The request's grants as a cancel, under each rule that counts what it replaces.
    private func cancels(_ request: PendingCharge, of replaced: [ReplacementSet]) -> [PendingCharge.RuleGrant] {
        guard !replaced.isEmpty, request.request.intent.cancel != nil else { return [] }
        let stored = spending.memo.policy
        let places = replaced.flatMap(\.peaks).compactMap(\.meter.account).distinct.flatMap { account in
            stored.heirs[account]
                ?? stored.policy.places(ofRulesFor: request.request.client).filter {
                    spending.counts(account, for: stored.storedRules[$0])
                }
        }
        return places.distinct.compactMap { place in
            stored.policy.cancel(request.request, under: place).map { (stored.storedRules[place], $0) }
        }
    }

    /// The groups all of whose members conflict with a request. A tag that is hidden or stale only loses one of them.
    private func groups(replacedBy request: PendingCharge) throws -> [ReplacementSet] {
        var found: [ReplacementSet] = []
        var covered: Set<JournalTag> = []
        for tag in request.conflicts where !covered.contains(tag) {
            guard let group = try groups[tag] ?? spending.source?.newestEntry(tag).flatMap(ReplacementSet.init(of:)),
                group.shared.contains(tag), spending.ledger.shrunkSets.isCurrent(group)
            else { continue }
            found.append(group)
            covered.formUnion(group.shared)
        }
        return found
    }
}

extension Budget {
    fileprivate func sharesWindows(with other: Budget) -> Bool {
        limit.partition == other.limit.partition && limit.measure == other.limit.measure
            && accounts[0] == other.accounts[0]
    }
}
