extension Wallet {
    /// Every user, by name.
    public func users() throws -> [User] { try vault.records.snapshot().manifest.users }

    /// Adds a user, and returns their token, which cannot be shown again. A key that another user has is `exists`.
    public func addUser(named name: String, role: User.Role, sshKeys: [SSHPublicKey] = []) throws -> String {
        try engine.perform(AddUserRequest(name: name, role: role, sshKeys: sshKeys), as: .operator)
    }

    /// Removes a user. It is `refused` if a rule's approval or the quorum could not be met without them.
    public func removeUser(named name: String) throws {
        try engine.perform(RemoveUserRequest(name: name), as: .operator)
    }

    /// Hands in a user's approval of a request: what `ssh-keygen -Y sign -n coffer-approve` prints for its `statement`.
    ///
    /// Once the request is `approved`, whoever made it makes it again, and it is carried out once. A signature that is not
    /// that of one of its approvers is `refused`.
    @discardableResult
    public func approveRequest(_ id: String, signature: String) throws -> RequestRecord {
        try vote(.approve, on: id, signature: signature)
    }

    /// Ends a request by one approver's signature over its statement, in the namespace `coffer-reject`.
    @discardableResult
    public func rejectRequest(_ id: String, signature: String) throws -> RequestRecord {
        try vote(.reject, on: id, signature: signature)
    }

    private func vote(_ vote: Vote, on id: String, signature: String) throws -> RequestRecord {
        try engine.perform(
            VoteRequest(id, vote, signature: UserSignature(JSONField(.string(signature)))), as: .operator)
    }

    /// How many admins must approve whatever grants; 0 if the operator needs nobody.
    public func quorum() throws -> Int { try vault.records.snapshot().manifest.quorum }

    /// Sets the quorum: 2 or more, or 0 for none. Under one, each call of the operator's that grants or signs is `refused`
    /// with the reason `needsApproval`, and works when it is made again once that request is approved.
    public func setQuorum(_ quorum: Int) throws { try engine.perform(SetQuorumRequest(quorum), as: .operator) }

    /// Stops every client from getting a signature, a key or an address, on all machines.
    public func freeze(reason: String? = nil) throws {
        _ = try engine.perform(FreezeRequest(reason: reason), as: .operator)
    }

    /// Ends the freeze.
    public func unfreeze() throws { try engine.perform(UnfreezeRequest(), as: .operator) }
}
