import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem
import CofferVault

/// Asks for the signature of one transaction, message, authorization or piece of typed data.
package struct EthereumRequest<Payload: EthereumSignable>: SigningRequest {
    package typealias Output = Payload.Signed

    let payload: Payload
    let account: EthereumAccount
    let guards: EthereumGuards

    package init(_ payload: Payload, with account: EthereumAccount, guards: EthereumGuards = EthereumGuards()) {
        (self.payload, self.account, self.guards) = (payload, account, guards)
    }

    package func plan(in snapshot: Snapshot, context: RequestContext) throws -> SigningPlan<Payload.Signed> {
        let planner = EthereumPlanner(account: account, guards: guards, context: context)
        return try planner.plan([payload], in: snapshot, place: { _ in nil })
    }
}

/// Asks for the signatures of many transactions: all of them, or none.
package struct EthereumBatchRequest: SigningRequest {
    let transactions: [EthereumTransaction]
    /// Where each stood in its file, if they came from one.
    let lineNumbers: [Int]?
    let account: EthereumAccount
    let guards: EthereumGuards

    package init(
        _ transactions: [EthereumTransaction], lineNumbers: [Int]? = nil, with account: EthereumAccount,
        guards: EthereumGuards
    ) {
        (self.transactions, self.lineNumbers, self.account, self.guards) = (transactions, lineNumbers, account, guards)
    }

    package func plan(in snapshot: Snapshot, context: RequestContext) throws -> SigningPlan<EthereumSignedTransaction> {
        let planner = EthereumPlanner(account: account, guards: guards, context: context)
        let plan = try planner.plan(transactions, in: snapshot) { index in
            lineNumbers.map { "line \($0[index])" } ?? "transaction \(index)"
        }
        var payments = NonceClaims(capacity: lineNumbers?.count ?? 0)
        payments.addPayments(of: self, operations: plan.jobs.map { $0.operation })
        try payments.requireOnePaymentPerNonce()
        return plan
    }

    @Sendable package func output(of signed: [EthereumSignedTransaction]) -> [EthereumSignedTransaction] { signed }
}

/// Turns Ethereum payloads into jobs: finds the signer of each, and holds it to the guards.
private struct EthereumPlanner {
    let account: EthereumAccount
    let guards: EthereumGuards
    let context: RequestContext

    /// An error names the `place` of the payload that caused it.
    @specialized(where Payload == EthereumTransaction)
    func plan<Payload: EthereumSignable>(_ payloads: [Payload], in snapshot: Snapshot, place: (_ index: Int) -> String?)
        throws -> SigningPlan<Payload.Signed>
    {
        let digests = try Parallel.map(payloads, size: 256) { $0.digest }
        var signers = EthereumSigners(for: account, in: context.vault, snapshot: snapshot)
        let jobs = try payloads.indices.map { index in
            let place = place(index)
            return try locating(place) {
                try job(index, of: payloads, digest: digests[index], at: place, signers: &signers)
            }
        }
        let payload: @Sendable () -> RequestPayload = {
            RequestPayload(
                all: zip(payloads, jobs).map { RequestPayload($0, from: $1.operation.intent?.ethereum?.from) })
        }
        // A signature shows its address, so that goes on record. A client's does not, or the client could move the next
        // unused index anywhere.
        guard context.principal.isOperator else { return SigningPlan(jobs: jobs, payload: payload) }
        return SigningPlan(jobs: jobs, payload: payload) { [unrecorded = signers.unrecorded] in
            for signer in unrecorded {
                try context.addresses.allocateEthereum(of: signer.record, from: signer.path, isNamed: false, count: 1) {
                    _ in
                }
            }
        }
    }

    /// Says which key signs which digest, and how the result is put together. The job shares the array of payloads
    /// rather than copying its own, which saves memory in a long batch.
    private func job<Payload: EthereumSignable>(
        _ index: Int, of payloads: [Payload], digest: Digest32, at place: String?, signers: inout EthereumSigners
    ) throws -> SigningJob<Payload.Signed> {
        let (payload, action, principal) = (payloads[index], JournalAction(Payload.journalAction), context.principal)
        let signer = try RequestOperation.refusing(
            RequestOperation(action, intent: .ethereum(payload.intent(from: nil)), place: place), principal
        ) { try signers.signer(from: payload.from) }
        let intent = payload.intent(from: signer.address)
        let asked = DigestRequest(
            digest: digest, scheme: .recoverableECDSA, path: signer.path, publicKey: signer.publicKey)
        let job = SigningJob(action, intent: .ethereum(intent), place: place, parts: [(signer.record, [asked])]) {
            [address = signer.address] signatures in
            // This runs after signing. The job has one key and one digest, and so one signature.
            let signed = payloads[index].signed(with: try EthereumSignature(signatures[0][0]), by: address)
            return (signed, (Payload.hash(of: signed) ?? digest).bytes.prefixedHex)
        }
        // A client's burn is judged by the policy, which allows it only to an address that a rule lists.
        var guards = guards
        if !principal.isOperator { guards.allowsBurn = true }
        try job.operation.refusing(principal) { try guards.check(intent) }
        return job
    }
}
