import CofferSystem

/// The short scope in which one key is unwrapped.
///
/// A session is only lent, so code that would return, store or capture it does not compile. It signs, and has no way
/// to read the key. The key is unwrapped for the first request that passes every check, and wiped when the scope ends.
public struct SigningSession: ~Copyable {
    /// The key that the session signs with.
    public let key: Key
    /// The key as the caller named it. A bare name lets `from` and a PSBT's inputs reach its older versions.
    let reference: String
    let context: RequestContext
}

extension Wallet {
    /// Lends `body` a session for the key that `reference` names, and wipes the key however `body` ends.
    ///
    /// Each signature is verified, and its journal entry durable, before `body` gets it. Do nothing slow in `body`: the
    /// key is in the clear from its first signature on.
    public func withSigningSession<Value>(
        for reference: String, as principal: Principal = .operator, _ body: (borrowing SigningSession) throws -> Value
    ) throws -> Value {
        try engine.withSession(for: reference, as: principal) { key, context in
            try body(SigningSession(key: key, reference: reference, context: context))
        }
    }

    /// Runs a whole session off the caller's thread, since an enclave may wait for a person. Nothing suspends inside it.
    public func withSigningSession<Value: Sendable>(
        for reference: String, as principal: Principal = .operator,
        _ body: @escaping @Sendable (borrowing SigningSession) throws -> Value
    ) async throws -> Value {
        try await offloaded { try self.withSigningSession(for: reference, as: principal, body) }
    }
}

// With an hd key, `path` picks the child that signs: by default the one that `from` names, or else the first address.
extension SigningSession {
    /// Signs a transaction. Its `from`, if it has one, must be an address of the session's key.
    public func sign(
        _ transaction: EthereumTransaction, at path: DerivationPath? = nil, guards: EthereumGuards = EthereumGuards()
    ) throws -> EthereumSignedTransaction {
        try context.perform(EthereumRequest(transaction, with: account(at: path), guards: guards))
    }

    /// Signs all of the transactions, on all cores, or none.
    public func sign(
        _ transactions: [EthereumTransaction], at path: DerivationPath? = nil,
        guards: EthereumGuards = EthereumGuards()
    ) throws -> [EthereumSignedTransaction] {
        try context.perform(EthereumBatchRequest(transactions, with: account(at: path), guards: guards))
    }

    /// Signs a personal message, under EIP-191.
    public func sign(_ message: EthereumMessage, at path: DerivationPath? = nil) throws -> EthereumSignature {
        try context.perform(EthereumRequest(message, with: account(at: path)))
    }

    /// Signs typed data, under EIP-712.
    public func sign(
        _ data: EthereumTypedData, at path: DerivationPath? = nil, guards: EthereumGuards = EthereumGuards()
    ) throws -> EthereumSignature {
        try context.perform(EthereumRequest(data, with: account(at: path), guards: guards))
    }

    /// Signs an authorization, under EIP-7702.
    public func sign(
        _ authorization: EthereumAuthorization, at path: DerivationPath? = nil,
        guards: EthereumGuards = EthereumGuards()
    ) throws -> EthereumSignedAuthorization {
        try context.perform(EthereumRequest(authorization, with: account(at: path), guards: guards))
    }

    private func account(at path: DerivationPath?) -> EthereumAccount {
        var account = EthereumAccount.key(reference, path: path)
        account.defaultReference = key.reference
        return account
    }
}

extension SigningSession {
    /// Signs every input of a PSBT that is the session's key's, with the checks of `Wallet.sign`.
    public func sign(_ psbt: PSBT, options: BitcoinSigningOptions = BitcoinSigningOptions()) throws -> SignedPSBT {
        try context.perform(PSBTRequest(psbt, with: reference, options: options))
    }

    /// Signs a message for one of the addresses of the session's key.
    public func sign(
        _ message: BitcoinMessage, type: BitcoinAddressType? = nil, account: UInt32 = 0, change: Bool = false,
        at index: Int = 0, network: BitcoinNetwork = .mainnet
    ) throws -> BitcoinMessageSignature {
        let branch = BitcoinBranch.key(key.reference, type: type, account: account, change: change)
        return try context.perform(BitcoinMessageRequest(message, on: branch, at: index, network: network))
    }
}
