import CofferEncoding

/// The `errSec…` codes of Apple's `SecBase.h`, and what each means to a wallet.
enum SecItemStatus {
    static let diskFull: Int32 = -34
    static let userCanceled: Int32 = -128
    static let notAvailable: Int32 = -25291
    static let authFailed: Int32 = -25293
    static let duplicateItem: Int32 = -25299
    static let itemNotFound: Int32 = -25300
    static let interactionNotAllowed: Int32 = -25308
    static let decode: Int32 = -26275
    static let missingEntitlement: Int32 = -34018

    static func check(_ status: Int32) throws {
        guard status == 0 else { throw error(status) }
    }

    static func error(_ status: Int32) -> CofferError {
        let (code, problem, advice): (CofferError.Code, String, Phrase) =
            switch status {
            case interactionNotAllowed: (.locked, "is locked", "unlock the Mac, then try again")
            case authFailed, userCanceled: (.locked, "was not given permission", "try again, and allow the access")
            case decode: (.damaged, "has an item that cannot be read", "\(.restore) into a new wallet")
            case diskFull: (.failed, "is on a full disk", "free some space, then run the command again")
            case notAvailable: (.failed, "is not available", "run Coffer in a user's login session, not as a daemon")
            case missingEntitlement:
                (
                    .failed, "admits only apps that have an entitlement for it",
                    "sign an app bundle with keychain-access-groups and a provisioning profile that grants it, or use \(.sqliteKeychain)"
                )
            default: (.failed, "failed", "`security error \(status)` explains the status")
            }
        return CofferError(code, "Apple's Keychain \(problem) (status \(status))", advice: advice).away(
            if: status == interactionNotAllowed)
    }
}
