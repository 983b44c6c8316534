import CofferBitcoin
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage

/// The rules that allow a request to sign, and what it would cost each. Their limits have yet to be checked.
struct PendingCharge: Sendable {
    typealias Option = (stored: StoredRule, cost: UInt256)

    /// The most coins of one transaction that are looked up, to find what it replaces.
    private static let mostConflicts: Int = 1024

    let allowing: [Option]
    let cancelling: [Option]
    /// The nonce or the coins that the transaction uses up. No two that share one can both be mined.
    let conflicts: [JournalTag]
    private let decision: Decision
    private let clientRules: ClientRules

    init(_ intent: Intent, keys: [Key], under clientRules: ClientRules, book: AddressBook) throws {
        self.clientRules = clientRules
        decision = try Decision(of: intent, keys: keys.map { ($0.name, $0.version) }, by: clientRules.rules, book: book)
        allowing = decision.allowing.map { (clientRules.storedRules[$0.rule], $0.cost) }
        cancelling = decision.cancelling.map { (clientRules.storedRules[$0.rule], $0.cost) }
        conflicts = Self.conflicts(of: intent)
        guard !allowing.isEmpty || !cancelling.isEmpty else { throw refusal }
    }

    /// Why it is refused if no rule allows it but as a cancel, and it cancels nothing.
    var refusal: CofferError { decision.refusal(among: clientRules.rules) }

    var isCharged: Bool { !cancelling.isEmpty || allowing.contains { $0.stored.account != nil } }

    /// Whether it will pass whatever has been spent.
    var isUnlimited: Bool { allowing.contains { $0.stored.rule.limit == nil } }

    private static func conflicts(of intent: Intent) -> [JournalTag] {
        switch intent {
        case .ethereum(let intent):
            guard intent.isTransaction, let chain = intent.chainID?.minimalBytes, let from = intent.from,
                let nonce = intent.nonce
            else { return [] }
            // In this order an account's tags follow one another, which keeps the store's index cheap to add to.
            return [TagSpace.ethereumNonce.tag([UInt8(chain.count)] + chain + from.bytes + nonce.bigEndianBytes)]
        case .bitcoin(let intent):
            let coins = intent.inputs.map { TagSpace.bitcoinCoin.tag($0.outpoint.bytes) }
            return Array(coins.sorted { $0.lexicographicallyPrecedes($1) }.prefix(mostConflicts))
        case .createKey, .deriveAddresses, .bitcoinMessage: return []
        }
    }
}
