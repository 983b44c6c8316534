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

    /// What the token of a session in the console begins with.
    static let sessionPrefix: String = "coffer_session_"

    package var isSession: Bool {
        if case .token(let token) = self { token.hasPrefix(Self.sessionPrefix) } else { false }
    }

    /// The prefix lets scanners find a token that has leaked, and the long run of digits keeps it out of messages.
    static func makeToken() throws -> String { "coffer_" + (try randomBytes(32)).hex }
}

/// Finds the client or user that credentials belong to.
struct Authenticator: Sendable {
    let records: RecordStore
    let journal: Journal
    let uses: ClientUses

    func principal(provenBy credentials: Credentials, requestID: String?) throws -> Principal? {
        // Whether the journal knows of a newer manifest is left to what the principal then asks for.
        let snapshot = try records.snapshot(noOlderThan: 0)
        guard let hash = try hash(of: credentials, at: journal.ticketTime()),
            let entry = credentials.table(in: snapshot)[hash]
        else { return nil }
        if let expiry = entry.expiry, try journal.time().clock >= expiry { return nil }
        if case .client(let name) = entry.identity { uses.note(client: name, provenBy: hash) }
        return Principal(entry.identity, requestID: requestID, provenBy: hash)
    }

    /// Goes by the last manifest that this process read, and waits for no store.
    func lastIdentity(of credentials: Credentials) -> Principal.Identity? {
        let now = journal.clock.estimate ?? WallClock.milliseconds
        guard let hash = try? hash(of: credentials, at: now),
            let entry = records.lastSnapshot.flatMap({ credentials.table(in: $0)[hash] })
        else { return nil }
        return now < entry.expiry ?? .max ? entry.identity : nil
    }

    /// The hash that the manifest knows. For a session it is that of the user's token, or nil once the session is over.
    private func hash(of credentials: Credentials, at now: @autoclosure () throws -> Int) throws -> [UInt8]? {
        guard credentials.isSession, case .token(let token) = credentials else { return credentials.hash }
        return try Hex.decode(String(token.dropFirst(Credentials.sessionPrefix.count))).flatMap {
            try Ticket.session.redeem($0, now: now(), key: records.authentication)
        }
    }
}

extension Credentials {
    fileprivate func table(in snapshot: Snapshot) -> [[UInt8]: CredentialIndex.Entry] {
        if case .token = self { snapshot.credentials.tokens } else { snapshot.credentials.certificates }
    }
}
