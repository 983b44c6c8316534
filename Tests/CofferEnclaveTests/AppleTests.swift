import CofferEncoding
import CofferSecrets
import CofferTestSupport
import Testing

@testable import CofferEnclave

/// The part of the Secure Enclave's back end that needs none of Apple's frameworks.
@Suite struct AppleTests {
    @Test func `every option lets the key be used, and only biometry ties it to today's fingers`() {
        #expect(AppleAccess.presence.flags == [.privateKeyUsage, .userPresence])
        #expect(AppleAccess.biometry.flags == [.privateKeyUsage, .biometryCurrentSet])
        #expect(AppleAccess.background.flags == [.privateKeyUsage])
        #expect(AppleAccess.allCases.filter(\.worksWhileLocked) == [.background])
    }

    @Test(arguments: [
        ("com.apple.LocalAuthentication", -2, "cancelled"), ("NSOSStatusErrorDomain", -128, "cancelled"),
        ("CryptoTokenKit", -4, "cancelled"), ("NSOSStatusErrorDomain", -25308, "is locked"),
        ("com.apple.LocalAuthentication", -1004, "cannot show a prompt"),
        ("NSOSStatusErrorDomain", -25293, "not recognized"), ("com.apple.LocalAuthentication", -8, "too many"),
        ("com.apple.LocalAuthentication", -7, "no finger"), ("CryptoTokenKit", -3, "another Mac"),
        ("NSOSStatusErrorDomain", -34018, "entitlement"), ("Other", -2, "failed (Other -2)"),
    ])
    func `a failure is locked, and names its cause`(domain: String, code: Int, cause: String) {
        let error = AppleFailure(domain: domain, code: code).explained(enrolmentHasChanged: false)
        #expect(error.code == .locked)
        #expect(error.message.has(cause))
    }

    @Test func `changed fingerprints point to recover, unless the prompt was cancelled`() {
        let killed = AppleFailure(domain: "CryptoTokenKit", code: -3).explained(enrolmentHasChanged: true)
        #expect(killed.message.has("fingerprints have changed") && killed.advice.names(.recover))
        #expect(
            AppleFailure(domain: "CryptoTokenKit", code: -4).explained(enrolmentHasChanged: true).message.has(
                "cancelled"))
    }

    @Test(arguments: [(-1, "not recognized"), (-8, "too many")])
    func `a failed touch is not taken for a dead key`(code: Int, cause: String) {
        let failure = AppleFailure(domain: "com.apple.LocalAuthentication", code: code)
        #expect(failure.explained(enrolmentHasChanged: true).message.has(cause))
    }

    @Test func `an enrolment has changed only if both its states are known`() {
        let blob = AppleBlob(enrolment: [1, 2], key: [3])
        #expect([[1, 2], [1, 3], nil].map(blob.hasEnrolmentChanged) == [false, true, false])
        #expect(!AppleBlob(enrolment: [], key: [3]).hasEnrolmentChanged(to: [1]))
    }

    @Test func `a blob has its written form, and one that is cut or newer is damaged`() throws {
        #expect(try AppleBlob(bytes: [1, 2, 7, 8, 9]) == AppleBlob(enrolment: [7, 8], key: [9]))
        #expect(AppleBlob(enrolment: [], key: [9]).bytes == [1, 0, 9])
        for bytes in [[], [1], [1, 0], [1, 2, 7, 8], [2, 0, 9]] as [[UInt8]] {
            #expect(failure { try AppleBlob(bytes: bytes) }?.code == .damaged)
        }
    }

    @Test func `a prompt carries its reason, and is no passphrase`() {
        let prompt = Passphrase.prompt(reason: "sign the payroll")
        #expect(prompt.applePrompt.reason == "sign the payroll")
        #expect(prompt.remembered().applePrompt.reason == "sign the payroll")
        #expect(prompt.asking { try SecretBytes(copying: [1]) }.applePrompt.reason == "sign the payroll")
        #expect(failure { try prompt.read() }?.code == .locked)
    }
}
