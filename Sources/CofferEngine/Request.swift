import CofferEncoding
import CofferRecords

/// What a principal asks for, as data. The library, the command and the service all build the same values.
package protocol Request<Output>: Sendable {
    associatedtype Output: Sendable

    /// Carries the request out. Only the engine calls this. To refuse and have that recorded, throw a
    /// `JournalledRefusal`.
    func perform(in context: RequestContext) throws -> Output
}

/// A request whose answer may be too long to hold at once.
package protocol ListingRequest: Sendable {
    associatedtype Element: Sendable

    func forEach(in context: RequestContext, _ body: (Element) throws -> Void) throws
}

/// A request for signatures. It only says what to sign; `SigningRun` then authorizes, signs and commits it.
package protocol SigningRequest: Request {
    associatedtype Output
    associatedtype Signed: Sendable

    /// Finds the keys among those that the principal can see, and runs the chain's safety checks. It is called again if
    /// the manifest changes under it, as in a rotation, so it must be safe to repeat.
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

    /// Describes what the change would grant, for admins to approve: an object with an `action` and all its terms.
    /// Returns nil for a change that only takes something away, which needs no approval. Throws if the change is
    /// certain to fail.
    func grant(in context: RequestContext) throws -> JSON?
    func apply(in context: RequestContext) throws -> Output
}

extension ChangeRequest {
    package func perform(in context: RequestContext) throws -> Output {
        try context.authorizeChange { try grant(in: context) }
        return try apply(in: context)
    }
}
