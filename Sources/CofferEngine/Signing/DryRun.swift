import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

// Trying the policy out. A dry run judges as signing would, limits included, but signs, charges and journals nothing.
extension Engine {
    /// The name of the rule under which a client would have a request signed now; otherwise `refused`.
    package func dryRun(_ request: some SigningRequest, forClient client: String, subject: String? = nil) throws
        -> String
    {
        try dryRun(forClient: client, subject: subject) {
            try request.plan(in: $0, context: $1).jobs.map { $0.operation }
        }
    }

    /// The same for an Ethereum request of which only the intent is known.
    package func dryRun(
        _ intent: EthereumIntent, with account: EthereumAccount, forClient client: String, subject: String? = nil
    ) throws
        -> String
    {
        try dryRun(forClient: client, subject: subject) { snapshot, _ in
            var signers = EthereumSigners(for: account, in: vault, snapshot: snapshot)
            let signer = try signers.signer(from: intent.from)
            var intent = intent
            intent.from = signer.address
            return [RequestOperation(.sign, key: signer.record.key, intent: .ethereum(intent))]
        }
    }

    private func dryRun(
        forClient client: String, subject: String?,
        _ operations: (Snapshot, RequestContext) throws -> [RequestOperation]
    )
        throws -> String
    {
        let context = RequestContext(
            self, for: try subject.map(Principal.client(client).on(behalfOf:)) ?? .client(client))
        do {
            return try vault.records.withSnapshot(as: context.principal) { snapshot in
                // It is the operator who asks, so a key that the client cannot see is found, and the refusal says so.
                try Authorization(
                    of: operations(snapshot.whole, context), for: context.principal, in: snapshot, engine: self
                )
                .dryRun()[0].rule
            }
        } catch let refusal as JournalledRefusal {
            throw refusal.error
        }
    }
}
