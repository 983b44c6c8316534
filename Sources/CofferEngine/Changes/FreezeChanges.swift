import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSystem

/// Freezes the wallet on all machines, from each one's next commit. It gives the freeze that is then in force.
///
/// Any approver may ask, with their token alone. It needs no journal, so it works while that is down.
package struct FreezeRequest: Request {
    private static let longestReason: Int = 500

    let reason: String?

    package init(reason: String?) {
        self.reason = reason
    }

    package func perform(in context: RequestContext) throws -> JSON {
        try context.records.snapshot().overseen(by: context.principal, as: .approver)
        // Someone who freezes is in a hurry, so a long reason is cut short rather than refused.
        let reason = reason.map { String(String.UnicodeScalarView($0.unicodeScalars.prefix(Self.longestReason))) }
        let freeze = Freeze(user: context.principal.user, reason: reason, time: WallClock.milliseconds)
        try context.journal.changeManifest { manifest in
            // A later freeze takes the place of an earlier one, so an approval to end the earlier one lapses.
            manifest.freeze = freeze
            return [
                JournalDraft(
                    .walletFreeze, by: context.principal, details: .members(["reason": reason.map(JSON.string)]))
            ]
        }
        return ["frozen": freeze.json]
    }
}

/// Ends the freeze, if there is one.
package struct UnfreezeRequest: ChangeRequest {
    package init() {}

    package func grant(in context: RequestContext) throws -> JSON? {
        guard let freeze = try context.records.snapshot().manifest.freeze else {
            throw CofferError(.notFound, "the wallet is not frozen", hint: "there is nothing to do")
        }
        return JournalAction.walletUnfreeze.granting(["frozen": freeze.json])
    }

    package func apply(in context: RequestContext) throws {
        guard try context.records.snapshot().manifest.freeze != nil else { return }
        try context.journal.grant(.walletUnfreeze, by: context.principal, details: [:]) { $0.freeze = nil }
    }
}
