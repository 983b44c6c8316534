import CofferCrypto
import CofferEncoding

/// An output descriptor (BIP-380 to 387) with public keys only. With `<0;1>` it has a receive and a change branch.
public struct BitcoinDescriptor: Hashable, Sendable, CustomStringConvertible {
    let body: String
    let expression: ScriptExpression
    let keys: [DescriptorKey]

    package static let limit: SizeLimit = SizeLimit("a descriptor", mebibytes: 1)

    /// Reads one descriptor, or a receive and a change descriptor that differ only in their branch.
    ///
    /// Labels and titles are passed over. `/**` and `/{0,1}/*` are read as `/<0;1>/*`, and a key of SLIP-132 as its
    /// xpub. A checksum is optional, and must be right. A private key is `badInput`, and is not repeated in the error.
    public init(parsing text: String) throws {
        try Self.limit.check(text.utf8.count)
        try self.init(body: DescriptorText.body(of: text))
    }

    init(body: String) throws {
        self.body = body
        (expression, keys) = try DescriptorParser.parse(body)
        guard Set(keys.filter { $0.extended != nil }.map(\.isForTestNetwork)).count <= 1 else {
            throw CofferError.descriptor("mixes xpubs with tpubs", hint: "export every key for the same network")
        }
    }

    /// Both branches of an account, whose extended key is `key`.
    package init(_ account: BitcoinAccount, key: ExtendedPublicKey, root: Fingerprint) throws {
        let origin = KeyOrigin(fingerprint: root, path: account.path)
        let xpub = key.encoded(forTestNetwork: account.coinType == BitcoinNetwork.testnet.coinType)
        try self.init(body: account.type.descriptor(of: "\(origin)\(xpub)/<0;1>/*"))
    }

    /// The one address of a single key. An uncompressed key keeps that form for P2PKH, the only type that allows it.
    package init(_ type: BitcoinAddressType, key: PublicKey, isCompressed: Bool) throws {
        let length = type == .p2tr ? 32 : type == .p2pkh && !isCompressed ? 65 : 33
        try self.init(body: type.descriptor(of: key.encoded(count: length).hex))
    }

    /// The descriptor with its checksum.
    public var description: String { Self.checksummed(body) }

    /// A descriptor with its checksum for each branch, receiving first: the form that every wallet reads.
    package var branches: [String] { DescriptorText.branches(of: body).map(Self.checksummed) }

    /// Whether it has an address for each index, rather than only one.
    package var isRanged: Bool { keys.contains(where: \.isRanged) }

    /// Whether it is one address made of xpubs with no steps after them. BIP-380 means one address by that, while Specter
    /// and Sparrow mean a whole wallet.
    package var isAmbiguous: Bool { !isRanged && keys.contains(where: \.isBareXpub) }

    /// Whether its keys are tpubs.
    package var isForTestNetwork: Bool { keys.contains(where: \.isForTestNetwork) }

    /// The origin of each key in the script at `index`.
    package func origins(at index: UInt32, change: Bool) -> [KeyOrigin] {
        keys.map { KeyOrigin(fingerprint: $0.origin.fingerprint, path: $0.path(branch: change ? 1 : 0, index: index)) }
    }

    /// The first key in the script at `index`.
    package func firstKey(at index: UInt32, change: Bool) throws -> PublicKey {
        guard let key = keys.first else { throw CofferError.descriptor("has no key", hint: "use one that has") }
        return try key.key(branch: change ? 1 : 0, index: index)
    }

    package var branchCount: Int { keys.map(\.branches.count).max() ?? 1 }

    /// The address at `index` of the receive or the change branch.
    package func address(at index: UInt32 = 0, change: Bool = false, network: BitcoinNetwork = .mainnet) throws
        -> BitcoinAddress
    {
        guard !change || branchCount == 2 else {
            throw CofferError.descriptor("has no change branch", hint: "use one whose keys end in /<0;1>/*")
        }
        guard index == 0 || isRanged else {
            throw CofferError.descriptor("has only one address", hint: "ask for no index but 0")
        }
        guard network.isTest || !isForTestNetwork else {
            throw CofferError.descriptor("has keys for tests (tpub), not for mainnet", hint: "name its network")
        }
        let scripts = try scripts(branch: change ? 1 : 0, index: index)
        guard scripts.count == 1, let address = scripts[0].address(on: network) else {
            throw CofferError.descriptor("has no address", hint: "put its script in wsh(), or use tr()")
        }
        return address
    }

    func scripts(branch: Int, index: UInt32) throws -> [Script] {
        try expression.scripts(with: keys.map { (try $0.key(branch: branch, index: index), $0.length) })
    }

    /// The index in this descriptor that a PSBT's derivations point to, if any. It is only a claim until the script at
    /// that index is compared.
    func index(suggestedBy derivations: [Derivation]) -> UInt32? {
        guard isRanged else { return 0 }
        for derivation in derivations {
            for key in keys { if let index = key.index(of: derivation.origin) { return index } }
        }
        return nil
    }

    /// Whether either branch has `script` at `index`.
    func produces(_ script: Script, at index: UInt32) throws -> Bool {
        try (0..<branchCount).contains { try scripts(branch: $0, index: index).contains(script) }
    }

    /// Whether two descriptors are written the same.
    public static func == (left: BitcoinDescriptor, right: BitcoinDescriptor) -> Bool { left.body == right.body }

    /// Hashes the descriptor's text.
    public func hash(into hasher: inout Hasher) { hasher.combine(body) }

    private static func checksummed(_ body: String) -> String { "\(body)#\(DescriptorChecksum.of(body) ?? "")" }
}

extension BitcoinDescriptor {
    /// Returns the version of `source`'s key that the descriptor contains. Throws if there is none, or if an origin has
    /// our fingerprint but another key.
    package func version(heldIn source: some BitcoinKeySource) throws -> BitcoinKeyVersion {
        let finder = try KeyFinder(source, origins: keys.map(\.origin), wantsChainCodes: true)
        var held: Int?
        for key in keys {
            if let own = finder.extendedKey(at: key.origin) {
                guard own.key.publicKey.encoded(count: key.length) == key.publicKey.encoded(count: key.length),
                    key.extended?.chainCode ?? own.key.chainCode == own.key.chainCode
                else {
                    throw CofferError.descriptor(
                        "has another key than ours after the origin \(key.origin)",
                        hint: "take the key with its origin from \(.accountKey)")
                }
                held = held ?? own.version
            } else if key.extended == nil {
                held = held ?? finder.singles[key.publicKey.encoded(count: key.length)]?.version
            }
        }
        guard let version = source.versions.first(where: { $0.number == held }) else {
            throw CofferError.descriptor(
                "does not hold this key", hint: "put in the key with its [origin], \(.asAccountKey)")
        }
        return version
    }
}
