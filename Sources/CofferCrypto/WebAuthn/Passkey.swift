import CofferEncoding

/// The public half of a WebAuthn credential on P-256.
package struct Passkey: Hashable, Sendable {
    /// What the authenticator calls it.
    package let id: [UInt8]
    package let key: NISTPublicKey

    /// Reads a credential that `navigator.credentials.create` has just made, and checks how it was made.
    ///
    /// No attestation is asked for, so the response is not signed and proves nothing of who sends it. The browser gives
    /// the key as a SubjectPublicKeyInfo, which spares us a CBOR parser.
    package init(registration field: JSONField, challenge: [UInt8], origin: WebOrigin) throws {
        let response = try AuthenticatorResponse(field)
        try response.check(type: "webauthn.create", challenge: challenge, origin: origin)
        let keyField = try response.fields.required("publicKey")
        let key = try NISTPublicKey(subjectPublicKeyInfo: keyField.base64URL(count: 1...1024))
        guard key.curve == .p256 else { throw keyField.reject("is not on P-256", hint: "make an ES256 credential") }

        // After the header come 16 bytes that name the model, the id with its length, and the key's coordinates in CBOR.
        let attested = response.authenticatorData.dropFirst(AuthenticatorResponse.headerCount + 16)
        let id = response.credentialID
        guard response.flags.contains(.hasCredential),
            attested.starts(with: [UInt8(id.count >> 8), UInt8(id.count & 0xFF)] + id),
            attested.contains(key.x963[1...32]), attested.contains(key.x963[33...])
        else {
            throw CofferError(
                .badInput, "the authenticator's data is not that of this credential",
                hint: "send what the credential's toJSON() gives")
        }
        (self.id, self.key) = (id, key)
    }

    /// Reads what `json` gives.
    package init(_ field: JSONField) throws {
        let fields = try field.object()
        id = try fields.required("id").base64URL(count: 1...1023)
        key = try NISTPublicKey(x963: fields.required("publicKey").hex(count: 65))
    }

    package var json: JSON { ["id": .string(id.base64URL), "publicKey": .string(key.x963.hex)] }

    /// The SHA-256 of the point, written as OpenSSH writes a fingerprint.
    package var fingerprint: String { "SHA256:" + SHA256.hash(key.x963).bytes.base64.prefix { $0 != "=" } }
}

/// A passkey's signature, as `navigator.credentials.get` gives it.
package struct PasskeyAssertion: Sendable {
    private let response: AuthenticatorResponse
    private let signature: P256Signature

    package init(_ field: JSONField) throws {
        response = try AuthenticatorResponse(field)
        signature = try P256Signature(der: response.fields.required("signature").base64URL(count: 8...72))
    }

    /// The passkey that it says made it, and the challenge that it says it answers. Only `verify` shows that it does.
    package var credentialID: [UInt8] { response.credentialID }
    package var challenge: [UInt8] { response.challenge }
    /// How many signatures the authenticator has made. It is always zero for a passkey that is synced between devices.
    package var counter: Int { response.counter }

    /// All that is needed to verify it again, in the form in which it was read.
    package var json: JSON {
        [
            "id": .string(credentialID.base64URL),
            "response": [
                "clientDataJSON": .string(response.clientDataJSON.base64URL),
                "authenticatorData": .string(response.authenticatorData.base64URL),
                "signature": .string(signature.der.base64URL),
            ],
        ]
    }

    /// Throws `refused` unless the passkey signed this challenge, for a verified person on a page of this origin.
    package func verify(by passkey: Passkey, challenge: [UInt8], origin: WebOrigin) throws {
        let signed = response.authenticatorData + SHA256.hash(response.clientDataJSON).bytes
        guard credentialID == passkey.id, try passkey.key.isValid(signature, of: signed) else {
            throw CofferError(.refused, "the signature is not this passkey's", hint: "try again")
        }
        try response.check(type: "webauthn.get", challenge: challenge, origin: origin)
    }
}
