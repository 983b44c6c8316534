import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem
import CofferVault

/// One request's claim on an approval. Under the journal's lock it finds the approval that people gave to an identical
/// request of the same principal, or else opens a request for one. Payments and changes both go this way.
struct ApprovalClaim: Sendable {
    /// What a request needs before it is carried out.
    struct Demand: Sendable {
        var needs: [Need]
        /// In seconds.
        var lifetime: Int = ApprovalTerms.defaultLifetime
        /// The rule's `maxFee`. Without one, the statement names twice the fee of the first request.
        var maxFee: UInt256?
        /// The signatures of the functions that the rules name, by which the statement shows a call's arguments.
        var functions: [String] = []
    }

    /// The most requests that one principal may have open.
    static let mostOpen: Int = 100
    /// It binds all that a client asks, and the operator's signing. A change is limited by the size of its input.
    static let payloadLimit: SizeLimit = SizeLimit("a request that needs approval", mebibytes: 1)
    /// The payload lies some levels down in an entry or a listing, which must stay within what JSON may nest.
    private static let deepestPayload: Int = 32

    let fingerprint: String
    let fee: UInt256?
    private let payload: RequestPayload
    private let operation: RequestOperation
    private let principal: Principal
    private let owner: String
    private let wallet: String
    private let idempotencyKey: String?

    init(
        of payload: RequestPayload, fee: UInt256? = nil, about operation: RequestOperation, by principal: Principal,
        wallet: String, idempotencyKey: String? = nil
    ) {
        (self.payload, self.fee, self.operation, self.principal) = (payload, fee, operation, principal)
        (self.wallet, self.idempotencyKey) = (wallet, idempotencyKey)
        owner = principal.requestOwner
        fingerprint = SHA256.hash(Array(owner.utf8) + [0] + payload.fingerprint.bytes).description
    }

    /// The open request that this one repeats, if its statement allows this one's fee. One that is ready comes first.
    func find(for demand: Demand, in commit: JournalCommit) throws -> (request: OpenRequest, isReady: Bool)? {
        let manifest = try commit.snapshot().manifest
        let found = try commit.openRequests(matching: fingerprint).compactMap { request in
            var request = request
            request.approval.needs = demand.needs
            let isReady = request.approval.readiness(in: manifest).map { $0 <= commit.time.clock } == true
            return fee ?? .zero <= request.approval.maxFee ?? .zero ? (request: request, isReady: isReady) : nil
        }
        return found.first(where: \.isReady) ?? found.first
    }

    /// Uses the request up, in the entry that carries it out.
    func use(_ request: OpenRequest, in draft: inout JournalDraft, commit: JournalCommit) throws {
        var request = request
        let own = try draft.stored()
        (request.record.hash, request.record.intent) = (own["hash"]?.string, own["intent"] ?? request.record.intent)
        try request.close(as: .signed, in: &draft, commit: commit)
        draft.annotate("approvedBy", .strings(request.approval.approvals.map(\.user)))
    }

    /// The refusal of a request that is not ready. Its entry opens a request, unless `found` is one.
    func refusal(for demand: Demand, found: OpenRequest?, in commit: JournalCommit) throws -> any Error {
        var request = try found ?? operation.refusing(principal) { try newRequest(for: demand, in: commit) }
        let (id, manifest) = (request.record.id, try commit.snapshot().manifest)
        let wait = request.approval.readiness(in: manifest).map { Duration.milliseconds($0 - commit.time.clock) }
        let refusal = Refusal(.needsApproval, rule: demand.needs.first?.rule, retryAfter: wait, request: id)
        let error =
            refusal.retryAfter.map {
                CofferError(
                    refusal, "the request \(id) is approved, and its rule delays it",
                    advice: "ask again in \($0.components.seconds)s")
            }
            ?? CofferError(
                refusal, "the request \(id) needs approval by \(demand.needs.map(\.inWords).listed())",
                advice: CofferError.adviceToApprove(id))
        // A client may poll by asking again, so that is journalled only if the request now stands otherwise.
        let isUnchanged =
            request.record.approval?.needs.map(\.rule) == demand.needs.map(\.rule)
            && (request.record.state == .waiting) == (wait == nil)
        guard !isUnchanged else { return error }
        var entry = operation.refusal(error, of: principal).entry
        try request.write(to: &entry, in: commit)
        return JournalledRefusal(error, entry: entry)
    }

