import CofferSystem

extension Wallet {
    /// What a PSBT would do if a key signed it. Nothing is signed.
    ///
    /// A PSBT that contradicts itself, as forged change does, is `badInput`.
    public func inspect(_ psbt: PSBT, for reference: String, network: BitcoinNetwork? = nil) throws -> BitcoinIntent
    {
        try review(psbt, for: reference, network: network).intent
    }

    /// Signs every input of a PSBT that is the key's. A bare name reaches all versions of the key.
    ///
    /// Nothing is signed unless the amounts are proven and the fee is within its caps. A PSBT with nothing of the key's
    /// is `badInput`, and one that it has signed already comes back as it is.
    public func sign(
        _ psbt: PSBT, with reference: String, options: BitcoinSigningOptions = BitcoinSigningOptions(),
        as caller: Caller = .operator
    ) throws -> SignedPSBT {
        try Pipeline(self, as: caller).sign(psbt, with: reference, options: options)
    }

    /// Signs a message for one of a key's addresses: by BIP-322 for `p2wpkh` and `p2tr`, and otherwise by BIP-137.
    public func sign(
        _ message: BitcoinMessage, on branch: BitcoinBranch, at index: Int = 0, network: BitcoinNetwork = .mainnet,
        as caller: Caller = .operator
    ) throws -> BitcoinMessageSignature {
        try Pipeline(self, as: caller).sign(message, on: branch, at: index, network: network)
    }

    /// Signs a PSBT on a thread of its own, since an enclave may wait for a person.
    public func sign(
        _ psbt: PSBT, with reference: String, options: BitcoinSigningOptions = BitcoinSigningOptions(),
        as caller: Caller = .operator
    ) async throws -> SignedPSBT {
        try await offloaded { try self.sign(psbt, with: reference, options: options, as: caller) }
    }

    /// Signs a message on a thread of its own.
    public func sign(
        _ message: BitcoinMessage, on branch: BitcoinBranch, at index: Int = 0, network: BitcoinNetwork = .mainnet,
        as caller: Caller = .operator
    ) async throws -> BitcoinMessageSignature {
        try await offloaded { try self.sign(message, on: branch, at: index, network: network, as: caller) }
    }

    package func review(_ psbt: PSBT, for reference: String, network: BitcoinNetwork?) throws -> BitcoinReview {
        let (review, accounts) = try withSnapshot { snapshot in
            let keys = try BitcoinKeys(reference, of: self, in: snapshot)
            let review = try BitcoinReview(psbt, network: network, keys: keys)
            return (review, keys.unrecorded(matchedIn: review))
        }
        try recordAccounts(accounts)
        return review
    }
}

extension SigningSession {
    /// Signs every input of a PSBT that is the session's key's, with the checks of `Wallet.sign`.
    public func sign(_ psbt: PSBT, options: BitcoinSigningOptions = BitcoinSigningOptions()) throws -> SignedPSBT {
        try pipeline.sign(psbt, with: reference, options: options)
    }

    /// Signs a message for one of the addresses of the session's key.
    public func sign(
        _ message: BitcoinMessage, type: BitcoinAddressType? = nil, account: UInt32 = 0, change: Bool = false,
        at index: Int = 0, network: BitcoinNetwork = .mainnet
    ) throws -> BitcoinMessageSignature {
        let branch = BitcoinBranch.key(key.reference, type: type, account: account, change: change)
        return try pipeline.sign(message, on: branch, at: index, network: network)
    }
}
