import CofferEncoding

/// An OpenSSH public key: Ed25519 or ECDSA on P-256, in a file, an agent or a security key.
public struct SSHPublicKey: Hashable, Sendable, CustomStringConvertible {
    enum Algorithm: String, CaseIterable {
        case ed25519 = "ssh-ed25519"
        case p256 = "ecdsa-sha2-nistp256"
        case securityKeyEd25519 = "sk-ssh-ed25519@openssh.com"
        case securityKeyP256 = "sk-ecdsa-sha2-nistp256@openssh.com"
    }

    enum Point: Hashable {
        case ed25519(Ed25519PublicKey)
        case p256(NISTPublicKey)
    }

    let algorithm: Algorithm
    let point: Point
    /// What a security key made the key for, which is usually `ssh:`. Other keys have none.
    let application: [UInt8]?
    private let blob: [UInt8]

    /// Reads one line of a `.pub` file. Its comment is dropped.
    public init(parsing line: String) throws {
        let words = line.split(maxSplits: 2, whereSeparator: \.isWhitespace).map(String.init)
        guard words.count >= 2, ["ssh-", "ecdsa-", "sk-"].contains(where: words[0].hasPrefix) else {
            throw CofferError(
                .badInput, "that is not an OpenSSH public key",
                hint: line.hasPrefix("---- BEGIN SSH2")
                    ? "it is in the format of RFC 4716: convert it with `ssh-keygen -i -f FILE`"
                    : "give a .pub file, whose line begins with the key's type, such as ssh-ed25519")
        }
        let algorithm = try Algorithm(named: words[0])
        try self.init(blob: Base64.decode(words[1]) ?? [])
        guard self.algorithm == algorithm else {
            throw CofferError(.badInput, "the SSH key is of another type than its line says", hint: "copy it again")
        }
    }

    init(blob: [UInt8]) throws {
        var reader = SSHReader(blob, of: "SSH key")
        algorithm = try Algorithm(named: reader.name())
        switch algorithm {
        case .ed25519, .securityKeyEd25519:
            guard let key = Ed25519PublicKey(bytes: try reader.string()) else {
                throw CofferError(.badInput, "the SSH key is not a sound Ed25519 key", hint: "copy it again")
            }
            point = .ed25519(key)
        case .p256, .securityKeyP256:
            let (curve, x963) = try (reader.name(), reader.string())
            try reader.require(curve == "nistp256" && x963.count == 65)
            point = .p256(try NISTPublicKey(x963: x963))
        }
        application = algorithm.rawValue.hasPrefix("sk-") ? try reader.string() : nil
        try reader.finish()
        self.blob = blob
    }

    /// The keys of a file that has one on each line. Blank lines and comments are passed over.
    package static func all(in saved: [UInt8]) throws -> [SSHPublicKey] {
        let lines = try SavedText.string(saved).split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
        let keys = try lines.map { String($0).trimmed }.enumerated().compactMap { index, line in
            try line.isEmpty || line.hasPrefix("#") ? nil : locating("line \(index + 1)") { try Self(parsing: line) }
        }
        guard !keys.isEmpty else { throw CofferError(.badInput, "the file holds no key", hint: "give a .pub file") }
        return keys
    }

    /// The key as a line of a `.pub` file, with no comment.
    public var description: String { "\(algorithm.rawValue) \(blob.base64)" }

    /// As `ssh-keygen -l` prints it.
    public var fingerprint: String { "SHA256:" + SHA256.hash(blob).bytes.base64.dropLast() }

    /// The point alone. One private key can be written in several forms, which all have the same point.
    package var pointBytes: [UInt8] {
        switch point {
        case .ed25519(let key): key.bytes
        case .p256(let key): key.x963
        }
    }
}

extension SSHPublicKey.Algorithm {
    fileprivate init(named name: String) throws {
        guard let algorithm = Self(rawValue: name) else {
            throw CofferError(
                .badInput, "Coffer takes no SSH key of the type \(name.quoted)",
                hint: "use Ed25519 or ECDSA on P-256, such as `ssh-keygen -t ed25519-sk` makes, and no certificate")
        }
        self = algorithm
    }
}
