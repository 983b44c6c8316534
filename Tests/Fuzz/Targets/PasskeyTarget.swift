import CofferCrypto
import CofferEncoding

/// A registration gives a passkey that is stored as it was read, and only the bytes that were signed ever verify.
///
/// The first byte says which of the two the input is. The rest is the authenticator's data, a line feed and the client
/// data, so that mutations reach those and do not stop at their Base64.
struct PasskeyTarget: FuzzTarget {
    static let name = "passkey"

    // Made with PyCA's cryptography.
    private static let point =
        "048c0cd470f681376acaadc8b748eadf11cfdd8ec5552aaa6563cc0bb69a532a2c"
        + "3ec0b17104fb9988bd78d4577d55441d022cc693e3372b5122b0d6682c5e24f6"
    private static let signature =
        "MEQCIAQ-qIniSGvgwXkt5DVi78b7IYn_4FfNLQgHJob8AJMEAiAj_pce1MNNAZcL3o-axV9fnFFeGxVhB8AJeBOK4tcDjQ"
    private static let challenge = [UInt8](repeating: 7, count: 32)

    private let origin: WebOrigin
    private let key: NISTPublicKey

    init(folder: String) throws {
        origin = try WebOrigin(parsing: "https://example.org")
        key = try NISTPublicKey(x963: Hex.decode(Self.point) ?? [])
    }

    func seeds() -> [[UInt8]] {
        func seed(_ kind: UInt8, type: String, _ data: [UInt8]) -> [UInt8] {
            let client = #"{"type":"\#(type)","challenge":"\#(Self.challenge.base64URL)","origin":"\#(origin)"}"#
            return [kind] + SHA256.hash(Array(origin.host.utf8)).bytes + data + [0x0A] + Array(client.utf8)
        }
        let attested: [UInt8] = [0x45] + [UInt8](repeating: 0, count: 20) + [0, 1, 9] + key.x963
        return [seed(0, type: "webauthn.get", [0x05, 0, 0, 0, 0]), seed(1, type: "webauthn.create", attested)]
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let end = input.lastIndex(of: 0x0A), end > 0 else { return false }
        let credential = JSONField([
            "id": .string([9].base64URL),
            "response": [
                "authenticatorData": .string(Array(input[1..<end]).base64URL),
                "clientDataJSON": .string(Array(input[(end + 1)...]).base64URL), "signature": .string(Self.signature),
                "publicKey": .string(key.pem.split(separator: "\n").filter { !$0.hasPrefix("-") }.joined()),
            ],
        ])
        let accepted: Void? = try unlessRefused(as: [.badInput, .refused]) {
            if input[0] == 0 {
                let passkey = try Passkey(JSONField(["id": .string([9].base64URL), "publicKey": .string(Self.point)]))
                let read = try PasskeyAssertion(JSONField(PasskeyAssertion(credential).json))
                try read.verify(by: passkey, challenge: Self.challenge, origin: origin)
                try require(input == seeds()[0], "only what was signed verifies")
            } else {
                let passkey = try Passkey(registration: credential, challenge: Self.challenge, origin: origin)
                try require(Passkey(JSONField(passkey.json)) == passkey, "it is stored as it was read")
            }
        }
        return accepted != nil
    }
}
