import CofferCrypto
import CofferEncoding

/// A key expression (BIP-380), with at most one step of the form `<receive;change>` (BIP-389).
struct DescriptorKey: Sendable {
    /// The key as written: `publicKey` alone, or an extended key to derive from.
    let publicKey: PublicKey
    let extended: ExtendedPublicKey?
    /// The length of the form in which it was written: 32, 33 or 65.
    let length: Int
    let isForTestNetwork: Bool
    /// Where `publicKey` comes from. A key that names no origin is its own root.
    let origin: KeyOrigin
    /// For each branch, the steps from the extended key to just before any `*`.
    let branches: [[UInt32]]
    let isRanged: Bool
    /// For each branch, the key after those steps. It is empty if a step is hardened, since deriving that needs the
    /// private key.
    private let parents: [ExtendedPublicKey]

    init(parsing text: Substring) throws {
        var text = text
        var origin: KeyOrigin?
        if text.first == "[", let end = text.firstIndex(of: "]") {
            origin = try Self.origin(text[..<end].dropFirst())
            text = text[end...].dropFirst()
        }
        var parts = text.split(separator: "/", omittingEmptySubsequences: false)[...]
        let key = String(parts.removeFirst())
        if !key.hasPrefix("0x"), let bytes = Hex.decode(key), [32, 33, 65].contains(bytes.count) {
            guard parts.isEmpty else { throw CofferError.descriptor("derives from a key that is not an xpub") }
            publicKey = try bytes.count == 32 ? PublicKey(xOnly: bytes) : PublicKey(bytes: bytes)
            (extended, length, isForTestNetwork) = (nil, bytes.count, false)
            (branches, isRanged, parents) = ([[]], false, [])
        } else {
            let (root, _, isTest) = try SLIP132.decode(key)
            (publicKey, extended, length, isForTestNetwork) = (root.publicKey, root, 33, isTest)
            let wildcard = ["*", "*h", "*'"].contains(parts.last) ? parts.removeLast() : nil
            isRanged = wildcard != nil
            branches = try Self.branches(parts)
            let needsSecret = wildcard ?? "*" != "*" || branches.joined().contains { $0 >= DerivationPath.hardened }
            parents = needsSecret ? [] : try branches.map { try root.descendant($0[...]) }
        }
        self.origin = origin ?? KeyOrigin(fingerprint: publicKey.fingerprint, path: .root)
    }

    /// Whether it is an xpub with no steps after it.
    var isBareXpub: Bool { extended != nil && !isRanged && branches == [[]] }

    /// Whether it ends in `/<0;1>/*`, which is all that most wallets can express.
    var hasStandardBranches: Bool { isRanged && branches == [[0], [1]] && !parents.isEmpty }

    func key(branch: Int, index: UInt32) throws -> PublicKey {
        guard extended != nil else { return publicKey }
        guard !parents.isEmpty else {
            throw CofferError.descriptor(
                "has a hardened step after an xpub", hint: "give the xpub from below the last hardened step")
        }
        let parent = parents[min(branch, parents.count - 1)]
        return isRanged ? try parent.childKey(index) : parent.publicKey
    }

    /// The derivation path from the origin's root to `key(branch:index:)`.
    func path(branch: Int, index: UInt32) -> DerivationPath {
        DerivationPath(steps: origin.path.steps + branches[min(branch, branches.count - 1)] + (isRanged ? [index] : []))
    }

    /// Returns the index at which this expression derives the key whose origin is `other`, or nil if it never does.
    func index(of other: KeyOrigin) -> UInt32? {
        guard isRanged, other.fingerprint == origin.fingerprint, let index = other.path.steps.last,
            index < DerivationPath.hardened
        else { return nil }
        return branches.indices.contains { path(branch: $0, index: index) == other.path } ? index : nil
    }

    private static func origin(_ text: Substring) throws -> KeyOrigin {
        let parts = text.split(separator: "/", omittingEmptySubsequences: false)
        guard parts[0].utf8.count == 8, let bytes = Hex.decode(String(parts[0])), bytes.count == 4 else {
            throw CofferError.descriptor("has a key origin that does not begin with eight hex digits")
        }
        let steps = try parts.dropFirst().map(step)
        return KeyOrigin(fingerprint: Fingerprint(bytes: bytes[...]), path: DerivationPath(steps: steps))
    }

    private static func branches(_ parts: ArraySlice<Substring>) throws -> [[UInt32]] {
        guard parts.count <= DerivationPath.depthLimit else { throw CofferError.descriptor("has too long a path") }
        return try parts.reduce([[]]) { branches, part in
            guard part.first == "<", part.last == ">" else { return try branches.map { $0 + [try step(part)] } }
            let steps = try part.dropFirst().dropLast().split(separator: ";", omittingEmptySubsequences: false).map(
                step)
            guard branches.count == 1, steps.count == 2, steps[0] != steps[1] else {
                throw CofferError.descriptor(
                    "has a key with other branches than one for receiving and one for change", hint: "write /<0;1>/*")
            }
            return steps.map { branches[0] + [$0] }
        }
    }

    private static func step(_ text: Substring) throws -> UInt32 {
        let isHardened = text.last == "h" || text.last == "'"
        let digits = text.dropLast(isHardened ? 1 : 0)
        guard digits.utf8.allSatisfy(\.isASCIIDigit), let index = UInt32(digits), index < DerivationPath.hardened else {
            throw CofferError.descriptor(
                "has a path with a step that is not a number below 2147483648",
                hint: "end a hardened step in h or ', as in [d34db33f/48h/0h/0h/2h]xpub…/<0;1>/*")
        }
        return isHardened ? index | DerivationPath.hardened : index
    }
}
