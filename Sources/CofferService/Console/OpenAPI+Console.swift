import CofferEncoding

// The console's files, and the ways to sign in.
extension OpenAPI {
    static let consolePaths: JSON = [
        "/console": ["get": open("console", "The console.", ["200": reply("Done.", text("A page."), as: "text/html")])],
        "/v1/sign-in/challenge": signingIn(
            "challenge", "Gives a challenge, which a passkey can answer once within five minutes.", takes: nil,
            gives: object(["challenge": base64URL, "origin": text("Where passkeys work.")])),
        "/v1/sign-in": signingIn(
            "signIn", "Trades a passkey's answer to a challenge, or a user's token, for a session.",
            takes: ["oneOf": [object(["assertion": credential]), object(["token": text("A user's token.")])]],
            gives: session),
        "/v1/enrol/options": signingIn(
            "enrolmentOptions", "Says whom an invitation is for, and how to make their passkey.",
            takes: object(["invitation": invitation]),
            gives: object([
                "user": ["type": "object"], "origin": text("Where passkeys work."),
                "publicKey": ["type": "object", "description": "WebAuthn's PublicKeyCredentialCreationOptionsJSON."],
            ])),
        "/v1/enrol": signingIn(
            "enrol", "Adds a passkey to the invited user, and uses the invitation up.",
            takes: object(["invitation": invitation, "credential": credential]), gives: session, fails: [409]),
    ]

    /// A passkey that was made, or its signature.
    static let credential: JSON = [
        "type": "object", "description": "What WebAuthn's PublicKeyCredential.toJSON() gives.",
        "required": ["id", "response"], "properties": ["id": base64URL, "response": ["type": "object"]],
    ]

    private static let base64URL: JSON = pattern("^[A-Za-z0-9_-]+$")
    private static let invitation: JSON = pattern("^[0-9a-f]{64}$")
    private static let session: JSON = object([
        "token": text("It stands for the user's token until it expires."),
        "expiresIn": ["type": "integer", "description": "Seconds."], "user": named("User"),
    ])

    private static func signingIn(
        _ id: String, _ summary: String, takes body: JSON?, gives result: JSON, fails: [Int] = []
    ) -> JSON {
        var operation = operation(id, summary, takes: body, gives: result, fails: fails)
        operation["security"] = []
        operation["responses"]?["401"] = nil
        return ["post": operation]
    }
}
