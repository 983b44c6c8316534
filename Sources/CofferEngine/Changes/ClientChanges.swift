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
    let certificate: ClientCertificate?

    package init(name: String, certificate: ClientCertificate?) {
        (self.name, self.certificate) = (name, certificate)
    }

    package func apply(in context: RequestContext) throws -> String {
        try checkedName(name, of: "client")
        let token = try Credentials.makeToken()
        let client = Client(
            name: name, certificate: certificate?.fingerprint, tokenHash: Credentials.token(token).hash,
            issued: try context.journal.time().wall)
        let details = JSON.members([
            "name": .string(name), "certificate": client.certificate.map { .string($0.description) },
        ])
        try context.journal.grant(.clientAdd, by: context.principal, details: details) { manifest in
            guard !manifest.clients.contains(where: { $0.name == name }) else {
                throw CofferError(
                    .exists, "there is already a client \"\(name)\"",
                    advice: "choose another name, or \(.rotateToken, name) for a new token")
            }
            if certificate != nil, let other = manifest.clients.first(where: { $0.certificate == client.certificate }) {
                throw CofferError(
                    .exists, "the client \"\(other.name)\" already has that certificate", hint: "give each its own")
            }
            manifest.clients.insert(client, at: manifest.clients.count { $0.name < name })
        }
        return token
    }
}

/// Gives a client a new token. The one that it had goes on working for `grace`, and any older one stops.
package struct RotateTokenRequest: ChangeRequest {
    let name: String
    let grace: Duration

    package init(client name: String, grace: Duration) {
        (self.name, self.grace) = (name, grace)
    }

    package func apply(in context: RequestContext) throws -> String {
        guard (.zero ... .seconds(366 * 86400)).contains(grace) else {
            throw CofferError(.badInput, "the grace is out of range", hint: "give one of at most 366d")
        }
        let (token, now) = (try Credentials.makeToken(), try context.journal.time())
        let details: JSON = ["name": .string(name), "graceSeconds": .integer(grace.components.seconds)]
        try context.journal.grant(.clientRotate, by: context.principal, details: details) { manifest in
            let index = try manifest.index(ofClient: name)
            var client = manifest.clients[index]
            client.former =
                grace == .zero
                ? nil
                : Client.FormerToken(
                    hash: client.tokenHash, expiry: now.clock + grace.wholeMilliseconds,
                    shownExpiry: now.wall + grace.wholeMilliseconds)
            (client.tokenHash, client.issued) = (Credentials.token(token).hash, now.wall)
            manifest.clients[index] = client
        }
        return token
    }
}

/// Removes a client, with its tokens and its certificate.
package struct RevokeClientRequest: ChangeRequest {
    let name: String

    package init(name: String) {
        self.name = name
    }

    package func apply(in context: RequestContext) throws {
        try context.journal.changeManifest { manifest in
            manifest.clients.remove(at: try manifest.index(ofClient: name))
            return [JournalDraft(.clientRevoke, by: context.principal, details: ["name": .string(name)])]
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
