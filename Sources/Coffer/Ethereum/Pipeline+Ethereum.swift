import CofferSystem

extension EthereumIntent: Intent {
    package var deed: Deed { .ethereum(self) }
}

extension Pipeline {
    /// Signs one Ethereum request of any kind.
    @specialized(where Request == EthereumTransaction)
    package func sign<Request: EthereumSignable>(
        _ request: Request, with account: EthereumAccount, guards: EthereumGuards = EthereumGuards()
    ) throws -> Request.Signed {
        try sign([request], with: account, guards: guards, place: { _ in nil })[0]
    }

    /// Signs all of the requests or none. An error names the `place` of the request that caused it.
    @specialized(where Request == EthereumTransaction)
    package func sign<Request: EthereumSignable>(
        _ requests: [Request], with account: EthereumAccount, guards: EthereumGuards,
        progress: ProgressHandler? = nil, place: (_ index: Int) -> String? = { "transaction \($0)" }
    ) throws -> [Request.Signed] {
        let digests = try Parallel.map(requests, size: 256) { $0.digest }
        var unrecorded: [EthereumSigner] = []
        let results = try sign(progress: progress) { snapshot -> [SigningJob<Request.Signed>] in
            var signers = EthereumSigners(for: account, in: wallet, snapshot: snapshot)
            defer { unrecorded = signers.unrecorded }
            return try requests.indices.map { index in
                let place = place(index)
                var job = try locating(place) {
                    try self.job(index, of: requests, digest: digests[index], signers: &signers, guards: guards)
                }
                job.place = place
                return job
            }
        }
        // A signature shows its address, so it is released only once that address, and its account, are on record.
        // A client's is not: it could move the next unused index anywhere.
        for signer in unrecorded where caller.client == nil {
            try wallet.recordEthereumAddresses(of: signer.record, from: signer.path, count: 1) { _ in }
        }
        return results
    }

    /// Makes the checks that come before the policy: that the caller sees the sender's key, and the guards.
    func vet(_ transaction: EthereumTransaction, guards: EthereumGuards) throws {
        try withSnapshot { snapshot in
            var signers = EthereumSigners(for: .sender, in: wallet, snapshot: snapshot)
            _ = try job(0, of: [transaction], digest: transaction.digest, signers: &signers, guards: guards)
        }
    }

    /// The job shares the array of requests rather than copying its own, which counts in a long batch.
    private func job<Request: EthereumSignable>(
        _ index: Int, of requests: [Request], digest: Digest32, signers: inout EthereumSigners, guards: EthereumGuards
    ) throws -> SigningJob<Request.Signed> {
        let request = requests[index]
        let action = JournalAction(Request.journalAction)
        let signer = try journallingRefusal(of: action, key: nil, intent: request.intent(from: nil)) {
            try signers.signer(from: request.from)
        }
        let intent = request.intent(from: signer.address)
        // A client's burn is judged by the policy, which allows it only to an address that a rule lists.
        var guards = guards
        if caller.client != nil { guards.allowsBurn = true }
        try journallingRefusal(of: action, key: signer.record.key, intent: intent) { try guards.check(intent) }
        let asked = DigestRequest(
            digest: digest, scheme: .recoverableECDSA, path: signer.path, publicKey: signer.publicKey)
        return SigningJob(action, intent: intent, parts: [.init(signer.record, [asked])]) {
            [address = signer.address] in
            let signed = requests[index].signed(with: try EthereumSignature($0[0][0]), by: address)
            return (signed, (Request.hash(of: signed) ?? digest).bytes.prefixedHex)
        }
    }
}
