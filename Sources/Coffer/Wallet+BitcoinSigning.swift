import CofferSystem

extension Wallet {
    /// What a PSBT would do if a key signed it. Nothing is signed.
    ///
    /// A PSBT that contradicts itself, as forged change does, is `badInput`.
    public func inspect(_ psbt: PSBT, for reference: String, network: BitcoinNetwork? = nil) throws -> BitcoinIntent {
        try engine.review(psbt, for: reference, network: network).intent
    }

    /// Signs every input of a PSBT that is the key's. A bare name reaches all versions of the key.
    ///
    /// Nothing is signed unless the amounts are proven and the fee is within its caps. A PSBT with nothing of the key's
    /// is `badInput`, and one that it has signed already comes back as it is.
    public func sign(
        _ psbt: PSBT, with reference: String, options: BitcoinSigningOptions = BitcoinSigningOptions(),
        idempotencyKey: String? = nil, as principal: Principal = .operator
    ) throws -> SignedPSBT {
        try perform(PSBTRequest(psbt, with: reference, options: options), once: idempotencyKey, as: principal)
    }

    /// Signs a message for one of a key's addresses: by BIP-322 for `p2wpkh` and `p2tr`, and otherwise by BIP-137.
    public func sign(
        _ message: BitcoinMessage, on branch: BitcoinBranch, at index: Int = 0, network: BitcoinNetwork = .mainnet,
        as principal: Principal = .operator
    ) throws -> BitcoinMessageSignature {
        try engine.perform(BitcoinMessageRequest(message, on: branch, at: index, network: network), as: principal)
    }

    /// Signs a PSBT off the caller's thread, since an enclave may wait for a person.
    public func sign(
        _ psbt: PSBT, with reference: String, options: BitcoinSigningOptions = BitcoinSigningOptions(),
        idempotencyKey: String? = nil, as principal: Principal = .operator
    ) async throws -> SignedPSBT {
        try await offloaded {
            try self.sign(psbt, with: reference, options: options, idempotencyKey: idempotencyKey, as: principal)
        }
    }

    /// Signs a message off the caller's thread.
    public func sign(
        _ message: BitcoinMessage, on branch: BitcoinBranch, at index: Int = 0, network: BitcoinNetwork = .mainnet,
        as principal: Principal = .operator
    ) async throws -> BitcoinMessageSignature {
        try await offloaded { try self.sign(message, on: branch, at: index, network: network, as: principal) }
    }
}
