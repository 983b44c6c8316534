import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferVault

/// Asks for the signature of every input of a PSBT that is a key's. A bare name reaches all versions of the key.
package struct PSBTRequest: SigningRequest {
    package typealias Output = SignedPSBT

    let psbt: PSBT
    let reference: String
    let options: BitcoinSigningOptions

    package init(_ psbt: PSBT, with reference: String, options: BitcoinSigningOptions) {
        (self.psbt, self.reference, self.options) = (psbt, reference, options)
    }

    package func plan(in snapshot: Snapshot, context: RequestContext) throws -> SigningPlan<SignedPSBT> {
        let (vault, principal) = (context.vault, context.principal)
        let keys = try RequestOperation(.bitcoinSign).refusing(principal) {
            try BitcoinKeys(reference, of: vault, in: snapshot)
        }
        var review: BitcoinReview?
        let plan = try RequestOperation.refusing(
            RequestOperation(.bitcoinSign, key: keys.records[0].key, intent: review.map { .bitcoin($0.intent) }),
            principal
        ) {
            let made = try BitcoinReview(psbt, network: options.network, keys: keys)
            review = made
            if !principal.isOperator { try keys.requireChangeInClientReach(of: made.intent, in: vault.records) }
            return try BitcoinSigningPlan(made, options: options)
        }
        let parts = try plan.requests.map { (record: try keys.record(version: $0.version), requests: $0.requests) }
        let job = SigningJob(.bitcoinSign, intent: .bitcoin(plan.intent), parts: parts) { signatures in
            let signed = try plan.assemble(signatures)
            return (signed, signed.transactionID)
        }
        let payload: @Sendable () -> RequestPayload = { [name = keys.records[0].key.name, intent = plan.intent] in
            RequestPayload(intent, of: psbt, key: name)
        }
        return SigningPlan(jobs: [job], payload: payload) {
            [accounts = review.map(keys.unrecorded(matchedIn:)) ?? []] in
            try vault.records.recordChange(of: plan.intent, signedBy: job.operation.keys)
            // The account records only save later sessions, so no signature is lost for want of them.
            try? vault.accounts.recordAccounts(accounts)
        }
    }
}

/// Asks for the signature of a message, by the key of one of its own addresses.
package struct BitcoinMessageRequest: SigningRequest {
    package typealias Output = BitcoinMessageSignature

    let message: BitcoinMessage
    let branch: BitcoinBranch
    let index: Int
    let network: BitcoinNetwork

    package init(_ message: BitcoinMessage, on branch: BitcoinBranch, at index: Int, network: BitcoinNetwork) {
        (self.message, self.branch, self.index, self.network) = (message, branch, index, network)
    }

    package func plan(in snapshot: Snapshot, context: RequestContext) throws -> SigningPlan<BitcoinMessageSignature> {
        let branch = try RequestOperation(.bitcoinSignMessage).refusing(context.principal) {
            try context.vault.resolve(self.branch, network: network, in: snapshot)
        }
        guard let type = branch.type else {
            throw CofferError(
                .badInput, "a message cannot be signed for a descriptor's address", hint: "use a key's own address")
        }
        let index = try branch.check(index: index)
        let (record, address) = (branch.record, try branch.address(at: index))
        let plan = try BitcoinMessagePlan(
            message.bytes, type: type, key: branch.publicKey(at: index), isCompressed: record.key.isCompressed,
            path: branch.path(at: index), usesBIP137: message.usesBIP137)
        let intent = Intent.bitcoinMessage(address, network: network, length: message.bytes.count)
        let job = SigningJob(.bitcoinSignMessage, intent: intent, parts: [(record, [plan.request])]) { signatures in
            (BitcoinMessageSignature(plan.assemble(signatures[0][0]), by: address), plan.request.digest.description)
        }
        let payload: @Sendable () -> RequestPayload = { [digest = plan.request.digest] in
            RequestPayload(message, digest: digest, by: address)
        }
        return SigningPlan(jobs: [job], payload: payload) {
            try? context.vault.accounts.recordAccounts(branch.unrecorded)
        }
    }
}
