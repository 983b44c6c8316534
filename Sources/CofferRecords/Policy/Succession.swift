import CofferEncoding
import CofferPolicy

extension StoredPolicy {
    /// The policy that takes this one's place in a generation of the manifest, at a time by the journal's clock.
    package func replaced(by policy: Policy, in generation: Int, at time: Int) -> StoredPolicy {
        Succession(from: self, to: policy, generation: generation, time: time).result()
    }
}

/// Works out which rules of a new policy count what was spent under the old one.
///
/// The journal does not total spending by key or client, so a rule that takes over any of another's requests counts all
/// that the other had spent. That can refuse too much for one window, but never allows too much.
private struct Succession {
    /// An account whose spending may need an heir, with the requests that it was charged for.
    private struct Source {
        var scope: ClosedAccount
        /// Nil for an account that an earlier change closed.
        var stored: StoredRule?
        /// The place of its rule in the old policy.
        var place: Int = .max
        /// Whether its rule is gone, or no longer matches all that it did.
        var hasShrunk: Bool = true
    }

    private let old: StoredPolicy
    private let policy: Policy
    private let generation: Int
    private let time: Int
    /// For each new rule, its account in epoch 0, which stands for its name and asset.
    private let names: [LimitAccount]
    private let places: [LimitAccount: Int]
    /// For each new rule, the old one of its name and asset.
    private let formers: [StoredRule?]
    /// For each new rule, the place of that old one.
    private let formerPlaces: [Int?]
    /// For each new rule, whether it matches some request that it did not before.
    private let hasGrown: [Bool]

    /// A closed account is kept for the longest window, and at least for this long, in case a longer one is set later.
    private static let leastKept: Int = 35 * 86_400_000

    init(from old: StoredPolicy, to policy: Policy, generation: Int, time: Int) {
        (self.old, self.policy, self.generation, self.time) = (old, policy, generation, time)
        names = policy.rules.map { LimitAccount(of: $0, epoch: 0) }
        places = Dictionary(names.enumerated().map { ($1, $0) }) { first, _ in first }
        let byName = Dictionary(old.storedRules.enumerated().map { ($1.account.name, $0) }) { first, _ in first }
        formerPlaces = names.map { byName[$0] }
        formers = formerPlaces.map { $0.map { old.storedRules[$0] } }
        hasGrown = zip(formers, policy.rules).map { $0?.rule.covers($1) != true }
    }

    func result() -> StoredPolicy {
        let limits = policy.rules.flatMap(\.limits) + policy.resolvedLimits.map(\.limit) + old.budgets.map(\.limit)
        let longest = limits.map(\.window.milliseconds).reduce(Self.leastKept, max)
        // The extra day is for charges that were made while the manifest was being written.
        var closed = old.closed.filter { $0.time > time - longest - 86_400_000 }
        var lineages = formers.map { former in
            Lineage(
                epoch: former?.account.epoch ?? generation, since: former?.since ?? generation,
                inherited: Array(former?.accounts.dropFirst() ?? []))
        }
        let leavers = rulesThatLeaveSharedLimits
        let open = old.storedRules.indices.filter { old.storedRules[$0].isCharged }.map(source(at:))
        for source in closed.map({ Source(scope: $0) }) + open {
            let (account, namesake) = (source.scope.account, places[source.scope.account.name])
            let heirs = heirs(of: source)
            if source.stored != nil {
                guard source.hasShrunk || !heirs.isEmpty || leavers.contains(account) else { continue }
                closed.append(source.hasShrunk ? source.scope : ClosedAccount(account: account, kind: nil, time: time))
                if let namesake { lineages[namesake].epoch = generation }
            }
            for heir in heirs + (namesake.map { [$0] } ?? []) {
                lineages[heir].inherited += source.stored?.accounts ?? [account]
            }
        }
        let (shared, gone) = sharedLineages()
        closed += gone.map { ClosedAccount(account: $0, kind: nil, time: time) }
        let kept = Set(closed.map(\.account))
        func pruned(_ lineage: Lineage) -> Lineage {
            Lineage(
                epoch: lineage.epoch, since: lineage.since, inherited: lineage.inherited.filter(kept.contains).distinct)
        }
        return StoredPolicy(policy, lineages: (lineages.map(pruned), shared.map(pruned)), closed: closed)
    }

    private func source(at place: Int) -> Source {
        let stored = old.storedRules[place]
        let (rule, next) = (stored.rule, places[stored.account.name].map { policy.rules[$0] })
        let scope = ClosedAccount(
            account: stored.account, kind: rule.kind, clients: rule.clients, keys: rule.keys, chainIDs: rule.chainIDs,
            time: time)
        return Source(scope: scope, stored: stored, place: place, hasShrunk: next?.covers(rule) != true)
    }

