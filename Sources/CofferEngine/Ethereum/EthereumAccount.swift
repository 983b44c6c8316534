import CofferCrypto
import CofferEthereum
import CofferVault

/// Which of the wallet's accounts is to sign. A string literal names a key, as `.key(_:)` does.
public struct EthereumAccount: Hashable, Sendable, ExpressibleByStringLiteral {
    let reference: String?
    let path: DerivationPath?
    let address: EthereumAddress?
    /// In a signing session, the version of the key that signs if `from` does not choose one. It is the version that
    /// the session was opened with, even if the key has been rotated since.
    package var defaultReference: String?

    /// The account that a transaction's `from` names.
    public static let sender: EthereumAccount = EthereumAccount(reference: nil, path: nil, address: nil)

    /// A key, as `NAME` or `NAME@VERSION`, and for an hd key the path of a child: by default, the first address.
    ///
    /// If a transaction has a `from`, that chooses among the key's versions and recorded addresses, as far as
    /// `reference` and `path` have not already chosen.
    public static func key(_ reference: String, path: DerivationPath? = nil) -> EthereumAccount {
        EthereumAccount(reference: reference, path: path, address: nil)
    }

    /// Whichever key has this address among those that the wallet has shown.
    public static func address(_ address: EthereumAddress) -> EthereumAccount {
        EthereumAccount(reference: nil, path: nil, address: address)
    }

    /// Names a key.
    public init(stringLiteral reference: String) {
        self = .key(reference)
    }

    private init(reference: String?, path: DerivationPath?, address: EthereumAddress?) {
        self.reference = reference
        self.path = path
        self.address = address
    }
}

extension DerivationPath {
    /// `m/44'/60'/0'/0/index`, where Ethereum's wallets keep their addresses.
    public static func ethereum(index: Int) throws -> DerivationPath {
        firstEthereumAddress.parent.appending(try step(index: index))
    }
}
