import CofferCrypto
import CofferEncoding
import CofferSystem

/// A key that is proven to be ours.
struct OwnKey: Sendable {
    let version: Int
    /// Nil for a single key.
    let path: DerivationPath?
    let publicKey: PublicKey
    /// The key as a script encodes it, in 32, 33 or 65 bytes.
    let encoding: [UInt8]
    /// The only Taproot leaves in which it is asked to sign; empty if none are named.
    var leafHashes: Set<Digest32> = []
}

/// Looks up our keys by the data that a script pushes, which is either a key's encoding or its HASH160.
struct KeyIndex: Sendable {
    private var keys: [[UInt8]: OwnKey] = [:]

    init(_ list: [OwnKey]) {
        for key in list {
            keys[key.encoding] = key
            keys[hash160(key.encoding)] = key
        }
    }

    subscript(push: [UInt8]) -> OwnKey? { keys[push] }
}

/// Decides which of a PSBT's keys are ours. A matching fingerprint proves nothing, so each key is derived and compared.
struct KeyFinder: Sendable {
    /// Our single (non-hd) keys, in each of their three encodings.
    let singles: KeyIndex
    /// The single keys by the script of each of their addresses.
    let singleScripts: [Script: OwnKey]
    private let roots: [Fingerprint: Int]
    /// The extended keys from which each requested key is at most one unhardened step away. Each is derived only once.
    private let anchors: [KeyOrigin: ExtendedPublicKey]
    private let wantsChainCodes: Bool
    private let children: BoundedCache<KeyOrigin, PublicKey> = BoundedCache()
    private let taprootOutputs: BoundedCache<[UInt8], TaprootOutput> = BoundedCache()

    /// The limit on the BIP-32 steps that derive one PSBT's anchors. It allows ten for each input of the largest PSBT,
    /// while a real wallet needs a few in all.
    private static let stepLimit: Int = 250_000

    /// Prepares to derive the keys at `origins`. It calls `source` once for each version of the key that they name.
    init(_ source: some BitcoinKeySource, origins: some Sequence<KeyOrigin>, wantsChainCodes: Bool = false) throws {
        var (roots, singles, scripts): ([Fingerprint: Int], [OwnKey], [Script: OwnKey]) = ([:], [], [:])
        for version in source.versions {
            guard case .single(let isCompressed) = version.kind else {
                roots[version.publicKey.fingerprint] = version.number
                continue
            }
            let point = version.publicKey
            let forms = [33, 32, 65].map {
                OwnKey(version: version.number, path: nil, publicKey: point, encoding: point.encoded(count: $0))
            }
            singles += forms
            for type in BitcoinAddressType.allCases {
                scripts[try type.script(for: point, isCompressed: isCompressed)] = forms[0]
            }
        }
        let wanted = Set(
            origins.lazy.filter { roots[$0.fingerprint] != nil }.map { wantsChainCodes ? $0 : Self.anchor(of: $0) })
        (self.singles, singleScripts, self.roots) = (KeyIndex(singles), scripts, roots)
        self.wantsChainCodes = wantsChainCodes
        anchors = try Self.derive(wanted, roots: roots, from: source)
    }

    /// Derives our key at `origin`, which must have been passed to `init`. Returns nil if the origin is under another
    /// root.
    func key(at origin: KeyOrigin, length: Int) throws -> OwnKey? {
        let anchor = wantsChainCodes ? origin : Self.anchor(of: origin)
        guard let (version, parent) = extendedKey(at: anchor) else { return nil }
        let key =
            try origin.path.steps.dropFirst(anchor.path.steps.count).first.map { index in
                try children.value(for: origin) { try parent.childKey(index) }
            } ?? parent.publicKey
        return OwnKey(version: version, path: origin.path, publicKey: key, encoding: key.encoded(count: length))
    }

    /// Returns our extended key at `origin`. Outside this type, use it only on a finder that was made with
    /// `wantsChainCodes`.
    func extendedKey(at origin: KeyOrigin) -> (version: Int, key: ExtendedPublicKey)? {
        guard let version = roots[origin.fingerprint], let key = anchors[origin] else { return nil }
        return (version, key)
    }

    /// The output whose internal key is one of ours.
    func taprootOutput(of key: OwnKey, merkleRoot: Digest32?) throws -> TaprootOutput {
        try taprootOutputs.value(for: key.publicKey.compressed + (merkleRoot?.bytes ?? [])) {
            try TaprootOutput(internalKey: key.publicKey, merkleRoot: merkleRoot)
        }
    }

    private static func anchor(of origin: KeyOrigin) -> KeyOrigin {
        guard let last = origin.path.steps.last, last < DerivationPath.hardened else { return origin }
        return KeyOrigin(fingerprint: origin.fingerprint, path: origin.path.parent)
    }

    private static func derive(_ wanted: Set<KeyOrigin>, roots: [Fingerprint: Int], from source: some BitcoinKeySource)
        throws -> [KeyOrigin: ExtendedPublicKey]
    {
        let depths = wanted.map(\.path.steps.count)
        guard depths.allSatisfy({ $0 < DerivationPath.depthLimit }), depths.reduce(0, +) <= stepLimit else {
            throw CofferError(
                .badInput, "the derivation paths under our key are too long, or too many",
                hint: "use the usual paths of a wallet, or split the transaction")
        }
        var anchors: [KeyOrigin: ExtendedPublicKey] = [:]
        for (fingerprint, origins) in Dictionary(grouping: wanted, by: \.fingerprint) {
            guard let version = roots[fingerprint] else { continue }
            let hardened = Set(origins.map(\.path.hardenedPrefix)).sorted {
                $0.steps.lexicographicallyPrecedes($1.steps)
            }
            let known = Dictionary(
                uniqueKeysWithValues: zip(hardened, try source.extendedKeys(at: hardened, version: version)))
            let keys = try Parallel.map(origins) { origin in
                let prefix = origin.path.hardenedPrefix
                return try known[prefix]?.descendant(origin.path.steps.dropFirst(prefix.steps.count))
            }
            for (origin, key) in zip(origins, keys) { anchors[origin] = key }
        }
        return anchors
    }
}
