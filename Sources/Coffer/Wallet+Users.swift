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

    /// Stops every client from getting a signature, a key or an address, on all machines.
    public func freeze(reason: String? = nil) throws {
        _ = try engine.perform(FreezeRequest(reason: reason), as: .operator)
    }

    /// Ends the freeze.
    public func unfreeze() throws { try engine.perform(UnfreezeRequest(), as: .operator) }
}
