import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// Charges requests to rules, one after another, from one position of the journal.
///
/// The same reckoning runs before a key is unwrapped, and again under the journal's lock, where it is final.
struct LimitEvaluator {
    /// The journal, for counting exactly and for finding what a request replaces.
    struct Source {
        let journal: CheckedJournal
        let tip: JournalTip
        let newestEntry: (JournalTag) throws -> JournalEntry?
    }

    struct Refusal: Error {
        let index: Int
        let error: CofferError
    }

    /// The ledger at the journal's tip.
    private let committed: Ledger
    /// That ledger, with what has been charged since.
    private(set) var ledger: Ledger
    private let now: Int
    private let baselines: Baselines
    /// With nil nothing is read: no request counts as a replacement, and no baseline moves.
    private let source: Source?
    /// The sets that this evaluator has charged, by the tags that their members share.
    private var groups: [JournalTag: ReplacementSet] = [:]

    init(committed: Ledger, staged: Ledger? = nil, now: Int, baselines: Baselines, source: Source?) {
        (self.committed, ledger) = (committed, staged ?? committed)
        (self.now, self.baselines, self.source) = (now, baselines, source)
    }

    /// The charge of each request, as entries from `sequence` on. If one has no room, it throws a `Refusal`.
    consuming func charges(for requests: [PendingCharge], from sequence: Int, generation: Int) throws -> [RuleCharge] {
        var results: [RuleCharge] = []
        for (index, request) in requests.enumerated() {
            results.append(try settle(request, index: index, at: sequence + index))
            guard index + 1 < requests.count, let charge = results[index].charge else { continue }
            ledger.add(charge, at: sequence + index, generation: generation)
            for tag in charge.group.shared { groups[tag] = charge.group }
        }
        return results
    }

    /// What a rule has been charged within a window, with what it inherited; nil if it is past 256 bits.
    func spent(by stored: StoredRule, in window: Period, exactly: Bool) throws -> UInt256? {
        var baseline = baselines.last(for: window)
        if exactly, let source {
            baseline = try baselines.exact(
                for: window, now: now, ledger: committed, tip: source.tip, in: source.journal)
        }
        // Another thread may have moved the baseline past this position, all of which has then left the window.
        if baseline.head.sequence > committed.head.sequence { baseline = committed }
        var spent: UInt256? = .zero
        for (account, balance) in ledger.balances where stored.counts(account, balance) {
            spent = balance.total.increase(since: baseline.balances[account]?.total ?? Total())
                .flatMap { spent?.adding($0) }
        }
        return spent
    }

    /// Finds the first rule that allows a request and has room for it.
    private func settle(_ request: PendingCharge, index: Int, at sequence: Int) throws -> RuleCharge {
        let replaced = try groups(replacedBy: request)
        // A cancel goes to the rules that were charged for what it cancels, before any that would allow it anyway.
        let cancels = replaced.flatMap(\.peaks).compactMap { peak in
            request.cancelling.first { counts(peak.account, for: $0.stored) }
        }
        var refusal: CofferError?
        for (stored, cost) in cancels + request.allowing {
            guard let account = stored.account else { return RuleCharge(stored: stored, charge: nil) }
            let charge = charge(cost, to: account, of: stored, for: request, replacing: replaced, at: sequence)
            guard let lack = try lackOfRoom(for: charge.amount, under: stored) else {
                return RuleCharge(stored: stored, charge: charge)
            }
            refusal = refusal ?? lack
        }
        throw Refusal(index: index, error: refusal ?? request.refusal)
    }

    private func lackOfRoom(for amount: UInt256, under stored: StoredRule) throws -> CofferError? {
        guard let (cap, window) = stored.rule.limit, let asset = stored.rule.asset, amount > .zero else { return nil }
        func room(exactly: Bool) throws -> UInt256 {
            try spent(by: stored, in: window, exactly: exactly).flatMap(cap.subtracting) ?? .zero
        }
        guard try amount > room(exactly: false), case let left = try room(exactly: true), amount > left else {
            return nil
        }
        return .refusal(
            by: stored.rule,
            "its \"limit\" of \(asset.format(cap)) per \(window) has \(asset.format(left)) left, "
                + "and this needs \(asset.format(amount))",
            hint: "wait until earlier spending has left the window, or ask the operator to raise the limit")
    }

    // MARK: Replacements

    private func charge(
        _ cost: UInt256, to account: LimitAccount, of stored: StoredRule, for request: PendingCharge,
        replacing replaced: [ReplacementSet],
        at sequence: Int
    ) -> Charge {
        let cutoff = stored.rule.limit.map { now - $0.window.milliseconds } ?? .min
        let credits = replaced.flatMap { group in
            group.peaks.filter { $0.since > cutoff && counts($0.account, for: stored) }.map { (group: group, peak: $0) }
        }
        let credit = credits.max { $0.peak.cost < $1.peak.cost }
        let conflicts = replaced.isEmpty ? [] : Set(request.conflicts)
        // With no credit to gain, a request joins a group only if that costs the group none of its shared coins.
        let joined = credit?.group ?? replaced.first { $0.shared.allSatisfy(conflicts.contains) }
        let shared =
            joined?.shared.filter(conflicts.contains) ?? Array(request.conflicts.prefix(ReplacementSet.mostShared))

        let paid = credit?.peak.cost ?? .zero
        let peak = ReplacementSet.Peak(account: account, cost: max(cost, paid), since: credit?.peak.since ?? now)
        var peaks = joined?.peaks ?? []
        if let own = peaks.firstIndex(where: { $0.account == account }) {
            peaks[own] = peak
        } else {
            peaks.append(peak)
        }
        let group = ReplacementSet(
            id: joined?.id ?? sequence, sequence: sequence, shared: shared,
            isNarrowed: shared.count < joined?.shared.count ?? 0, peaks: peaks)
        return Charge(account: account, kind: stored.rule.kind, amount: cost.subtracting(paid) ?? .zero, group: group)
    }

    private func counts(_ account: LimitAccount, for stored: StoredRule) -> Bool {
        account == stored.account || ledger.balances[account].map { stored.counts(account, $0) } == true
    }

    /// The groups all of whose members conflict with a request. A tag that is hidden or stale only loses one of them.
    private func groups(replacedBy request: PendingCharge) throws -> [ReplacementSet] {
        var found: [ReplacementSet] = []
        var covered: Set<JournalTag> = []
        for tag in request.conflicts where !covered.contains(tag) {
            guard let group = try groups[tag] ?? source?.newestEntry(tag).flatMap(Charge.init(of:))?.group,
                group.shared.contains(tag),
                ledger.shrunkSets.isCurrent(group)
            else { continue }
            found.append(group)
            covered.formUnion(group.shared)
        }
        return found
    }
}
