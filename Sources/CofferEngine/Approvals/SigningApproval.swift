import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords

/// What approval needs to know of a request to sign, beyond its operations.
struct RequestOrigin: Sendable {
    /// Nil in a dry run, which opens no request and uses no approval.
    var payload: (@Sendable () -> RequestPayload)?
    /// Whether the outbox speeds up or cancels a send. That pays nothing new, so it waits for nobody.
    var isReplacement: Bool = false
    var keyClaim: KeyClaim?
}

/// Decides under the journal's lock whether a request to sign needs approval, and uses up the one that it has.
struct SigningApproval: Sendable {
    let claim: ApprovalClaim
    private let demand: ApprovalClaim.Demand

    /// Nil unless a rule of the request has an `approval`, or the operator asks under a quorum.
    init?(
        of operations: [RequestOperation], pending: [PendingCharge], from origin: RequestOrigin,
        by principal: Principal,
        in manifest: Manifest
    ) throws {
        let isConcerned =
            principal.isOperator
            ? manifest.quorum > 0 : pending.contains { $0.grants.contains { $0.rule.rule.approval != nil } }
        guard isConcerned, !origin.isReplacement, let operation = operations.first, let payload = origin.payload?()
        else {
            return nil
        }
        // A client's request may turn out to need no approval. The operator's is refused before it holds up the journal.
        if principal.isOperator { try ApprovalClaim.payloadLimit.check(payload.json.bytes.count) }
        let fees = operations.compactMap(\.intent?.fee?.amount)
        claim = ApprovalClaim(
            of: payload, fee: fees.isEmpty ? nil : fees.reduce(.zero) { $0.saturating(adding: $1) },
            about: operations.count == 1
                ? operation : RequestOperation(operation.action, keys: operation.keys, intent: nil),
            by: principal, wallet: manifest.walletID, idempotencyKey: origin.keyClaim?.key.text)
        guard !principal.isOperator else {
            demand = ApprovalClaim.Demand(needs: [Need(quorumOf: manifest)])
            return
        }
        let rules = pending.flatMap(\.grants).map(\.grant.rule).distinct.map { manifest.policy.policy.rules[$0] }
        // What is approved does not count against a budget, so a rule that has one always has its say.
        var demand = ApprovalClaim.Demand(
            of: pending.flatMap(\.rulesOverAllowance) + rules.filter { $0.approval?.budget != nil })
        demand.maxFee = operations.count == 1 ? rules.compactMap(\.maxFee).min() : nil
        demand.functions = rules.flatMap(\.functions).distinct
        self.demand = demand
    }

    /// Gives the request's charges, or throws its refusal. `charge` throws a `Shortfall` where a limit has no room.
    func settle(
        _ pending: [PendingCharge], in drafts: inout [JournalDraft], commit: JournalCommit,
        charge: ([PendingCharge]) throws -> [RequestCharges]
    ) throws -> [RequestCharges] {
        var unaided: [RequestCharges]?
        // The operator has no charges, and nothing of theirs passes unaided.
        do { if !pending.isEmpty { unaided = try charge(pending) } } catch let shortfall as Shortfall
            where shortfall.needsApproval
        {}
        // A fee bump must not use up the approval that was given for the next payment of the same amount.
        if let unaided, unaided.allSatisfy({ $0.replacedRequest != nil }) { return unaided }

        let found = try claim.find(for: demand, in: commit)
        if let unaided, found?.isReady != true {
            // A request that needs its approval no more is closed, or that approval could still pay a second time.
            if let found { try claim.use(found.request, in: &drafts[0], commit: commit) }
            return unaided
        }
        // This comes first, so that nobody is asked to approve what a limit refuses.
        let approval = pending.count == 1 ? found.map { UsedApproval(of: $0.request) } : nil
        let charges = try charge(pending.map { $0.approved(by: approval) })
        guard let found, found.isReady else { throw try claim.refusal(for: demand, found: found?.request, in: commit) }
        try claim.use(found.request, in: &drafts[0], commit: commit)
        return charges
    }
}

/// An approval that a transaction has used up. It still covers that transaction's replacements, of which only one can be
/// mined.
struct UsedApproval: Sendable {
    let request: String
    private let fingerprint: String
    private let maxFee: UInt256

    fileprivate init(of open: OpenRequest) {
        (request, fingerprint, maxFee) = (open.record.id, open.approval.fingerprint, open.approval.maxFee ?? .zero)
    }

    init(_ field: JSONField) throws {
        let fields = try field.object()
        (request, fingerprint) = try (fields.required("request").string(), fields.required("fingerprint").string())
        maxFee = try fields.required("maxFee").quantity()
    }

    var json: JSON {
        ["request": .string(request), "fingerprint": .string(fingerprint), "maxFee": .string(maxFee.description)]
    }

    func covers(_ pending: PendingCharge) -> Bool {
        pending.fingerprint == fingerprint && pending.request.intent.fee?.amount ?? .zero <= maxFee
    }
}

extension PendingCharge {
    /// The rules under which the request needs approval, whatever was paid before. A Safe's calls count together.
    var rulesOverAllowance: [Policy.Rule] {
        guard !isApproved, grants.contains(where: { $0.rule.rule.approval != nil }) else { return [] }
        let totals = Dictionary(grants.map { ($0.grant.rule, $0.grant.amount) }) { $0.saturating(adding: $1) }
        return grants.filter { $0.rule.rule.approval?.isNeeded(for: totals[$0.grant.rule] ?? .max) == true }.map(
            \.rule.rule)
    }

    func approved(by approval: UsedApproval?) -> PendingCharge {
        var approved = self
        (approved.isApproved, approved.approval) = (true, approval)
        return approved
    }
}

extension Shortfall {
    /// The rule allows the request only once people have approved it.
    init(needingApprovalUnder rule: Policy.Rule) {
        let error = CofferError(
            Refusal(.needsApproval, rule: rule.name), "the rule \"\(rule.name)\" allows this only once it is approved",
            advice: "make the request itself, and have it approved")
        self.init(limit: nil, error: error)
    }

    var needsApproval: Bool { error.refusal?.reason == .needsApproval }
}
