import CofferEthereum
import CofferJournal
import CofferRecords
import CofferSystem
import CofferVault

/// What a request wants signed, and what must be on record before its signatures are seen.
package struct SigningPlan<Signed: Sendable> {
    let jobs: [SigningJob<Signed>]
    /// What is asked for, in the form in which people approve it.
    let payload: @Sendable () -> RequestPayload
    /// Stores what the signatures would reveal, such as an address that had no record yet. It runs only once the
    /// request is authorized, so a refused one leaves nothing behind.
    var record: () throws -> Void = {}
}

/// The one way from a request to its signatures: plan, authorize, sign, verify, commit.
///
/// `init` plans, authorizes and signs. Each `commit` verifies and commits, and only then can a signature be read.
package struct SigningRun<Signed: Sendable> {
    private let context: RequestContext
    private let authorization: Authorization
    private let signed: SignedJobs<Signed>

    /// The most entries in one commit, so that a long batch needs little memory and lets other writers in.
    private static var commitSize: Int { 1024 }

    @specialized(where Asked == EthereumRequest<EthereumTransaction>, Signed == EthereumSignedTransaction)
    package init<Asked: SigningRequest>(_ request: Asked, in context: RequestContext) throws
    where Asked.Signed == Signed {
        self.context = context
        let record: () throws -> Void
        (authorization, signed, record) = try context.withSnapshot { snapshot in
            let plan = try request.plan(in: snapshot, context: context)
            let origin = RequestOrigin(
                payload: plan.payload, isReplacement: context.replacedRequest != nil, keyClaim: context.keyClaim)
            let authorization = try Authorization(
                of: plan.jobs.map { $0.operation }, from: origin, for: context.principal, in: snapshot,
                engine: context.engine)
            try authorization.checkRoom()
            // Signing counts for the first half of the progress, and verifying and journalling for the second.
            let (made, total) = (Lock(0), plan.jobs.count)
            let signed = try context.signer.sign(plan.jobs, in: snapshot) { [progress = context.progress] count in
                guard let progress else { return }
                made.withLock { made in
                    made += count
                    progress(min(made, total) / 2, total)
                }
            }
            return (authorization, signed, plan.record)
        }
        try record()
    }

    /// All the results, with the entries that must be durable first.
    package func verified() throws -> Uncommitted<[Signed]> {
        try signed.verified(authorization.operations.indices, for: context.principal)
    }

    /// Returns the results once they are in the journal. `preconditions` are checked before the authorization.
    func commit(if preconditions: [any AppendPrecondition] = []) throws -> [Signed] {
        let count = authorization.operations.count
        // A client's batch is charged whole or not at all.
        guard context.principal.isOperator, count > Self.commitSize else {
            defer { context.progress?(count, count) }
            return try context.journal.commit(verified(), if: preconditions + [authorization])
        }
        // Each stretch is verified while the one before is committed, and follows it only if that succeeds.
        var (results, committing) = ([Signed](), Promise<Result<[Signed], any Error>>?.none)
        for start in stride(from: 0, to: count, by: Self.commitSize) {
            let range = start..<min(count, start + Self.commitSize)
            let verified = try signed.verified(range, for: context.principal)
            results += try committing?.wait().get() ?? []
            context.progress?((count + start) / 2, count)
            let result = Promise<Result<[Signed], any Error>>()
            context.journal.commit(verified, if: preconditions + [authorization.part(range)], completion: result.fulfil)
            committing = result
        }
        defer { context.progress?(count, count) }
        return try results + (committing?.wait().get() ?? [])
    }

    /// Begins one commit that also keeps what `encode` makes of the results. `write` runs once they are authorized.
    func commit(
        if preconditions: [any AppendPrecondition], keeping encode: ([Signed]) -> [UInt8],
        then write: any AppendPrecondition, completion: @escaping @Sendable (Result<[Signed], any Error>) -> Void
    ) throws {
        context.journal.commit(
            try verified().keeping(encode, under: context.vault.resultKey), if: preconditions + [authorization, write],
            completion: completion)
    }

    /// Begins one commit of all the results, and does not wait for it. If this throws, `completion` is not called.
    func commit(completion: @escaping @Sendable (Result<[Signed], any Error>) -> Void) throws {
        context.journal.commit(try verified(), if: [authorization], completion: completion)
    }
}
