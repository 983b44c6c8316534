import CofferCrypto
import CofferEncoding
import CofferTestSupport
import Testing

@Suite(.enabled(if: Vectors.areAvailable, "needs the public vectors"))
struct SSHSignatureTests {
    private static let kinds = ["ed25519", "ecdsa", "ed25519_sk", "ecdsa_sk", "ecdsa_sk_webauthn"]

    private func text(_ name: String) throws -> String {
        try SavedText.string(Vectors.bytes("approvals/sshsig/\(name)"))
    }

    private func armored(_ blob: [UInt8]) -> String {
        "-----BEGIN SSH SIGNATURE-----\n\(blob.base64)\n-----END SSH SIGNATURE-----"
    }

    @Test(arguments: kinds) func openSSHsOwnSignatureVerifiesForItsMessageAndNamespaceOnly(kind: String) throws {
        let (message, namespace) = (Array(try text("signed-data").utf8), try text("namespace").trimmed)
        let signature = try SSHSignature(parsing: text("\(kind).sig"))
        #expect(try signature.key == SSHPublicKey(parsing: text("\(kind).pub")))
        #expect(signature.isValid(for: message, namespace: namespace))
        #expect(!signature.isValid(for: message + [0], namespace: namespace))
        #expect(!signature.isValid(for: message, namespace: "coffer-approve"))
    }

    @Test(arguments: kinds) func aSignatureWithAnyByteChangedOrMissingIsNotValid(kind: String) throws {
        let (message, namespace) = (Array(try text("signed-data").utf8), try text("namespace").trimmed)
        let digits = try text("\(kind).sig").split(whereSeparator: \.isNewline).filter { !$0.hasPrefix("-") }.joined()
        let blob = try #require(Base64.decode(digits))
        func isValid(_ blob: [UInt8]) -> Bool {
            (try? SSHSignature(parsing: armored(blob)))?.isValid(for: message, namespace: namespace) == true
        }
        #expect(isValid(blob))
        for index in blob.indices {
            var changed = blob
            changed[index] ^= 1
            #expect(!isValid(changed) && !isValid(Array(blob[..<index])), "byte \(index)")
        }
    }

    @Test func anEd25519KeyForWhichAnyoneCouldSignIsRejected() {
        let identity: [UInt8] = [1] + Array(repeating: 0, count: 31)
        let blob: [UInt8] = [0, 0, 0, 11] + Array("ssh-ed25519".utf8) + [0, 0, 0, 32] + identity
        #expect(throws: CofferError.self) { try SSHPublicKey(parsing: "ssh-ed25519 \(blob.base64)") }
    }
}
