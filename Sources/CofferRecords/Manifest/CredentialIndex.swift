import CofferCrypto

/// Finds who a token or a certificate proves, at a cost that does not grow with the number of clients and users.
///
/// It is keyed by hashes. The time that a search takes can tell something of a hash, but nothing of its token.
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
