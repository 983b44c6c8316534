import CofferEncoding
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferSystem

/// What this process has worked out about the limits of one policy, so that no request need work it out again.
final class PolicyMemo: Sendable {
    /// What a limit over many accounts had counted at one position of the journal.
    struct Sum {
        let ledger: Ledger
        let spent: UInt256
        /// The ledger's sums of the assets of those accounts.
        let assets: [LimitAccount]
    }

    /// When a limit that was charged `total` in all will have at most `room` left in its window.
    struct Reopening {
        let total: UInt256
        let room: UInt256
        let clock: Int
    }

    let policy: StoredPolicy
    let sums: Lock<[ObjectIdentifier: Sum]> = Lock([:])
    let reopenings: Lock<[ObjectIdentifier: Reopening]> = Lock([:])
    private let prefixes: Lock<[ObjectIdentifier: [JournalTag]]> = Lock([:])
    private let orphans: Lock<(ledgerSize: Int, accounts: [(LimitAccount, Ledger.Balance)])> = Lock((0, []))

    init(_ policy: StoredPolicy) {
        self.policy = policy
    }

    /// The tag of a limit's window under each of its accounts.
    func tags(of budget: Budget, value: String) -> [JournalTag] {
        let known = prefixes.withLock { prefixes in
            let known =
                prefixes[ObjectIdentifier(budget)]
                ?? budget.accounts.map { WindowCharge.tagPrefix(of: budget.limit, in: $0) }
            prefixes[ObjectIdentifier(budget)] = known
            return known
        }
        return known.map { WindowCharge.tag(prefix: $0, value: value) }
    }

    /// The accounts of rules that were removed in format 1, which kept no record of who inherits them. A rule counts any
    /// such account of its kind and asset that was last charged before the rule came.
    func adopted(by since: [Policy.Kind: Int], asset: String, in ledger: Ledger) -> [LimitAccount] {
        let known = orphans.withLock { orphans in
            if ledger.size > orphans.ledgerSize {
                orphans = (
                    ledger.size,
                    ledger.balances.filter { $0.key.epoch == 0 && policy.heirs[$0.key] == nil }.map { ($0, $1) }
                )
            }
            return orphans.accounts
        }
        return known.filter { $0.asset == asset && $1.generation < since[$1.kind] ?? 0 }.map(\.0)
    }
}
