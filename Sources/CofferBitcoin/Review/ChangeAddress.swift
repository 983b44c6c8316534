import CofferCrypto

/// Where in the wallet a change output lies, so that the journal and the address records can say where its coins went.
package struct ChangeAddress: Hashable, Sendable {
    package enum Owner: Hashable, Sendable {
        case singleKey
        case account(BitcoinAccount, version: Int)
        case descriptor(label: String)
    }

    package let owner: Owner
    /// False if the change goes to an address on the receive branch, which is allowed.
    package var isOnChangeBranch: Bool = false
    package var index: Int = 0
    /// The path of our key in the address, or nil if that is a single key.
    var path: DerivationPath?
}

extension ChangeAddress {
    /// Locates the single-signature address of `key`. If the key has a path, it must lie in an account.
    init(of key: OwnKey) {
        guard let path = key.path, let account = BitcoinAccount(holding: path) else {
            self.init(owner: .singleKey)
            return
        }
        self.init(
            owner: .account(account, version: key.version), isOnChangeBranch: path.steps[3] == 1,
            index: Int(path.steps[4]), path: path)
    }

    /// Locates `script`, which the registered descriptor must produce at `index` of one of its branches.
    init(of script: Script, at index: Int, in registered: RegisteredDescriptor, versions: [BitcoinKeyVersion]) throws {
        let descriptor = registered.descriptor
        let isOnChangeBranch = try !descriptor.scripts(branch: 0, index: UInt32(index)).contains(script)
        let ours = descriptor.origins(at: UInt32(index), change: isOnChangeBranch).first { origin in
            versions.contains { $0.kind == .hd && $0.publicKey.fingerprint == origin.fingerprint }
        }
        self.init(
            owner: .descriptor(label: registered.label), isOnChangeBranch: isOnChangeBranch, index: index,
            path: ours?.path)
    }
}