    /// The rules, other than its namesake, that come to count an account.
    private func heirs(of source: Source) -> [Int] {
        let (scope, namesake) = (source.scope, places[source.scope.account.name])
        // The first match decides, so even a rule that is unchanged takes over requests if one in front of it gives way.
        func overtakes(_ place: Int) -> Bool {
            (hasGrown[place] || formerPlaces[place] ?? .max > source.place)
                && (source.hasShrunk || place < namesake ?? .max) || overflowed(place, into: source)
        }
        let alike = policy.rules.indices.filter { place in
            (hasGrown[place] || overtakes(place)) && place != namesake && policy.rules[place].kind == scope.kind
                && names[place].asset == scope.account.asset
        }
        let related = alike.filter { place in
            let rule = policy.rules[place]
            return source.stored?.rule.excludes(rule) != true
                && scope.chainIDs.flatMap { rule.chainIDs?.isDisjoint(with: $0) } != true
        }
        // First come the rules that take over some of its requests.
        var heirs = related.filter { place in
            let rule = policy.rules[place]
            guard rule.keys.overlaps(scope.keys), rule.clients.overlaps(scope.clients) else { return false }
            return overtakes(place) || gained(\.keys, by: place).overlaps(scope.keys)
                || gained(\.clients, by: place).overlaps(scope.clients)
        }
        // Then come those that take over a key which none of them has, even for other clients.
        let keepers =
            heirs + [namesake].compactMap { $0 }
            + (old.heirs[scope.account] ?? []).compactMap { places[old.storedRules[$0].account.name] }
        let lost = scope.keys.filter { key in !keepers.contains { policy.rules[$0].keys.covers([key]) } }
        heirs += related.filter { gained(\.keys, by: $0).overlaps(lost) }
        // If no rule is left to count it, any new rule of its kind and asset may be its new name.
        return heirs.isEmpty && keepers.isEmpty ? alike.filter { formers[$0] == nil } : heirs.distinct
    }

    /// Whether a rule may have passed requests on to another. In format 1, what a limit had no room for went to later rules.
    private func overflowed(_ place: Int, into source: Source) -> Bool {
        guard let former = formers[place], source.stored?.account.epoch == 0 else { return false }
        return former.account.epoch == 0 && !former.budgets.isEmpty && formerPlaces[place] ?? .max < source.place
    }

    /// The clients or keys that a rule did not name before.
    private func gained(_ names: KeyPath<Policy.Rule, [NamePattern]>, by place: Int) -> [NamePattern] {
        policy.rules[place][keyPath: names].filter { formers[place]?.rule[keyPath: names].covers([$0]) != true }
    }

    // MARK: Limits over several rules

    /// For each new limit, the places of the old limits that it continues: that of its name, or else all that are gone.
    private var formerLimits: [[Int]] {
        let (before, after) = (old.policy.limits.map(\.name), policy.limits.map(\.name))
        return after.map { name in
            before.firstIndex(of: name).map { [$0] } ?? before.indices.filter { !after.contains(before[$0]) }
        }
    }

    /// A limit goes on counting what a rule spent while under it, but nothing later. So that rule needs a new account.
    private var rulesThatLeaveSharedLimits: Set<LimitAccount> {
        let leavers = zip(policy.resolvedLimits, formerLimits).flatMap { resolved, formers in
            let members = Set(resolved.rules.map { names[$0] })
            return formers.flatMap { old.policy.resolvedLimits[$0].rules }.map { old.storedRules[$0].account }
                .filter { !members.contains($0.name) }
        }
        return Set(leavers)
    }

    private func sharedLineages() -> (lineages: [Lineage], gone: [LimitAccount]) {
        let accounts = zip(old.policy.limits, old.lineages.shared).map {
            LimitAccount(rule: $0.name, asset: LimitAccount.shared, epoch: $1.epoch)
        }
        let lineages = zip(zip(policy.limits, policy.resolvedLimits), formerLimits).map { new, formers in
            let assets = Set(new.1.rules.map { names[$0].asset } + [LimitAccount.shared])
            let inherited = formers.flatMap { former in
                [accounts[former]] + old.lineages.shared[former].inherited
                    + old.policy.resolvedLimits[former].rules.flatMap { old.storedRules[$0].accounts }
            }
            let returned = old.closed.map(\.account).filter { $0.rule == new.0.name && $0.asset == LimitAccount.shared }
            let epoch = accounts.first { $0.rule == new.0.name }?.epoch ?? generation
            return Lineage(
                epoch: epoch, since: epoch, inherited: inherited.filter { assets.contains($0.asset) } + returned)
        }
        return (lineages, accounts.filter { account in !policy.limits.contains { $0.name == account.rule } })
    }
}

extension LimitAccount {
    /// What all the accounts of one rule have in common.
    fileprivate var name: LimitAccount { LimitAccount(rule: rule, asset: asset, epoch: 0) }
}
