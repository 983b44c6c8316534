// With an hd key, `path` picks the child that signs: by default the one that `from` names, or else the first address.
extension SigningSession {
    /// Signs a transaction. Its `from`, if it has one, must be an address of the session's key.
    public func sign(
        _ transaction: EthereumTransaction, at path: DerivationPath? = nil, guards: EthereumGuards = EthereumGuards()
    ) throws -> EthereumSignedTransaction {
        try pipeline.sign(transaction, with: account(at: path), guards: guards)
    }

    /// Signs all of the transactions, on all cores, or none.
    public func sign(
        _ transactions: [EthereumTransaction], at path: DerivationPath? = nil,
        guards: EthereumGuards = EthereumGuards()
    ) throws -> [EthereumSignedTransaction] {
        try pipeline.sign(transactions, with: account(at: path), guards: guards)
    }

    /// Signs a personal message, under EIP-191.
    public func sign(_ message: EthereumMessage, at path: DerivationPath? = nil) throws -> EthereumSignature {
        try pipeline.sign(message, with: account(at: path))
    }

    /// Signs typed data, under EIP-712.
    public func sign(
        _ data: EthereumTypedData, at path: DerivationPath? = nil, guards: EthereumGuards = EthereumGuards()
    ) throws -> EthereumSignature {
        try pipeline.sign(data, with: account(at: path), guards: guards)
    }

    /// Signs an authorization, under EIP-7702.
    public func sign(
        _ authorization: EthereumAuthorization, at path: DerivationPath? = nil,
        guards: EthereumGuards = EthereumGuards()
    ) throws -> EthereumSignedAuthorization {
        try pipeline.sign(authorization, with: account(at: path), guards: guards)
    }

    private func account(at path: DerivationPath?) -> EthereumAccount {
        var account = EthereumAccount.key(reference, path: path)
        account.defaultReference = key.reference
        return account
    }
}
