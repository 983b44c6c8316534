import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferRecords
import CofferVault

/// Who asks, and what their request may use. One thread has it at a time, and only this module can see inside it.
package final class RequestContext {
    let engine: Engine
    let principal: Principal
    let signer: Signer
    /// Whether the manifest was just read for this principal, so that the next request to sign need not read it again.
    /// That is safe however long it waits, since its commit judges it by the manifest of that moment.
    var hasReadManifest: Bool = false
    /// For a speed-up, a cancellation or the filling of a gap, the id of the send whose nonce it takes.
    var replacedRequest: String?
    /// The idempotency key that the request came with.
    var keyClaim: KeyClaim?
    /// The terms of the change that is being made, if it needed approval.
    var approvedTerms: JSON?
    /// Told how far a long request has got.
    package var progress: ProgressHandler?

    package init(_ engine: Engine, for principal: Principal, holdingKeys: Int = 0) {
        (self.engine, self.principal, signer) = (engine, principal, engine.vault.signer(holdingKeys: holdingKeys))
    }

    var vault: Vault { engine.vault }
    var records: RecordStore { engine.vault.records }
    var journal: Journal { engine.vault.journal }
    var addresses: AddressAllocator { AddressAllocator(vault: vault, principal: principal) }

    @specialized(where Asked == EthereumRequest<EthereumTransaction>)
    package func perform<Asked: Request>(_ request: Asked) throws -> Asked.Output {
        try journallingRefusal { try request.perform(in: self) }
    }

    /// Runs `body`. If it throws a `JournalledRefusal`, the entry is made durable, and the plain error is thrown.
    func journallingRefusal<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let refusal as JournalledRefusal {
            try journal.refusals.admit(refusal)
            try journal.append([refusal.entry])
            throw refusal.error
        }
    }

    /// Runs `body` on the principal's view of the manifest, for a request that will end in a commit.
    func withSnapshot<Value>(_ body: (Snapshot) throws -> Value) throws -> Value {
        let first = try (hasReadManifest ? records.lastSnapshot : nil) ?? records.snapshot(noOlderThan: 0)
        hasReadManifest = false
        return try records.withSnapshot(from: first) { snapshot in
            try body(RequestOperation(.sign).refusing(principal) { try snapshot.seen(by: principal) })
        }
    }
}
