import CofferCrypto

/// Finds the client or user that a token or a certificate belongs to, in a time that does not grow with their number.
///
/// The keys are hashes. So the time that a lookup takes can reveal something about a hash, but nothing about a token.
package struct CredentialIndex: Sendable {
    package struct Entry: Sendable {
        package let identity: Principal.Identity
        /// When it stops working, by the journal's clock.
        package let expiry: Int?
    }

    package private(set) var tokens: [[UInt8]: Entry] = [:]
    package private(set) var certificates: [[UInt8]: Entry] = [:]

    init(_ manifest: Manifest) {
        for client in manifest.clients {
            let entry = Entry(identity: .client(client.name), expiry: client.expiry?.clock)
            tokens[client.tokenHash] = entry
            if let hash = client.certificate?.bytes { certificates[hash] = entry }
            if let former = client.former {
                tokens[former.hash] = Entry(identity: entry.identity, expiry: former.expiry)
            }
        }
        for user in manifest.users {
            tokens[user.tokenHash] = Entry(identity: .user(user.name, user.role), expiry: nil)
        }
    }
}
