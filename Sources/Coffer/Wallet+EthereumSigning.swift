import CofferSystem

// Each call takes one session for each key that it needs. A signature is verified, and its journal entry durable,
// before it is returned. Under an `idempotencyKey`, a repeated call gives the first result and is not charged again.
extension Wallet {
    /// Signs a transaction, by default with the key that its `from` names.
    public func sign(
        _ transaction: EthereumTransaction, with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), idempotencyKey: String? = nil, as principal: Principal = .operator
    ) throws -> EthereumSignedTransaction {
        try perform(EthereumRequest(transaction, with: account, guards: guards), once: idempotencyKey, as: principal)
    }

    /// Signs all of the transactions, on all cores, or none. An error names the index of the one at fault.
    public func sign(
        _ transactions: [EthereumTransaction], with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), as principal: Principal = .operator, progress: ProgressHandler? = nil
    ) throws -> [EthereumSignedTransaction] {
        let context = RequestContext(engine, for: principal)
        context.progress = progress
        return try context.perform(EthereumBatchRequest(transactions, with: account, guards: guards))
    }

    /// Signs a personal message, under EIP-191.
    public func sign(
        _ message: EthereumMessage, with account: EthereumAccount, idempotencyKey: String? = nil,
        as principal: Principal = .operator
    )
        throws
        -> EthereumSignature
    {
        try perform(EthereumRequest(message, with: account), once: idempotencyKey, as: principal)
    }

    /// Signs typed data, under EIP-712.
    public func sign(
        _ data: EthereumTypedData, with account: EthereumAccount, guards: EthereumGuards = EthereumGuards(),
        idempotencyKey: String? = nil, as principal: Principal = .operator
    ) throws -> EthereumSignature {
        try perform(EthereumRequest(data, with: account, guards: guards), once: idempotencyKey, as: principal)
    }

    /// Signs an authorization, under EIP-7702.
    public func sign(
        _ authorization: EthereumAuthorization, with account: EthereumAccount,
        guards: EthereumGuards = EthereumGuards(), idempotencyKey: String? = nil, as principal: Principal = .operator
    ) throws -> EthereumSignedAuthorization {
        try perform(EthereumRequest(authorization, with: account, guards: guards), once: idempotencyKey, as: principal)
    }
}

extension Wallet {
    /// Signs a transaction off the caller's thread, since an enclave may wait for a person.
    public func sign(
        _ transaction: EthereumTransaction, with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), idempotencyKey: String? = nil, as principal: Principal = .operator
    ) async throws -> EthereumSignedTransaction {
        try await offloaded {
            try self.sign(transaction, with: account, guards: guards, idempotencyKey: idempotencyKey, as: principal)
        }
    }

    /// Signs all of the transactions or none, off the caller's thread.
    public func sign(
        _ transactions: [EthereumTransaction], with account: EthereumAccount = .sender,
        guards: EthereumGuards = EthereumGuards(), as principal: Principal = .operator, progress: ProgressHandler? = nil
    ) async throws -> [EthereumSignedTransaction] {
        try await offloaded {
            try self.sign(transactions, with: account, guards: guards, as: principal, progress: progress)
        }
    }

    /// Signs a personal message off the caller's thread.
    public func sign(
        _ message: EthereumMessage, with account: EthereumAccount, idempotencyKey: String? = nil,
        as principal: Principal = .operator
    )
        async throws -> EthereumSignature
    {
        try await offloaded { try self.sign(message, with: account, idempotencyKey: idempotencyKey, as: principal) }
    }

    /// Signs typed data off the caller's thread.
    public func sign(
        _ data: EthereumTypedData, with account: EthereumAccount, guards: EthereumGuards = EthereumGuards(),
        idempotencyKey: String? = nil, as principal: Principal = .operator
    ) async throws -> EthereumSignature {
        try await offloaded {
            try self.sign(data, with: account, guards: guards, idempotencyKey: idempotencyKey, as: principal)
        }
    }

    /// Signs an authorization off the caller's thread.
    public func sign(
        _ authorization: EthereumAuthorization, with account: EthereumAccount,
        guards: EthereumGuards = EthereumGuards(), idempotencyKey: String? = nil, as principal: Principal = .operator
    ) async throws -> EthereumSignedAuthorization {
        try await offloaded {
            try self.sign(authorization, with: account, guards: guards, idempotencyKey: idempotencyKey, as: principal)
        }
    }
}
