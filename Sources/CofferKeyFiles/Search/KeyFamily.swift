import CofferCrypto
import CofferSecrets

/// A key with those that a listing of it may show too: for a root, its children and its seed.
struct KeyFamily {
    private let head: ImportedKey
    /// The first keys on the usual receive branches, which listings print without their paths.
    private let firstChildren: [PrivateKey]

    /// The first step of each path on which Coffer gives out addresses, or wallets set up a multisig.
    private static let purposes: [UInt32] = [44, 45, 48, 49, 84, 86, 87].map { $0 | DerivationPath.hardened }

    init(_ head: ImportedKey) throws {
        self.head = head
        guard case .hd(let root) = head.secret else {
            firstChildren = []
            return
        }
        let branches = ["m/44h/60h/0h/0", "m/44h/0h/0h/0", "m/49h/0h/0h/0", "m/84h/0h/0h/0", "m/86h/0h/0h/0"]
        firstChildren = try branches.flatMap { path in
            let branch = try root.descendant(at: DerivationPath(parsing: path))
            let publicKey = try branch.key.publicKey()
            return try (0..<20).map { try branch.child($0, publicKey: publicKey).key }
        }
    }

    /// `path` is where the listing says that the key is, if it says so.
    func includes(_ other: ImportedKey, at path: DerivationPath?) throws -> Bool {
        guard case .hd(let root) = head.secret, case .single(let key) = other.secret else {
            // The two WIF forms of one key have different Bitcoin addresses. Hex is neither.
            return try head.secret.equals(other.secret) && (head.isCompressed == other.isCompressed || other.isHex)
        }
        if let path, try root.descendant(at: path).key.scalar.equals(key.scalar) { return true }
        // Core's `dumpwallet` lists the root's seed as if it were a key.
        return try firstChildren.contains { $0.scalar.equals(key.scalar) }
            || head.secret.equals(.hd(ExtendedPrivateKey(seed: key.scalar)))
    }

    static func isOdd(_ path: DerivationPath) -> Bool { path.steps.first.map { !purposes.contains($0) } ?? false }
}
