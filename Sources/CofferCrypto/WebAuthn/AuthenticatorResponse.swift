import CofferEncoding

/// What a browser returns both when it makes a passkey and when it signs with one: its own account of the request, and
/// the authenticator's. The steps of `check` are those of sections 7.1 and 7.2 of the W3C's Web Authentication.
struct AuthenticatorResponse: Sendable {
    struct Flags: OptionSet {
        let rawValue: UInt8

        static let userPresent: Flags = Flags(rawValue: 0x01)
        static let userVerified: Flags = Flags(rawValue: 0x04)
        static let backupEligible: Flags = Flags(rawValue: 0x08)
        static let backedUp: Flags = Flags(rawValue: 0x10)
        static let hasCredential: Flags = Flags(rawValue: 0x40)
    }

    /// The hash of the relying party's id, the flags and the counter.
    static let headerCount: Int = 37

    let credentialID: [UInt8]
    let clientDataJSON: [UInt8]
    let authenticatorData: [UInt8]
    let challenge: [UInt8]
    /// The members of `response`, for those that only one of the two kinds has.
    let fields: JSONFields
    private let clientData: JSON

    /// Reads what `PublicKeyCredential.toJSON()` gives. Members that Coffer has no use for are ignored.
    init(_ field: JSONField) throws {
        let credential = try field.object()
        fields = try credential.required("response").object()
        credentialID = try credential.required("id").base64URL(count: 1...1023)
        authenticatorData = try fields.required("authenticatorData").base64URL(count: Self.headerCount...4096)
        let bytes = try fields.required("clientDataJSON").base64URL(count: 1...4096)
        clientDataJSON = bytes
        (clientData, challenge) = try locating("the client data") {
            let json = try JSON(parsing: bytes)
            return (json, try JSONField(json).object().required("challenge").base64URL(count: 1...1024))
        }
    }

    var flags: Flags { Flags(rawValue: authenticatorData[32]) }
    var counter: Int { authenticatorData[33..<Self.headerCount].reduce(0) { $0 << 8 | Int($1) } }

    /// Throws `refused` unless a verified person answered this challenge, on a page of this origin that was in no frame.
    func check(type: String, challenge expected: [UInt8], origin: WebOrigin) throws {
        func require(_ holds: Bool, else problem: String, hint: String = "try again") throws {
            guard holds else { throw CofferError(.refused, problem, hint: hint) }
        }
        try require(clientData["type"] == .string(type), else: "the passkey's answer is not of the type \(type)")
        try require(challenge == expected, else: "the passkey's answer is to another challenge")
        let advice = "open \(origin)/console in a tab of its own"
        try require(
            clientData["origin"] == .string(origin.description), else: "the passkey was used at another origin",
            hint: advice)
        try require(
            clientData["crossOrigin"] ?? false == false && clientData["topOrigin"] == nil,
            else: "the passkey was used in a frame of another site", hint: advice)
        try require(
            authenticatorData.starts(with: SHA256.hash(Array(origin.host.utf8)).bytes),
            else: "the passkey is for another site", hint: advice)
        try require(
            flags.isSuperset(of: [.userPresent, .userVerified]), else: "the passkey did not verify its user",
            hint: "use one that asks for a face, a fingerprint or a PIN")
        try require(
            flags.contains(.backupEligible) || !flags.contains(.backedUp),
            else: "the passkey's flags contradict each other")
    }
}

extension JSONField {
    /// Bytes in the Base64 of URLs, as WebAuthn writes them.
    func base64URL(count: ClosedRange<Int>) throws -> [UInt8] {
        guard let bytes = Base64.decodeURLSafe(try string()), count.contains(bytes.count) else {
            throw reject(
                "is not \(count.lowerBound) to \(count.upperBound) bytes in Base64url",
                hint: "send what the credential's toJSON() gives")
        }
        return bytes
    }
}
