import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// The rules that allow a request to sign, and what it would cost each. Their limits have yet to be checked.
struct PendingCharge: Sendable {
    typealias RuleGrant = (rule: StoredRule, grant: Grant)

    /// The most coins of one transaction that are looked up, to find what it replaces.
    private static let mostConflicts: Int = 1024

    let request: Policy.Request
    let subject: String?
    /// Empty if no rule allows the request, unless as a cancel.
    let grants: [RuleGrant]
    /// Why it is refused if it has no grants, and cancels nothing.
    let denial: Denial
    /// The nonce or the coins that the transaction uses up. No two that share one can both be mined.
    let conflicts: [JournalTag]
    /// Whether people have approved the request, so that it is no part of what may be spent without them.
    var isApproved: Bool = false
    /// The approval that it uses, or that a transaction which it replaces has used.
    var approval: UsedApproval?
    /// What identical requests share; nil unless a rule of it has an `approval`.
    var fingerprint: String?

    /// Asks the policy, and throws if no rule allows the intent. A cancel is let through: the limits judge it, since
    /// they know what it replaces.
    init(_ intent: Intent, keys: [Key], subject: String?, under rules: ClientRules, book: any AddressBook) throws {
        request = Policy.Request(client: rules.client, keys: keys.map { ($0.name, $0.version) }, intent: intent)
        (self.subject, conflicts) = (subject, Self.conflicts(of: intent))
        switch try rules.stored.policy.decide(request, book: book) {
        case .allow(let grants):
            (self.grants, denial) = (grants.map { (rules.stored.storedRules[$0.rule], $0) }, Denial())
        case .deny(let denial):
            (grants, self.denial) = ([], denial)
            guard intent.cancel != nil else { throw denial.error }
        }
    }

    var isCharged: Bool { grants.isEmpty || grants.contains { $0.rule.isCharged } }

    /// Whether it will pass whatever has been spent.
    var isUnlimited: Bool {
        !grants.isEmpty && grants.allSatisfy { $0.rule.budgets.isEmpty } && rulesOverAllowance.isEmpty
    }

    /// What a grant adds to each window of a limit that has one for each of something. Nil if the request has no such thing.
    func shares(of grant: Grant, in limit: Policy.Limit, subject: String?) -> [(value: String, amount: UInt256)]? {
        guard let cost = grant.costs.first(where: { $0.measure == limit.measure })?.amount else { return [] }
        switch limit.partition {
        case .key: return request.keys.first.map { [($0.name, cost)] }
        case .client: return [(request.client, cost)]
        case .to where grant.payments.isEmpty && request.intent.bitcoin == nil: return nil
        // A spend that is all change pays a fee too. Such spends share one window.
        case .to where grant.payments.isEmpty && limit.measure == .fee: return [("", cost)]
        case .to: return grant.payments.map { ($0.to.hex, limit.measure == .amount ? $0.amount : cost) }
        default: return subject.map { [($0, cost)] }
        }
    }

    private static func conflicts(of intent: Intent) -> [JournalTag] {
        if let spend = intent.bitcoin {
            let coins = spend.inputs.map { TagSpace.bitcoinCoin.tag($0.outpoint.bytes) }
            return Array(coins.sorted { $0.lexicographicallyPrecedes($1) }.prefix(mostConflicts))
        }
        guard let intent = intent.ethereum, let chain = intent.chainID?.minimalBytes else { return [] }
        if let nonce = intent.typed?.nonce, let contract = intent.to {
            let name = SHA256.hash([UInt8(chain.count)] + chain + contract.bytes + nonce)
            return [TagSpace.contractNonce.tag(name.bytes)]
        }
        guard intent.isTransaction, let from = intent.from, let nonce = intent.nonce else { return [] }
        // In this order an account's tags follow one another, which keeps the store's index cheap to add to.
        return [TagSpace.ethereumNonce.tag([UInt8(chain.count)] + chain + from.bytes + nonce.bigEndianBytes)]
    }
}
