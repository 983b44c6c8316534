import CofferEncoding

/// An `NSError` from the Secure Enclave, by its domain and code. It needs none of Apple's frameworks.
struct AppleFailure: Sendable {
    let domain: String
    let code: Int

    private static let authentication: String = "com.apple.LocalAuthentication"
    private static let token: String = "CryptoTokenKit"
    private static let status: String = "NSOSStatusErrorDomain"

    static let noEnclave: CofferError = CofferError(
        .locked, "this machine has no Secure Enclave", advice: "choose another enclave, or \(.recover)")

    private var needsUnlocking: Bool {
        [(Self.authentication, -1004), (Self.token, -9), (Self.status, -25308)].contains { $0 == (domain, code) }
    }

    /// Words the failure for the user. A system update can change the enrolment's hash too, so a changed hash is used
    /// only to explain a failure, and never to refuse a key.
    func explained(enrolmentHasChanged: Bool) -> CofferError {
        let (message, advice): (String, Phrase) =
            switch (domain, code) {
            case (Self.authentication, -2), (Self.authentication, -4), (Self.authentication, -9), (Self.token, -4),
                (Self.status, -128):
                ("the Secure Enclave's prompt was cancelled", "try again, and approve it")
            case _ where needsUnlocking:
                (
                    "the Mac is locked, or cannot show a prompt here",
                    "unlock it and work at its screen; a service needs apple:background"
                )
            case (Self.authentication, -1), (Self.authentication, -3), (Self.token, -5), (Self.status, -25293):
                (
                    "the user was not recognized",
                    enrolmentHasChanged
                        ? "try again; if a finger was enrolled or removed since the key was made, \(.recover)"
                        : "try again"
                )
            case (Self.authentication, -10):
                ("the program's authentication context was invalidated", "open the wallet again, with a new one")
            case (Self.authentication, -8):
                ("Touch ID is locked, after too many failures", "unlock the Mac with its password, then try again")
            case _ where enrolmentHasChanged:
                (
                    "the enrolled fingerprints have changed, which has killed the enclave key for good",
                    "\(.recover) with the recovery file"
                )
            case (Self.authentication, -7 ... -5):
                (
                    "the Mac has no password, or Touch ID is away or has no finger enrolled",
                    "set it up; if the fingers of a key were removed, \(.recover)"
                )
            case (Self.token, -3), (Self.token, -6):
                (
                    "the enclave key was made by another Mac, or this one was erased since",
                    "\(.recover) with the recovery file"
                )
            case (Self.status, -34018):
                (
                    "the program lacks an entitlement for the Secure Enclave",
                    "put it in an app bundle, and sign that with a provisioning profile that grants keychain-access-groups"
                )
            default:
                (
                    "the Secure Enclave failed (\(domain.printable) \(code))",
                    "try again; if it keeps failing, \(.recover)"
                )
            }
        return CofferError(.locked, message, advice: advice).away(if: needsUnlocking)
    }
}
