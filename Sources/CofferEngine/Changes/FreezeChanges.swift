import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSystem

/// Freezes the wallet, and returns the freeze. Every machine obeys it from its next commit on.
///
/// Any approver may ask, and needs only their token. The freeze is stored in the manifest, so it works even while the
/// journal is down.
package struct FreezeRequest: Request {
    private static let maxReasonLength: Int = 500

    let reason: String?

    package init(reason: String?) {
        self.reason = reason
    }

    package func perform(in context: RequestContext) throws -> JSON {
        try context.records.snapshot().overseen(by: context.principal, as: .approver)
        // Someone who freezes is in a hurry, so a long reason is cut short rather than refused.
        let reason = reason.map { String(String.UnicodeScalarView($0.unicodeScalars.prefix(Self.maxReasonLength))) }
        let freeze = Freeze(user: context.principal.user, reason: reason, time: WallClock.milliseconds)
        try context.journal.changeManifest { manifest in
            // This replaces any earlier freeze, so that an approval to end the earlier one cannot end this one.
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
        try context.journal.grant(.walletUnfreeze, by: context.principal, details: [:]) { manifest in
            try context.requireAsApproved("frozen", manifest.freeze?.json)
            manifest.freeze = nil
        }
    }
}
