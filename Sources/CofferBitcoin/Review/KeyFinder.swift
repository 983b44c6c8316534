import CofferCrypto
import CofferEncoding
import CofferSystem

/// A key that is proven to be ours.
struct OwnKey: Sendable {
    let version: Int
    /// Nil for a single key.
    let path: DerivationPath?
    let publicKey: PublicKey
    /// The form in which a script has it: 32, 33 or 65 bytes.
    let encoding: [UInt8]
    /// The only Taproot leaves in which it is asked to sign; empty if none are named.
    var leafHashes: Set<Digest32> = []
}

/// Our keys by what a script would push for them: each one's encoding, and the hash of that.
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

/// Tells our keys from other people's. A fingerprint only says where to look: the key is derived, and compared.
struct KeyFinder: Sendable {
    /// The single keys, in every form.
    let singles: KeyIndex
    /// The single keys by the script of each of their addresses.
    let singleScripts: [Script: OwnKey]
    private let roots: [Fingerprint: Int]
    /// The extended keys from which each wanted key is at most one public step away. Each is derived once.
    private let anchors: [KeyOrigin: ExtendedPublicKey]
    private let wantsChainCodes: Bool
    private let children: Memo<KeyOrigin, PublicKey> = Memo()
    private let taprootOutputs: Memo<[UInt8], TaprootOutput> = Memo()

    /// The most BIP-32 steps to the anchors of one PSBT: ten for each input, where a wallet needs a few in all.
    private static let stepLimit: Int = 250_000

    /// Prepares to derive the keys at `origins`, with one question to `source` for each version that they name.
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

    /// Our key at one of the origins that were announced, or nil if the origin is under another root.
    func key(at origin: KeyOrigin, length: Int) throws -> OwnKey? {
        let anchor = wantsChainCodes ? origin : Self.anchor(of: origin)
        guard let (version, parent) = extendedKey(at: anchor) else { return nil }
        let key =
            try origin.path.steps.dropFirst(anchor.path.steps.count).first.map { index in
                try children.value(for: origin) { try parent.childKey(index) }
            } ?? parent.publicKey
        return OwnKey(version: version, path: origin.path, publicKey: key, encoding: key.encoded(count: length))
    }

    /// The same with its chain code, if those were wanted.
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
