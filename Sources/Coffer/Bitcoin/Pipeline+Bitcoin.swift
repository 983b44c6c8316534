extension BitcoinIntent: Intent {
    package var deed: Deed { .bitcoin(self) }
}

/// What signing a message would prove.
package struct BitcoinMessageIntent: Intent {
    package let address: BitcoinAddress
    package let network: BitcoinNetwork
    package let length: Int

    package var json: JSON {
        [
            "kind": "bitcoin.message", "chain": "bitcoin", "network": .string(network.rawValue),
            "from": .string(address.description), "length": .integer(length),
        ]
    }
}

extension Pipeline {
    func sign(_ psbt: PSBT, with reference: String, options: BitcoinSigningOptions) throws -> SignedPSBT {
        var (accounts, signers): ([AccountRecord], [Key]) = ([], [])
        let signed = try sign { snapshot in
            let (job, unrecorded) = try examine(psbt, with: reference, options: options, in: snapshot)
            (accounts, signers) = (unrecorded, job.parts.map(\.record.key))
            return [job]
        }[0]
        // This follows the commit, so that a refused request moves nothing. If it fails, no signature is released.
        try wallet.recordChange(of: signed.intent, signedBy: signers)
        // The account records only save later sessions, so a signature that is journalled is not lost for want of them.
        try? wallet.recordAccounts(accounts)
        return signed
    }

    /// Makes every check of a PSBT, and journals a refusal. The accounts are to be recorded only if it gets signed.
    func examine(_ psbt: PSBT, with reference: String, options: BitcoinSigningOptions, in snapshot: Snapshot)
        throws -> (job: SigningJob<SignedPSBT>, unrecorded: [AccountRecord])
    {
        let keys = try journallingRefusal(of: .bitcoinSign, key: nil) {
            try BitcoinKeys(reference, of: wallet, in: snapshot)
        }
        var review: BitcoinReview?
        let plan = try journallingRefusal(of: .bitcoinSign, key: keys.records[0].key, intent: review?.intent) {
            let made = try BitcoinReview(psbt, network: options.network, keys: keys)
            review = made
            if caller.client != nil { try keys.requireChangeInClientReach(of: made.intent) }
            return try BitcoinSigningPlan(made, options: options)
        }
        let parts = try plan.requests.map {
            try SigningJob<SignedPSBT>.Part(keys.record(version: $0.version), $0.requests)
        }
        let job = SigningJob(.bitcoinSign, intent: plan.intent, parts: parts) { signatures in
            let signed = try plan.assemble(signatures)
            return (signed, signed.transactionID)
        }
        return (job, review.map(keys.unrecorded(matchedIn:)) ?? [])
    }

    func sign(_ message: BitcoinMessage, on branch: BitcoinBranch, at index: Int, network: BitcoinNetwork) throws
        -> BitcoinMessageSignature
    {
        var accounts: [AccountRecord] = []
        let signature = try sign { snapshot in
            let branch = try journallingRefusal(of: .bitcoinSignMessage, key: nil) {
                try wallet.resolve(branch, network: network, in: snapshot)
            }
            guard let type = branch.type else {
                throw CofferError(
                    .badInput, "a message cannot be signed for a descriptor's address", hint: "use a key's own address")
            }
            let index = try branch.check(index: index)
            let (record, path, address) = (branch.record, branch.path(at: index), try branch.address(at: index))
            let key = try branch.publicKey(at: index)
            accounts = branch.unrecorded
            let plan = try BitcoinMessagePlan(
                message.bytes, type: type, key: key, isCompressed: record.key.isCompressed, path: path)
            let intent = BitcoinMessageIntent(address: address, network: network, length: message.bytes.count)
            return [
                SigningJob(.bitcoinSignMessage, intent: intent, parts: [.init(record, [plan.request])]) { signatures in
                    (
                        BitcoinMessageSignature(plan.assemble(signatures[0][0]), by: address),
                        plan.request.digest.description
                    )
                }
            ]
        }[0]
        try? wallet.recordAccounts(accounts)
        return signature
    }
}
