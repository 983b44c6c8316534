// Trying the policy out. These judge as signing would, limits included, but sign, charge and journal nothing.
extension Wallet {
    /// The name of the rule under which a client would have an Ethereum request signed now; otherwise `refused`.
    ///
    /// `EthereumInspection` gives the intent of any request.
    public func rule(allowing intent: EthereumIntent, with account: EthereumAccount, forClient client: String) throws
        -> String
    {
        try rehearse(as: .client(client)) { _, snapshot in
            var signers = EthereumSigners(for: account, in: self, snapshot: snapshot)
            let signer = try signers.signer(from: intent.from)
            var intent = intent
            intent.from = signer.address
            return Petition(action: .sign, intent: intent, keys: [signer.record.key], place: nil)
        }
    }

    /// The name of the rule under which a client would have a PSBT signed now; otherwise `refused`.
    public func rule(
        allowing psbt: PSBT, with reference: String, network: BitcoinNetwork? = nil, forClient client: String
    ) throws -> String {
        try rehearse(as: .client(client)) { pipeline, snapshot in
            let options = BitcoinSigningOptions.leftToPolicy(network: network)
            return try Petition(pipeline.examine(psbt, with: reference, options: options, in: snapshot).job)
        }
    }

    private func rehearse(as caller: Caller, _ petition: (Pipeline, Snapshot) throws -> Petition) throws -> String {
        let pipeline = Pipeline(self, as: caller, mode: .rehearsal)
        return try pipeline.withSnapshot { snapshot in
            // It is the operator who asks, so a key that the client cannot see is found, and the refusal says so.
            let claims = try pipeline.authorize([petition(pipeline, snapshot.whole)], in: snapshot)
            do {
                return try settlements(of: claims, generation: snapshot.manifest.generation)[0].grant.rule.name
            } catch let refusal as Tally.Refusal {
                throw refusal.error
            }
        }
    }
}
