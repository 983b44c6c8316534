import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferPolicy

/// One version of a key, as far as it is public.
public struct Key: Hashable, Sendable {
    /// What a key's secret is.
    @nonexhaustive
    public enum Kind: String, Sendable, CaseIterable {
        /// One secp256k1 key.
        case single
        /// A BIP-32 root.
        case hd
    }

    /// Whether a key signs.
    @nonexhaustive
    public enum State: String, Sendable, CaseIterable {
        /// It signs.
        case active
        /// It signs nothing until it is enabled again, and only now can it be deleted.
        case disabled
    }

    /// 1 to 64 of `A-Z a-z 0-9 . _ -`.
    public let name: String
    /// Counted from 1. A rotation adds the next.
    public let version: Int
    /// Single or hd.
    public let kind: Kind
    /// Active or disabled, when the key was looked up.
    public package(set) var state: State
    /// The public key; for an hd key, the root's.
    public let publicKey: PublicKey
    /// BIP-32's fingerprint of `publicKey`.
    public let fingerprint: Fingerprint
    /// For an hd key, the address of `m/44'/60'/0'/0/0`.
    public let ethereumAddress: EthereumAddress
    /// Whether the key may leave the wallet as a keystore. It is fixed when the key is made.
    public let isExportable: Bool
    /// False for a key from an uncompressed WIF, whose Bitcoin address differs.
    package let isCompressed: Bool

    package init(
        name: String, version: Int, kind: Kind, publicKey: PublicKey, fingerprint: Fingerprint,
        ethereumAddress: EthereumAddress, isExportable: Bool, isCompressed: Bool
    ) {
        (self.name, self.version, self.kind, state) = (name, version, kind, .active)
        (self.publicKey, self.fingerprint, self.ethereumAddress) = (publicKey, fingerprint, ethereumAddress)
        (self.isExportable, self.isCompressed) = (isExportable, isCompressed)
    }

    /// `NAME@VERSION`, which means this version wherever a key is named.
    public var reference: String { "\(name)@\(version)" }

    package var json: JSON {
        [
            "name": .string(name), "version": .integer(version), "kind": .string(kind.rawValue),
            "state": .string(state.rawValue),
            "publicKey": .string(publicKey.description), "fingerprint": .string(fingerprint.description),
            "ethereumAddress": .string(ethereumAddress.description), "exportable": .bool(isExportable),
        ]
    }
}

/// A key as users name it: `NAME` for its newest version, or `NAME@VERSION`.
package struct KeyReference: Hashable, Sendable {
    package let name: String
    package let version: Int?

    package init(parsing text: String) throws {
        let parts = text.utf8.split(separator: UInt8(ascii: "@"), maxSplits: 1, omittingEmptySubsequences: false)
        name = try checkedName(String(Substring(parts[0])), of: "key")
        version = parts.count == 2 && parts[1].allSatisfy(\.isASCIIDigit) ? Int(Substring(parts[1])) : nil
        guard parts.count == 1 || version != nil else {
            throw CofferError(.badInput, "\(text.quoted) has no version after its @", hint: "write it as NAME@1")
        }
    }
}
