import CofferCrypto
import CofferEthereum
import CofferVault

/// Which of the wallet's accounts is to sign. A string literal names a key, as `.key(_:)` does.
public struct EthereumAccount: Hashable, Sendable, ExpressibleByStringLiteral {
    let reference: String?
    let path: DerivationPath?
    let address: EthereumAddress?
    /// In a session, the version that signs where `from` picks none: the session's own, even if a newer has come.
    package var defaultReference: String?

    /// The account that a transaction's `from` names.
    public static let sender: EthereumAccount = EthereumAccount(reference: nil, path: nil, address: nil)

    /// A key, as `NAME` or `NAME@VERSION`, and for an hd key the path of a child: by default, the first address.
    ///
    /// Where a transaction has a `from`, that picks among the versions and recorded addresses that this leaves open.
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
