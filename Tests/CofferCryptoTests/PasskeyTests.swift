import CofferCrypto
import CofferEncoding
import CofferTestSupport
import Testing

/// The ES256 examples of the Web Authentication specification, section 16.
@Suite(.enabled(if: Vectors.areAvailable, "needs the public vectors"))
struct PasskeyTests {
    private static let unverified = "the passkey did not verify its user"
    private static let framed = "the passkey was used in a frame of another site"

    /// Coffer asks for more than the examples do. These are its reasons to refuse the registration and the assertion,
    /// as follows from each example's flags and client data.
    private static let refusals: [String: (registration: String?, assertion: String?)] = [
        "none-es256": (unverified, unverified), "packed-self-es256": (nil, unverified),
        "none-es256-crossOrigin": (framed, framed), "none-es256-topOrigin": (framed, framed),
        "none-es256-long-credential-id": (unverified, nil), "packed-es256": (nil, nil), "tpm-es256": (nil, nil),
        "android-key-es256": (nil, unverified), "apple-es256": (unverified, unverified),
        "fido-u2f-es256": (unverified, unverified),
    ]

    private struct Example {
        let json: JSON
        let passkey: Passkey
        let attested: [UInt8]

        init(_ id: String) throws {
            json = try #require(
                Vectors.json("approvals/webauthn-es256.json").list("cases").first { $0["id"] == .string(id) })
            // The authenticator's data is the last member of the attestation, and ends in the key's two coordinates.
            let object = try json.hex("registration.attestationObject")
            let start = try #require(object.firstRange(of: SHA256.hash(Array("example.org".utf8)).bytes)).lowerBound
            attested = Array(object[start...])
            let point = [4] + Array(object.dropLast(35).suffix(32)) + object.suffix(32)
            let id = try json.hex("registration.credential_id").base64URL
            passkey = try Passkey(JSONField(["id": .string(id), "publicKey": .string(point.hex)]))
        }

        func register(at url: String = "https://example.org") throws -> Passkey {
            let key = passkey.key.pem.split(separator: "\n").filter { !$0.hasPrefix("-") }.joined()
            let response: JSON = [
                "clientDataJSON": .string(try json.hex("registration.clientDataJSON").base64URL),
                "authenticatorData": .string(attested.base64URL), "publicKey": .string(key),
            ]
            return try Passkey(
                registration: JSONField(["id": .string(passkey.id.base64URL), "response": response]),
                challenge: json.hex("registration.challenge"), origin: WebOrigin(parsing: url))
        }

        func verify(
            at url: String = "https://example.org", challenge: [UInt8]? = nil, changing change: (String, Int)? = nil
        ) throws {
            var response: JSON = [:]
            for name in ["clientDataJSON", "authenticatorData", "signature"] {
                var bytes = try json.hex("authentication.\(name)")
                if let change, change.0 == name { bytes[change.1] ^= 1 }
                response[name] = .string(bytes.base64URL)
            }
            try PasskeyAssertion(JSONField(["id": .string(passkey.id.base64URL), "response": response])).verify(
                by: passkey, challenge: challenge ?? json.hex("authentication.challenge"),
                origin: WebOrigin(parsing: url))
        }
    }

    private func refusal(_ body: () throws -> Void) -> String? {
        do {
            try body()
            return nil
        } catch {
            return CofferError(error).message
        }
    }

    /// The signature is checked first, so a refusal for any other reason shows that it has verified.
    @Test(arguments: refusals.keys.sorted())
    func everySignatureVerifiesAndOnlyAVerifiedUserOutsideAFrameIsTaken(id: String) throws {
        let (example, expected) = (try Example(id), try #require(Self.refusals[id]))
        #expect(refusal { try example.verify() } == expected.assertion)
        var registered: Passkey?
        #expect(refusal { registered = try example.register() } == expected.registration)
        #expect(registered == (expected.registration == nil ? example.passkey : nil))
    }

    @Test(arguments: ["https://example.com", "https://www.example.org", "https://example.org:8443"])
    func anotherOriginIsRefused(url: String) throws {
        let example = try Example("packed-es256")
        #expect(refusal { try example.verify(at: url) } == "the passkey was used at another origin")
        #expect(refusal { _ = try example.register(at: url) } == "the passkey was used at another origin")
    }

    @Test func anAnswerToAnotherChallengeIsRefused() throws {
        let example = try Example("packed-es256")
        let other = try example.json.hex("registration.challenge")
        #expect(refusal { try example.verify(challenge: other) } == "the passkey's answer is to another challenge")
    }

    @Test(arguments: ["clientDataJSON", "authenticatorData", "signature"])
    func anAssertionWithAnyByteChangedIsRefused(part: String) throws {
        let example = try Example("tpm-es256")
        for index in try example.json.hex("authentication.\(part)").indices {
            #expect(refusal { try example.verify(changing: (part, index)) } != nil, "byte \(index)")
        }
    }
}
