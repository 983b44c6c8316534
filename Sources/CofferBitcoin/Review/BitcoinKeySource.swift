import CofferCrypto

/// The public part of one version of a wallet's key.
package struct BitcoinKeyVersion: Sendable {
    package enum Kind: Hashable, Sendable {
        case hd
        /// A key from an uncompressed WIF keeps the P2PKH address of that form.
        case single(isCompressed: Bool)
    }

    package let number: Int
    package let kind: Kind
    /// The key itself, or the root of an hd key.
    package let publicKey: PublicKey

    package init(number: Int, kind: Kind, publicKey: PublicKey) {
        self.number = number
        self.kind = kind
        self.publicKey = publicKey
    }
}

/// A descriptor that the operator has registered, so that outputs to it can count as change.
package struct RegisteredDescriptor: Sendable {
    package let label: String
    package let descriptor: BitcoinDescriptor

    package init(label: String, descriptor: BitcoinDescriptor) {
        self.label = label
        self.descriptor = descriptor
    }
}

/// What a wallet knows of one key, in all its versions. None of it is secret.
package protocol BitcoinKeySource {
    /// The versions whose coins may be spent.
    var versions: [BitcoinKeyVersion] { get }

    /// The extended keys of an hd version at paths that are empty or end in a hardened step, in the paths' order.
    ///
    /// All paths of a PSBT are requested in one call, because deriving a key that is not stored needs a signing
    /// session.
    func extendedKeys(at paths: [DerivationPath], version: Int) throws -> [ExtendedPublicKey]

    /// The extended keys of an hd version that are known without a signing session.
    func recordedAccounts(version: Int) throws -> [(DerivationPath, ExtendedPublicKey)]

    /// The descriptors that are registered for the key.
    func descriptors() throws -> [RegisteredDescriptor]

    /// The highest index, on either branch, at which an address of the account is on record.
    func highestIndex(in account: BitcoinAccount, version: Int) throws -> UInt32?

    /// The highest index, on either branch, at which an address of the registered descriptor is on record.
    func highestIndex(inDescriptor label: String) throws -> UInt32?
}

extension BitcoinKeySource {
    /// The highest index on record in the accounts of every type that have `account`'s coin type and number.
    package func highestIndex(inFamilyOf account: BitcoinAccount, version: Int) throws -> UInt32? {
        try account.family.compactMap { try highestIndex(in: $0, version: version) }.max()
    }
}
