import CofferSystem

// Each call takes one session for each key that it needs. A signature is verified, and its journal entry durable,
// before it is returned.
extension Wallet {
    /// Signs a transaction, by default with the key that its `from` names.
    public func sign(
        _ transaction: EthereumTransaction, with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), as caller: Caller = .operator
    ) throws -> EthereumSignedTransaction {
        try Pipeline(self, as: caller).sign(transaction, with: account, guards: guards)
    }

    /// Signs all of the transactions, on all cores, or none. An error names the index of the one at fault.
    public func sign(
        _ transactions: [EthereumTransaction], with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), as caller: Caller = .operator, progress: ProgressHandler? = nil
    ) throws -> [EthereumSignedTransaction] {
        try Pipeline(self, as: caller).sign(transactions, with: account, guards: guards, progress: progress)
    }

    /// Signs a personal message, under EIP-191.
    public func sign(_ message: EthereumMessage, with account: EthereumAccount, as caller: Caller = .operator) throws
        -> EthereumSignature
    {
        try Pipeline(self, as: caller).sign(message, with: account)
    }

    /// Signs typed data, under EIP-712.
    public func sign(
        _ data: EthereumTypedData, with account: EthereumAccount, guards: EthereumGuards = EthereumGuards(),
        as caller: Caller = .operator
    ) throws -> EthereumSignature {
        try Pipeline(self, as: caller).sign(data, with: account, guards: guards)
    }

    /// Signs an authorization, under EIP-7702.
    public func sign(
        _ authorization: EthereumAuthorization, with account: EthereumAccount,
        guards: EthereumGuards = EthereumGuards(), as caller: Caller = .operator
    ) throws -> EthereumSignedAuthorization {
        try Pipeline(self, as: caller).sign(authorization, with: account, guards: guards)
    }

    /// Signs the hash of bytes that Coffer cannot read.
    package func sign(_ data: EthereumOpaqueData, with account: EthereumAccount, as caller: Caller = .operator) throws
        -> EthereumSignature
    {
        try Pipeline(self, as: caller).sign(data, with: account)
    }
}

extension Wallet {
    /// Signs a transaction on a thread of its own, since an enclave may wait for a person.
    public func sign(
        _ transaction: EthereumTransaction, with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), as caller: Caller = .operator
    ) async throws -> EthereumSignedTransaction {
        try await offloaded { try self.sign(transaction, with: account, guards: guards, as: caller) }
    }

    /// Signs all of the transactions or none, on threads of their own.
    public func sign(
        _ transactions: [EthereumTransaction], with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), as caller: Caller = .operator, progress: ProgressHandler? = nil
    ) async throws -> [EthereumSignedTransaction] {
        try await offloaded {
            try self.sign(transactions, with: account, guards: guards, as: caller, progress: progress)
        }
    }

    /// Signs a personal message on a thread of its own.
    public func sign(_ message: EthereumMessage, with account: EthereumAccount, as caller: Caller = .operator)
        async throws -> EthereumSignature
    {
        try await offloaded { try self.sign(message, with: account, as: caller) }
    }

    /// Signs typed data on a thread of its own.
    public func sign(
        _ data: EthereumTypedData, with account: EthereumAccount, guards: EthereumGuards = EthereumGuards(),
        as caller: Caller = .operator
    ) async throws -> EthereumSignature {
        try await offloaded { try self.sign(data, with: account, guards: guards, as: caller) }
    }

    /// Signs an authorization on a thread of its own.
    public func sign(
        _ authorization: EthereumAuthorization, with account: EthereumAccount,
        guards: EthereumGuards = EthereumGuards(), as caller: Caller = .operator
    ) async throws -> EthereumSignedAuthorization {
        try await offloaded { try self.sign(authorization, with: account, guards: guards, as: caller) }
    }
}
