import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

// Clients live in the manifest, so a change reaches every process by its next request.

/// Adds a client, and gives its token.
package struct AddClientRequest: ChangeRequest {
    let name: String
    /// The SHA-256 of its TLS certificate.
    let certificate: Digest32?
    /// How long its token and certificate work; nil for no end.
    let lifetime: Duration?

    package init(name: String, certificate: Digest32?, lifetime: Duration?) {
        (self.name, self.certificate, self.lifetime) = (name, certificate, lifetime)
    }

    private var terms: JSON {
        .members([
            "name": .string(name), "certificate": certificate.map { .string($0.description) },
            "expiresSeconds": lifetime.map { .integer($0.components.seconds) },
        ])
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        try lifetime.map(Client.Expiry.check)
        try context.rehearse { try requireRoom(in: $0) }
        return JournalAction.clientAdd.granting(terms)
    }

    package func apply(in context: RequestContext) throws -> String {
        let (token, now) = (try Credentials.makeToken(), try context.journal.time())
        var client = Client(
            name: name, certificate: certificate, tokenHash: Credentials.token(token).hash, issued: now.wall)
        client.expiry = try lifetime.map { try Client.Expiry(after: $0, from: now) }
        try context.journal.grant(.clientAdd, by: context.principal, details: terms) { manifest in
            try requireRoom(in: manifest)
            manifest.clients.insert(client, at: manifest.clients.count { $0.name < name })
        }
        return token
    }

    private func requireRoom(in manifest: Manifest) throws {
        try checkedName(name, of: "client")
        guard !manifest.clients.contains(where: { $0.name == name }) else {
            throw CofferError(
                .exists, "there is already a client \"\(name)\"",
                advice: "choose another name, or \(.rotateToken, name) for a new token")
        }
        if certificate != nil, let other = manifest.clients.first(where: { $0.certificate == certificate }) {
            throw CofferError(
                .exists, "the client \"\(other.name)\" already has that certificate", hint: "give each its own")
        }
    }
}

/// Gives a client a new token. Its current token goes on working for `grace`, and any older one stops at once.
package struct RotateTokenRequest: ChangeRequest {
    let name: String
    let grace: Duration
    /// How long the new token works. With nil, it gets the same lifetime as the old one had.
    let lifetime: Duration?

    package init(client name: String, grace: Duration, lifetime: Duration?) {
        (self.name, self.grace, self.lifetime) = (name, grace, lifetime)
    }

    private var terms: JSON {
        .members([
            "name": .string(name), "graceSeconds": .integer(grace.components.seconds),
            "expiresSeconds": lifetime.map { .integer($0.components.seconds) },
        ])
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        try checkGrace()
        try lifetime.map(Client.Expiry.check)
        try context.rehearse { _ = try $0.index(ofClient: name) }
        return JournalAction.clientRotate.granting(terms)
    }

    package func apply(in context: RequestContext) throws -> String {
        try checkGrace()
        let (token, now) = (try Credentials.makeToken(), try context.journal.time())
        try context.journal.grant(.clientRotate, by: context.principal, details: terms) { manifest in
            let index = try manifest.index(ofClient: name)
            var client = manifest.clients[index]
            // The grace period ends early if the old token would have expired before then.
            let left = min(grace.wholeMilliseconds, client.expiry.map { $0.clock - now.clock } ?? .max)
            client.former =
                left <= 0
                ? nil
                : Client.FormerToken(hash: client.tokenHash, expiry: now.clock + left, shownExpiry: now.wall + left)
            client.expiry = try (lifetime ?? client.expiry.map { .milliseconds($0.shown - client.issued) })
                .map { try Client.Expiry(after: $0, from: now) }
            (client.tokenHash, client.issued) = (Credentials.token(token).hash, now.wall)
            manifest.clients[index] = client
        }
        return token
    }

    private func checkGrace() throws {
        guard (.zero ... .seconds(366 * 86400)).contains(grace) else {
            throw CofferError(.badInput, "the grace is out of range", hint: "give one of at most 366d")
        }
    }
}

/// Removes a client, with its tokens and its certificate.
package struct RevokeClientRequest: ChangeRequest {
    let name: String

    package init(name: String) {
        self.name = name
    }

    package func grant(in context: RequestContext) -> JSON? { nil }

    package func apply(in context: RequestContext) throws {
        try context.journal.changeManifest { manifest in
            manifest.clients.remove(at: try manifest.index(ofClient: name))
            return [JournalDraft(.clientRevoke, by: context.principal, details: ["name": .string(name)])]
        }
        context.engine.authenticator.uses.forget(client: name)
    }
}

extension Client.Expiry {
    fileprivate init(after lifetime: Duration, from now: JournalTime) throws {
        try Self.check(lifetime)
        self.init(clock: now.clock + lifetime.wholeMilliseconds, shown: now.wall + lifetime.wholeMilliseconds)
    }

    fileprivate static func check(_ lifetime: Duration) throws {
        guard (.seconds(1) ... .seconds(36500 * 86400)).contains(lifetime) else {
            throw CofferError(.badInput, "the time until the token expires is out of range", hint: "give 1s to 36500d")
        }
    }
}

extension Manifest {
    fileprivate func index(ofClient name: String) throws -> Int {
        guard let index = clients.firstIndex(where: { $0.name == name }) else {
            throw CofferError(.notFound, "there is no client \(name.quoted)", advice: "\(.listClients)")
        }
        return index
    }
}
