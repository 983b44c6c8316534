import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets

/// Bytes that the wallet hands out under its MAC, and takes back until they expire.
///
/// Nothing is stored for one, so a stranger who asks for many uses up nothing, and every machine of the wallet takes it.
enum Ticket: String {
    /// Random bytes for a passkey to sign.
    case challenge
    /// The hash of a user's token. The ticket stands for that token, so it can do no more, and ends with it.
    case session

    /// The expiry and the MAC.
    private static let overhead: Int = 8 + 32

    var lifetimeSeconds: Int { self == .challenge ? 5 * 60 : 30 * 60 }

    /// `now` is by the journal's clock.
    func issue(_ content: [UInt8], now: Int, key: AuthenticationKey) throws -> [UInt8] {
        let body = UInt64(now + 1000 * lifetimeSeconds).bigEndianBytes + content
        return try body + mac(body, key: key)
    }

    /// The content of a ticket of this kind that has not expired; nil for anything else.
    func redeem(_ ticket: [UInt8], now: Int, key: AuthenticationKey) throws -> [UInt8]? {
        guard ticket.count >= Self.overhead else { return nil }
        let body = Array(ticket.dropLast(32))
        guard constantTimeEqual(Array(ticket.suffix(32)), try mac(body, key: key)),
            now < body.prefix(8).reduce(0, { $0 << 8 | Int($1) })
        else { return nil }
        return Array(body.dropFirst(8))
    }

    private func mac(_ body: [UInt8], key: AuthenticationKey) throws -> [UInt8] {
        try body.withUnsafeBytes { try key.key.mac(header: Array("coffer ticket\0\(rawValue)\0".utf8), message: $0) }
    }
}

extension Journal {
    /// The journal's clock. Only a process's first reading needs the store, so people can sign in and freeze without it.
    func ticketTime() throws -> Int { try clock.estimate ?? time().clock }
}
