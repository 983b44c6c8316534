import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferSystem

/// What a request offers as proof of who sends it.
package enum Credentials: Sendable {
    case token(String)
    /// The DER of a certificate whose key TLS has proved that the sender has.
    case certificate([UInt8])

    /// The wallet keeps only this. A token is 256 random bits, so its plain hash cannot be searched.
    var hash: [UInt8] {
        switch self {
        case .token(let token): SHA256.hash(Array(token.utf8)).bytes
        case .certificate(let der): SHA256.hash(der).bytes
        }
    }

    /// The prefix lets scanners find a token that has leaked, and the long run of digits keeps it out of messages.
    static func makeToken() throws -> String { "coffer_" + (try randomBytes(32)).hex }
}

/// Finds the client that credentials belong to.
struct Authenticator: Sendable {
    let records: RecordStore
    let journal: Journal

    func client(provenBy credentials: Credentials, in manifest: Manifest) throws -> String? {
        try client(provenBy: credentials, in: manifest) { try journal.time().clock }
    }

    /// Goes by the last manifest that this process read, and waits for no store.
    func recognizes(_ credentials: Credentials) -> Bool {
        guard let manifest = records.lastSnapshot?.manifest else { return false }
        return client(provenBy: credentials, in: manifest) { journal.clock.estimate ?? WallClock.milliseconds } != nil
    }

    /// The clock is read only for a token that is in its grace.
    private func client(provenBy credentials: Credentials, in manifest: Manifest, clock: () throws -> Int) rethrows
        -> String?
    {
        let hash = credentials.hash
        if case .certificate = credentials { return manifest.clients.first { $0.certificate?.bytes == hash }?.name }
        var found: (name: String, expiry: Int?)?
        for client in manifest.clients {
            if constantTimeEqual(client.tokenHash, hash) { found = (client.name, nil) }
            if let former = client.former, constantTimeEqual(former.hash, hash) { found = (client.name, former.expiry) }
        }
        guard let expiry = found?.expiry else { return found?.name }
        return try clock() < expiry ? found?.name : nil
    }
}
