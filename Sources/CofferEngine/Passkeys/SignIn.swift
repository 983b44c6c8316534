import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage

/// Asks for a challenge to sign in with. Anyone may.
package struct SignInChallengeRequest: Request {
    package init() {}

    package func perform(in context: RequestContext) throws -> [UInt8] {
        try Ticket.challenge.issue(
            randomBytes(16), now: context.journal.ticketTime(), key: context.records.authentication)
    }
}

/// Trades a proof of who a user is for a session: a token that stands for their own for a short time.
package enum SignInRequest: Request {
    case passkey(PasskeyAssertion, at: WebOrigin)
    /// The user's own token. A session will not do, so that none can prolong itself.
    case token(String)

    package func perform(in context: RequestContext) throws -> JSON {
        let users = try context.records.snapshot().manifest.users
        switch self {
        case .token(let token):
            let hash = Credentials.token(token.trimmed).hash
            guard let user = users.first(where: { $0.tokenHash == hash }) else {
                throw CofferError(
                    .refused, "that is no user's token", hint: "use the one that you were given as a user")
            }
            return try context.session(for: user)
        case .passkey(let assertion, let origin):
            guard let user = users.first(where: { $0.passkey(id: assertion.credentialID) != nil }),
                let passkey = user.passkey(id: assertion.credentialID)
            else {
                throw CofferError(
                    .refused, "that passkey is not enrolled for this wallet",
                    hint: "choose another, or ask an admin for an invitation")
            }
            try assertion.verify(by: passkey, challenge: assertion.challenge, origin: origin)
            let (now, key) = (try context.journal.ticketTime(), context.records.authentication)
            guard let nonce = try Ticket.challenge.redeem(assertion.challenge, now: now, key: key) else {
                throw CofferError(.refused, "the challenge has expired, or is not this wallet's", hint: "sign in again")
            }
            let entry = JournalDraft(.userSignIn, by: context.principal.proven(as: user))
            try context.journal.append(
                AppendRequest(
                    [entry], preconditions: [UnusedChallenge(nonce), PasskeyCounter(of: passkey, in: assertion)]))
            return try context.session(for: user)
        }
    }
}

/// Lets a challenge be answered once, among all machines.
private struct UnusedChallenge: AppendPrecondition {
    let tags: [JournalTag]

    init(_ nonce: [UInt8]) {
        tags = [TagSpace.signInChallenge.tag(nonce)]
    }

    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        guard try commit.newestEntry(tagged: tags[0]) == nil else {
            throw CofferError(.refused, "the challenge has been answered already", hint: "sign in again")
        }
        drafts[0].tags += tags
    }
}

extension RequestContext {
    func session(for user: User) throws -> JSON {
        let ticket = try Ticket.session.issue(user.tokenHash, now: journal.ticketTime(), key: records.authentication)
        return [
            "token": .string(Credentials.sessionPrefix + ticket.hex),
            "expiresIn": .integer(Ticket.session.lifetimeSeconds), "user": user.json,
        ]
    }
}
