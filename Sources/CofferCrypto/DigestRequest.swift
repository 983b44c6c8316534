/// One signature that a chain module asks a signing session for. It is the only type that the two share, so sessions
/// know nothing of chains.
package struct DigestRequest: Sendable {
    package enum Scheme: Hashable, Sendable {
        /// ECDSA with RFC 6979's nonce and a recovery id, for Ethereum and BIP-137.
        case recoverableECDSA
        /// ECDSA that retries with Bitcoin Core's counter until r is low, which saves a byte in the transaction.
        case lowRECDSA
        /// BIP-340 with zero auxiliary randomness, by the key with BIP-341's `tweak` added if there is one.
        case schnorr(tweak: Tweak?)
    }

    /// BIP-341's tweak, with the parity of the internal key. Being told the parity saves the signer a point
    /// multiplication.
    package struct Tweak: Hashable, Sendable {
        package let value: Digest32
        /// Whether the private key is negated before the tweak is added, as BIP-341 asks when y is odd. A wrong value
        /// only makes the signature fail its verification.
        package let negatesKey: Bool

        package init(_ value: Digest32, of internalKey: PublicKey) {
            self.value = value
            negatesKey = internalKey.hasOddY
        }
    }

    package let digest: Digest32
    package let scheme: Scheme
    /// The path from the key's root to the key that signs. It is empty for a single key.
    package let path: DerivationPath
    /// The public key that the signature must verify under: the key at `path`, after any tweak. It is derived without
    /// the private key, so the check is independent of the signer.
    package let publicKey: PublicKey

    package init(digest: Digest32, scheme: Scheme, path: DerivationPath, publicKey: PublicKey) {
        self.digest = digest
        self.scheme = scheme
        self.path = path
        self.publicKey = publicKey
    }

    package func isAnswered(by signature: Signature) -> Bool {
        switch scheme {
        // Recovering the key also checks the recovery id. Plain verification ignores that id, but it decides who the
        // sender is.
        case .recoverableECDSA: signature.hasLowS && signature.signer(of: digest) == publicKey
        case .lowRECDSA: signature.isValidECDSA(of: digest, by: publicKey)
        case .schnorr: signature.isValidSchnorr(of: digest, by: publicKey)
        }
    }
}
