extension Wallet {
    /// The policy in force.
    public func policy() throws -> Policy { try vault.records.snapshot().manifest.policy.policy }

    /// The policy that was in force when a journal entry was made.
    public func policy(atEntry sequence: Int) throws -> Policy { try engine.policy(atEntry: sequence) }

    /// Puts a policy in force, in every process from its next request.
    ///
    /// What was spent is not reset. It stays with the rule's name, and a rule that takes over some of another's requests or
    /// keys also counts all that the other had spent.
    public func setPolicy(_ policy: Policy) throws { try engine.perform(SetPolicyRequest(policy), as: .operator) }

    /// Every policy that was set, oldest first.
    public func policyHistory() throws -> [PolicyVersion] { try engine.policyHistory() }

    /// What is used of each rolling limit now, on all machines together: first those of the rules, then the shared ones.
    ///
    /// `values` picks the window of each limit that has one for each key, client, recipient or subject.
    public func limitUsage(for values: [Policy.Partition: String] = [:]) throws -> [LimitUsage] {
        try engine.perform(UsageRequest(values: values), as: .operator)
    }

    /// Every client, by name.
    public func clients() throws -> [Client] { try vault.records.snapshot().manifest.clients }

    /// Adds a client, and returns its token. The wallet keeps only a hash, so it cannot be shown again.
    ///
    /// With `expiresIn`, its token and certificate stop working after that long.
    public func addClient(named name: String, certificate: ClientCertificate? = nil, expiresIn: Duration? = nil) throws
        -> String
    {
        try engine.perform(
            AddClientRequest(name: name, certificate: certificate?.fingerprint, lifetime: expiresIn), as: .operator)
    }

    /// Gives a client a new token, and returns it. The one that it had goes on working for `grace`; any older stops.
    ///
    /// Without `expiresIn`, the new token lasts as long as the old one was meant to.
    public func rotateToken(ofClient name: String, grace: Duration = .zero, expiresIn: Duration? = nil) throws -> String
    {
        try engine.perform(RotateTokenRequest(client: name, grace: grace, lifetime: expiresIn), as: .operator)
    }

    /// Removes a client, with its tokens and its certificate. The rules that name it stay.
    public func revokeClient(named name: String) throws {
        try engine.perform(RevokeClientRequest(name: name), as: .operator)
    }

    /// The name of the client whose token this is, or nil. An error means that the wallet could not tell.
    public func authenticate(token: String) throws -> String? { try authenticate(.token(token)) }

    /// The name of the client whose certificate this is, or nil. TLS must have proved that the caller has its key.
    public func authenticate(certificateDER der: [UInt8]) throws -> String? { try authenticate(.certificate(der)) }

    private func authenticate(_ credentials: Credentials) throws -> String? {
        // No commit follows, so the journal is asked now whether the manifest was rolled back.
        try engine.check(.keychain)
        return try engine.authenticate(credentials, requestID: nil)?.client
    }
}
