import CofferEnclave
import CofferStorage

/// Where a new wallet keeps its enclave key and its items.
public struct WalletOptions: Sendable {
    /// The enclave that makes this machine's key.
    public var enclave: EnclaveSpec {
        get { namedEnclave ?? .software }
        set { namedEnclave = newValue }
    }
    /// The keychain, and with it the journal.
    public var keychain: KeychainSpec {
        get { namedKeychain ?? .sqlite }
        set { namedKeychain = newValue }
    }
    /// What a guess at the software enclave's passphrase costs. Rotations keep it.
    public var kdfCost: KDFCost

    /// The enclave that the caller named, or nil if it named none. A restore falls back on a default only if the
    /// backed-up wallet used that same kind.
    private(set) var namedEnclave: EnclaveSpec?
    private(set) var namedKeychain: KeychainSpec?

    /// The defaults, the software enclave and SQLite, need no device and no server.
    public init(enclave: EnclaveSpec? = nil, keychain: KeychainSpec? = nil, kdfCost: KDFCost = .standard) {
        namedEnclave = enclave
        namedKeychain = keychain
        self.kdfCost = kdfCost
    }
}
