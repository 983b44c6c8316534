import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferKeyFiles
import CofferSecrets

/// An address that a key being imported must have.
///
/// Every BIP-39 passphrase gives a valid wallet, so only a known address can show that one is wrong.
@nonexhaustive
public enum ExpectedAddress: Hashable, Sendable, CustomStringConvertible {
    /// For an hd key, one of the first 100 addresses on the paths of MetaMask, Ledger Live or the older Ledger app.
    case ethereum(EthereumAddress)
    /// For an hd key, one of the first 100 receive or change addresses of the first five accounts of its type.
    case bitcoin(BitcoinAddress)

    private static let indices: Range<UInt32> = 0..<100
    private static let bitcoinAccounts: Range<UInt32> = 0..<5

    /// Reads an address of either chain, on any network.
    public init(parsing text: String) throws {
        let text = text.trimmed
        let isEthereum = text.lowercased().hasPrefix("0x") || Hex.decode(text)?.count == 20
        self = isEthereum ? .ethereum(try EthereumAddress(parsing: text)) : .bitcoin(try BitcoinAddress(parsing: text))
    }

    /// The address as its chain writes it.
    public var description: String {
        switch self {
        case .ethereum(let address): address.description
        case .bitcoin(let address): address.description
        }
    }

    /// Where the key has this address, which for a single key is the root. If it does not, that is `badInput`.
    @discardableResult
    func path(in key: ImportedKey) throws -> DerivationPath {
        guard case .hd = key.secret else {
            if try isOf(key.secret.key.publicKey(), isCompressed: key.isCompressed) { return .root }
            throw CofferError(
                .badInput, "the key does not have the address \(self)",
                hint: "check that the key and the address belong together")
        }
        for (branch, indices) in try branches() {
            let parent = try key.secret.extendedPublicKey(at: branch)
            if let index = try indices.first(where: { try isOf(parent.childKey($0)) }) {
                return branch.appending(index)
            }
        }
        throw CofferError(
            .badInput, "\(self) is not among the first addresses of the key's standard accounts",
            hint: "check the BIP-39 passphrase, if there is one: a wrong or missing one gives another, empty wallet")
    }

    func isOf(_ key: PublicKey, isCompressed: Bool = true) throws -> Bool {
        switch self {
        case .ethereum(let address): EthereumAddress(key) == address
        case .bitcoin(let address): try address.pays(key, isCompressed: isCompressed)
        }
    }

    /// Where to look, likeliest first.
    private func branches() throws -> [(DerivationPath, Range<UInt32>)] {
        guard case .bitcoin(let address) = self else {
            let first = DerivationPath.firstEthereumAddress.hardenedPrefix
            let others = Self.indices.dropFirst().map { first.parent.appending($0 | DerivationPath.hardened) }
            return [(first.appending(0), Self.indices), (first, Self.indices)] + others.map { ($0.appending(0), 0..<1) }
        }
        guard let type = address.singleKeyType else {
            throw CofferError(
                .badInput, "\(self) is the address of a script, such as a multisig, and not of one key",
                hint: "give an address that the key has by itself")
        }
        let network: BitcoinNetwork = address.isValid(on: .mainnet) ? .mainnet : .testnet
        return try Self.bitcoinAccounts.flatMap { number in
            let account = try BitcoinAccount(type: type, coinType: network.coinType, number: number).path
            return [(account.appending(0), Self.indices), (account.appending(1), Self.indices)]
        }
    }
}

extension ImportedKey {
    /// Throws unless the key has one of the addresses that its file gives for it. One is enough, since a listing may go on
    /// to addresses that lie further out than a search does.
    func checkStatedAddresses() throws {
        let stated = statedAddresses.map { address in
            // An Ethereum address is compared whatever its letter case.
            (
                address,
                try? ExpectedAddress(parsing: address.text.hasPrefix("0") ? address.text.lowercased() : address.text)
            )
        }.filter { _, parsed in
            // The address of a script, such as a multisig that the key is in, says nothing of the key.
            guard case .bitcoin(let address) = parsed else { return true }
            return address.singleKeyType != nil
        }
        let addresses = stated.compactMap(\.1)
        guard let first = stated.first?.0,
            try !addresses.contains(where: { address in
                try children.contains { try address.isOf($0.publicKey, isCompressed: $0.isCompressed) }
            }), !addresses.contains(where: { (try? $0.path(in: self)) != nil })
        else { return }
        let isRoot = if case .hd = secret { true } else { false }
        throw CofferError(
            .badInput, "line \(first.line) gives the address \(first.text), and the key does not have it",
            hint: (isRoot ? "check the BIP-39 passphrase, if there is one" : "check that the two belong together")
                + "; if the address is something else's, remove it")
    }
}
