import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferKeyFiles
import CofferPolicy
import CofferRecords
import CofferSecrets

/// A key in the clear on its way into the wallet, with all that will be recorded about it.
struct KeyDraft: Sendable {
    /// How many drafts to store at once. A larger batch would need fewer commits, but more secret memory.
    static let batchSize: Int = 1024

    let name: String
    let secret: KeySecret
    let publicKey: PublicKey
    /// For an hd key, the xpub of `m/44'/60'/0'`.
    let ethereumAccount: ExtendedPublicKey?
    /// The key of its Ethereum address.
    let ethereumKey: PublicKey
    let isExportable: Bool
    private let isCompressed: Bool

    init(name: String, secret: KeySecret, isExportable: Bool, isCompressed: Bool = true) throws {
        self.name = try checkedName(name, of: "key")
        self.secret = secret
        self.isExportable = isExportable
        self.isCompressed = isCompressed
        publicKey = try secret.key.publicKey()
        // A key in hex or WIF is also a valid name. Refuse that mistake, because names are stored in the clear for
        // ever.
        if name.utf8.count > 50, let twin = try? ImportedKey(file: SecretBytes(copying: name.utf8), password: nil),
            try twin.secret.equals(secret)
        {
            throw CofferError(
                .badInput, "the key's name is the key itself",
                hint: "name it in the argument, and give the key only in a file; clear your shell's history")
        }
        ethereumAccount =
            if case .hd = secret { try secret.extendedPublicKey(at: .firstEthereumAddress.hardenedPrefix) } else { nil }
        ethereumKey = try ethereumAccount?.child(0).childKey(0) ?? publicKey
    }

    func key(version: Int) -> Key {
        Key(
            name: name, version: version, kind: ethereumAccount == nil ? .single : .hd,
            publicKey: publicKey,
            fingerprint: publicKey.fingerprint, ethereumAddress: EthereumAddress(ethereumKey),
            isExportable: isExportable,
            isCompressed: isCompressed)
    }
}

extension DerivationPath {
    /// `m/44'/60'/0'/0/0`.
    package static let firstEthereumAddress: DerivationPath = DerivationPath(steps: [
        44 | hardened, 60 | hardened, hardened, 0, 0,
    ])
}