    private func newRequest(for demand: Demand, in commit: JournalCommit) throws -> OpenRequest {
        let open = try commit.state(as: OpenRequests.self).staged.all(at: commit.time.clock)
        guard open.count(where: { $0.owner == owner }) < Self.mostOpen else {
            throw CofferError(
                Refusal(.limit, rule: demand.needs.first?.rule),
                "this needs approval, and \(Self.mostOpen) requests of the same sender are open already",
                advice: "\(.listRequests), and have some of them approved or rejected")
        }
        var asked = payload.json
        if !demand.functions.isEmpty { asked["functions"] = .strings(demand.functions) }
        if principal.client != nil { try Self.payloadLimit.check(asked.bytes.count) }
        guard asked.depth <= Self.deepestPayload else {
            throw CofferError.tooLarge(
                "a request that needs approval may nest at most \(Self.deepestPayload) deep", hint: "flatten its data")
        }
        var record = RequestRecord(state: .waiting, operation: operation, by: principal)
        record.idempotencyKey = idempotencyKey
        let maxFee = fee.map { demand.maxFee ?? $0.saturating(adding: $0) }
        var terms: JSON = [
            "wallet": .string(wallet), "user": principal.user.map(JSON.string) ?? .null, "payload": asked,
            "maxFee": maxFee.map { .string($0.description) } ?? .null,
            "expires": .string(WallClock.timestamp(commit.time.wall + demand.lifetime * 1000)),
        ]
        let statement = try Statement(of: .object(record.json.memberList + terms.memberList))
        (terms["statement"], terms["summary"]) = (.string(statement.text), .string(statement.summary))
        (terms["warnings"], terms["difference"]) = (
            .strings(statement.warnings), statement.difference.map(JSON.strings) ?? JSON.null
        )
        let approval = Approval(
            terms: terms, fingerprint: fingerprint, expiry: commit.time.clock + demand.lifetime * 1000, maxFee: maxFee,
            needs: demand.needs)
        return OpenRequest(owner: owner, record: record, approval: approval)
    }
}

extension ApprovalClaim.Demand {
    /// What these rules ask for together. Each must have an `approval`.
    init(of rules: [Policy.Rule]) {
        self.init(
            needs: rules.compactMap(Need.init(of:)).distinct,
            lifetime: rules.compactMap(\.approval?.lifetime).min() ?? ApprovalTerms.defaultLifetime)
    }
}

extension RequestContext {
    /// Uses up the approval of a change, or else refuses it as a request that waits.
    ///
    /// The keychain and the journal share no transaction. The approval goes first, so a change that fails needs another.
    func useApproval(
        of terms: JSON, intent: Intent? = nil, fee: UInt256? = nil,
        demand: @escaping @Sendable (Snapshot) throws -> ApprovalClaim.Demand
    ) throws {
        // An entry under the change's own action would pass for the change in a search, or in the policy's history.
        let operation = RequestOperation(.requestOpen, intent: intent)
        let claim = ApprovalClaim(
            of: RequestPayload(json: terms), fee: fee, about: operation, by: principal, wallet: vault.id)
        let use = UnderLock { drafts, commit in
            let demand = try demand(commit.snapshot())
            let found = try claim.find(for: demand, in: commit)
            guard let found, found.isReady else {
                throw try claim.refusal(for: demand, found: found?.request, in: commit)
            }
            try claim.use(found.request, in: &drafts[0], commit: commit)
        }
        let draft = JournalDraft(.requestUse, by: principal, details: .members(["change": terms["action"]]))
        try journal.append(AppendRequest([draft], preconditions: [use]))
    }
}

extension Need {
    fileprivate var inWords: String {
        rule.map { "\(quorum.counted("approver")) of the rule \"\($0)\"" } ?? quorum.counted("admin")
    }
}

extension JSON {
    fileprivate var depth: Int { 1 + ((array ?? memberList.map(\.value)).map(\.depth).max() ?? 0) }
}
