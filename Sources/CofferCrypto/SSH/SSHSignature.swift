import CofferEncoding

/// What `ssh-keygen -Y sign` prints. OpenSSH describes it in `PROTOCOL.sshsig` and `PROTOCOL.u2f`.
package struct SSHSignature: Sendable, CustomStringConvertible {
    /// What a security key adds to its signature.
    private struct Assertion {
        let flags: UInt8
        let counter: [UInt8]
        /// Only from a security key that a browser has asked.
        var browser: (origin: [UInt8], clientData: [UInt8], extensions: [UInt8])?
    }

    private static let magic: [UInt8] = Array("SSHSIG".utf8)
    private static let firstLine: String = "-----BEGIN SSH SIGNATURE-----"
    private static let lastLine: String = "-----END SSH SIGNATURE-----"
    private static let longestText: Int = 16384

    /// The key that the signature says made it. Only `isValid` shows that it did.
    package let key: SSHPublicKey
    private let namespace: [UInt8]
    private let hashName: String
    private let value: [UInt8]
    private let assertion: Assertion?
    private let blob: [UInt8]

    package init(parsing armored: String) throws {
        let text = armored.utf8.count <= Self.longestText ? armored.trimmed : ""
        guard text.hasPrefix(Self.firstLine), text.hasSuffix(Self.lastLine),
            let blob = Base64.decode(String(text.dropFirst(Self.firstLine.count).dropLast(Self.lastLine.count)))
        else {
            throw CofferError(
                .badInput, "that is not an SSH signature",
                hint: "give all that `ssh-keygen -Y sign` printed, from its BEGIN line to its END line")
        }
        var outer = SSHReader(blob, of: "SSH signature")
        let (magic, version) = try (outer.bytes(Self.magic.count), outer.number())
        try outer.require(magic == Self.magic && version == 1)
        key = try SSHPublicKey(blob: outer.string())
        namespace = try outer.string()
        let reserved = try outer.string()
        hashName = try outer.name()
        var inner = SSHReader(try outer.string(), of: "SSH signature")
        try outer.require(reserved.isEmpty && ["sha256", "sha512"].contains(hashName))
        try outer.finish()

        let algorithm = try inner.name()
        let isFromBrowser = key.algorithm == .securityKeyP256 && algorithm == "webauthn-" + key.algorithm.rawValue
        try inner.require(isFromBrowser || algorithm == key.algorithm.rawValue)
        value = try inner.string()
        var assertion = try key.application.map { _ in try Assertion(flags: inner.bytes(1)[0], counter: inner.bytes(4))
        }
        if isFromBrowser { assertion?.browser = try (inner.string(), inner.string(), inner.string()) }
        try inner.finish()
        (self.assertion, self.blob) = (assertion, blob)
    }

    /// The signature as `ssh-keygen` writes it.
    package var description: String {
        let digits = Array(blob.base64)
        let lines = stride(from: 0, to: digits.count, by: 70).map { String(digits[$0...].prefix(70)) }
        return ([Self.firstLine] + lines + [Self.lastLine, ""]).joined(separator: "\n")
    }

    /// Whether `key` signed the message in this namespace. A security key must have been touched, which OpenSSH itself
    /// does not check.
    package func isValid(for message: [UInt8], namespace: String) -> Bool {
        guard self.namespace == Array(namespace.utf8) else { return false }
        let hash = hashName == "sha256" ? SHA256.hash(message).bytes : sha512(message)
        let data = Self.magic + [self.namespace, [], Array(hashName.utf8), hash].flatMap(SSHReader.encoded)
        guard let signed = signedBytes(over: data) else { return false }
        switch key.point {
        case .ed25519(let key): return key.isValid(value, of: signed)
        case .p256(let key): return (try? key.isValid(ecdsaSignature(), of: signed)) == true
        }
    }

    /// What the private key has signed if the signature is over `data`; nil if it cannot be.
    private func signedBytes(over data: [UInt8]) -> [UInt8]? {
        guard let assertion, let application = key.application else { return data }
        let (isUserPresent, hasCredential, hasExtensions) = (
            assertion.flags & 0x01 != 0, assertion.flags & 0x40 != 0, assertion.flags & 0x80 != 0
        )
        guard isUserPresent else { return nil }
        let authenticatorData = SHA256.hash(application).bytes + [assertion.flags] + assertion.counter
        guard let (origin, clientData, extensions) = assertion.browser else {
            return authenticatorData + SHA256.hash(data).bytes
        }
        let opening = Array(#"{"type":"webauthn.get","challenge":"\#(data.base64URL)","origin":""#.utf8)
        guard !hasCredential, hasExtensions != extensions.isEmpty, !origin.contains(UInt8(ascii: "\"")),
            clientData.starts(with: opening + origin + [UInt8(ascii: "\"")])
        else { return nil }
        return authenticatorData + extensions + SHA256.hash(clientData).bytes
    }

    private func ecdsaSignature() throws -> P256Signature {
        var reader = SSHReader(value, of: "SSH signature")
        let (r, s) = try (reader.string(), reader.string())
        // A first bit that is set makes the number negative, and OpenSSH would not verify it.
        try reader.require([r, s].allSatisfy { $0.first ?? 0 < 0x80 })
        try reader.finish()
        return try P256Signature(r: r, s: s)
    }
}
