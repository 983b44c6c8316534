/// One signature that a chain module asks of a session. It is all that the two know of each other.
package struct DigestRequest: Sendable {
    package enum Scheme: Hashable, Sendable {
        /// ECDSA with RFC 6979's nonce and a recovery id, for Ethereum and BIP-137.
        case recoverableECDSA
        /// ECDSA ground for a low r with Bitcoin Core's counter.
        case lowRECDSA
        /// BIP-340 with zero auxiliary randomness, by the key with BIP-341's `tweak` added if there is one.
        case schnorr(tweak: Tweak?)
    }

    /// BIP-341's tweak, with the one fact about the internal key that would cost the signer a multiplication to find.
    package struct Tweak: Hashable, Sendable {
        package let value: Digest32
        /// Whether the key is negated first, as one with an odd y is. A wrong answer fails the verification.
        package let negatesKey: Bool

        package init(_ value: Digest32, of internalKey: PublicKey) {
            self.value = value
            negatesKey = internalKey.hasOddY
        }
    }

    package let digest: Digest32
    package let scheme: Scheme
    /// The way from the key's root to the key that signs; empty for a single key.
    package let path: DerivationPath
    /// The key that the signature must verify under, known with no secret: the one at `path`, after any tweak.
    package let publicKey: PublicKey

    package init(digest: Digest32, scheme: Scheme, path: DerivationPath, publicKey: PublicKey) {
        self.digest = digest
        self.scheme = scheme
        self.path = path
        self.publicKey = publicKey
    }

    package func isAnswered(by signature: Signature) -> Bool {
        switch scheme {
        // Recovery also checks the id, which decides the sender and which plain verification ignores.
        case .recoverableECDSA: signature.hasLowS && signature.signer(of: digest) == publicKey
        case .lowRECDSA: signature.isValidECDSA(of: digest, by: publicKey)
        case .schnorr: signature.isValidSchnorr(of: digest, by: publicKey)
        }
    }
}
