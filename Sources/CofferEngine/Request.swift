import CofferEncoding
import CofferRecords

/// What a principal asks for, as data. The library, the command and the service all build the same values.
package protocol Request<Output>: Sendable {
    associatedtype Output: Sendable

    /// Only the engine calls this. A refusal that is to be journalled is thrown as a `JournalledRefusal`.
    func perform(in context: RequestContext) throws -> Output
}

/// A request whose answer may be too long to hold at once.
package protocol ListingRequest: Sendable {
    associatedtype Element: Sendable

    func forEach(in context: RequestContext, _ body: (Element) throws -> Void) throws
}

/// A request for signatures. It only says what to sign: `SigningRun` takes every kind along the same way.
package protocol SigningRequest: Request {
    associatedtype Output
    associatedtype Signed: Sendable

    /// Finds the keys in the principal's view, and makes the chain's own checks. It runs again if a rotation overtakes it.
    func plan(in snapshot: Snapshot, context: RequestContext) throws -> SigningPlan<Signed>
    /// The answer, from the result of each job in order.
    @Sendable func output(of signed: [Signed]) -> Output
}

extension SigningRequest {
    package func perform(in context: RequestContext) throws -> Output {
        output(of: try SigningRun(self, in: context).commit())
    }
}

extension SigningRequest where Output == Signed {
    @Sendable package func output(of signed: [Signed]) -> Output { signed[0] }
}

/// A request that changes the wallet, which only the operator or an admin may make.
package protocol ChangeRequest: Request {
    associatedtype Output

    /// What the change would grant, as admins approve it: an object with an `action` and all its terms. It is nil for a
    /// change that only takes away, which works at once. It throws if the change is bound to fail.
    func grant(in context: RequestContext) throws -> JSON?
    func apply(in context: RequestContext) throws -> Output
}

extension ChangeRequest {
    package func perform(in context: RequestContext) throws -> Output {
        try context.authorizeChange { try grant(in: context) }
        return try apply(in: context)
    }
}
