import CofferCrypto
import CofferEncoding

/// What one input spends, whether it is ours, and which signatures we can give it.
struct InputReview: Sendable {
    /// One signature that we can make.
    struct Signer: Sendable {
        let slot: SignatureSlot
        let key: OwnKey
        /// For a Taproot key path spend, the output whose tweak is applied to the key.
        var output: TaprootOutput?
    }

    /// How the coin is spent, or nil if the PSBT does not give the coin.
    private(set) var spend: Spend?
    /// The first of our keys that the coin's script holds.
    private(set) var owner: OwnKey?
    /// The signatures that we can make. There are none if the input is final, or is not ours.
    private(set) var signers: [Signer] = []
    /// For a finalized input, the slots in which a valid signature would have to be ours.
    private(set) var finalSlots: [SignatureSlot] = []
    /// Whether the script is `owner`'s single-signature address, of any of the four types.
    private(set) var isSingleSig: Bool = false
    /// The reason why an input whose derivation points at our key is not treated as ours.
    private(set) var mismatch: String?
    /// Whether one of the input's derivations is verified to give our key, whether or not the coin is locked to that
    /// key.
    private(set) var namesOurKey: Bool = false
    /// The type of our signatures.
    private(set) var sighash: BitcoinSighash = .all

    /// Our keys in the coin's script.
    var keys: [OwnKey] { signers.isEmpty ? owner.map { [$0] } ?? [] : signers.map(\.key) }

    init(_ input: PSBTInput, finder: KeyFinder) throws {
        let isTaproot = if case .taproot = input.coin?.script.kind { true } else { false }
        let derived = try ownKeys(in: input.derivations, finder: finder, isTaproot: isTaproot)
        namesOurKey = !derived.isEmpty
        guard let coin = input.coin else { return }
        let index = KeyIndex(derived)
        let lookup = { (push: [UInt8]) in index[push] ?? finder.singles[push] }
        if let solution = input.solution {
            spend = Spend(of: coin.script, revealedBy: solution)
            try? findSigners(in: input, derived: derived, finder: finder, lookup: lookup)
            (finalSlots, signers) = (signers.map(\.slot), [])
            return
        }
        var claims = input.claims
        if case .scriptHash = coin.script.kind, claims.redeemScript == nil {
            let candidates = derived + (finder.singleScripts[coin.script].map { [$0] } ?? [])
            claims.redeemScript = candidates.lazy.map { Script.witnessKeyHash(of: $0.publicKey.compressed) }
                .first { $0.inScriptHash == coin.script }
        }
        spend = try Spend(of: coin.script, claims: claims)
        try findSigners(in: input, derived: derived, finder: finder, lookup: lookup)
        sighash = input.sighash.flatMap { $0 == .default ? nil : $0 } ?? (isTaproot ? .default : .all)
        if signers.isEmpty, namesOurKey { try explainUnsigned(input) }
    }

    /// Marks a final input as ours, after `FinalInputSearch` has found its script.
    mutating func adopt(_ match: FinalInputMatch) {
        (owner, isSingleSig) = (match.keys.first, match.isSingleSig)
        guard let spend else { return }
        let inLeaves = spend.paths.flatMap { path in
            match.keys.map { SignatureSlot.leaf(path.leafHash, key: $0.publicKey.xOnly) }
        }
        finalSlots =
            spend.isTaproot
            ? (match.holdsFirstKey ? [.keyPath] : []) + inLeaves : match.keys.map { .ecdsa(key: $0.encoding) }
    }

    private mutating func ownKeys(in derivations: [Derivation], finder: KeyFinder, isTaproot: Bool) throws -> [OwnKey] {
        try derivations.compactMap { derivation in
            let length = isTaproot ? 32 : max(33, derivation.key.count)
            guard var key = try finder.key(at: derivation.origin, length: length) else { return nil }
            guard derivation.names(key.publicKey) else {
                mismatch = "has our fingerprint, but another key than ours at \(derivation.origin.path)"
                return nil
            }
            key.leafHashes = derivation.leafHashes
            return key
        }
    }

    private mutating func findSigners(
        in input: PSBTInput, derived: [OwnKey], finder: KeyFinder, lookup: ([UInt8]) -> OwnKey?
    ) throws {
        guard let spend else { return }
        switch spend.form {
        case .legacy(let code), .version0(let code):
            let keys = try Self.keys(in: code, lengths: spend.isLegacy ? [33, 65] : [33], lookup: lookup)
            signers = keys.map { Signer(slot: .ecdsa(key: $0.encoding), key: $0) }
            if case .keyHash = code.kind {
                isSingleSig = spend.witnessScript == nil && (code == spend.script || !spend.isLegacy)
            }
        case .taproot:
            let named = input.internalKey.flatMap(lookup).map { [$0] } ?? derived
            let candidates = named + (finder.singleScripts[spend.script].map { [$0] } ?? [])
            // As Bitcoin Core does, skip the leaves if we can sign the key path.
            if let signer = try Self.keyPathSigner(
                of: spend, among: candidates, merkleRoot: input.merkleRoot, finder: finder)
            {
                signers = [signer]
                isSingleSig = input.merkleRoot == nil
            } else {
                signers = try Self.leafSigners(of: spend, lookup: lookup)
            }
        case .hidden, .undefined: break
        }
        owner = signers.first?.key
    }

    private static func keyPathSigner(of spend: Spend, among keys: [OwnKey], merkleRoot: Digest32?, finder: KeyFinder)
        throws -> Signer?
    {
        for key in keys {
            let output = try finder.taprootOutput(of: key, merkleRoot: merkleRoot)
            if output.script == spend.script { return Signer(slot: .keyPath, key: key, output: output) }
        }
        return nil
    }

    private static func leafSigners(of spend: Spend, lookup: ([UInt8]) -> OwnKey?) throws -> [Signer] {
        var seen: Set<Digest32> = []
        return try spend.paths.filter { seen.insert($0.leafHash).inserted }.flatMap { path in
            let keys = try keys(in: path.leaf.script, lengths: [32], lookup: lookup)
                .filter { $0.leafHashes.isEmpty || $0.leafHashes.contains(path.leafHash) }
            guard keys.isEmpty || path.isCommitted(in: spend.script) else {
                throw CofferError.malformed("a leaf with our key is not in the tree of the coin that it spends")
            }
            return keys.map { Signer(slot: .leaf(path.leafHash, key: $0.encoding), key: $0) }
        }
    }

    /// Our keys that a script pushes, or pushes the hash of, each once.
    private static func keys(in script: Script, lengths: [Int], lookup: ([UInt8]) -> OwnKey?) throws -> [OwnKey] {
        var seen: Set<[UInt8]> = []
        let keys = script.pushes.compactMap { push -> OwnKey? in
            guard push.count >= 20, let key = lookup(push), lengths.contains(key.encoding.count) else { return nil }
            return seen.insert(key.encoding).inserted ? key : nil
        }
        guard keys.isEmpty || script.withoutCodeSeparators == script else {
            throw CofferError(
                .badInput, "its script has OP_CODESEPARATOR, so only running it would tell what to sign",
                hint: "Coffer cannot sign this coin")
        }
        return keys
    }

    /// Handles an input that names our key but that we cannot sign. That is an error, unless the input has a Taproot
    /// tree, where our key may be in a leaf that the PSBT leaves out.
    private mutating func explainUnsigned(_ input: PSBTInput) throws {
        switch spend?.form {
        case .taproot where input.merkleRoot != nil || !input.claims.paths.isEmpty:
            mismatch = "names our key, but neither as its internal key nor in a leaf that it gives"
        case .hidden:
            throw CofferError(
                .badInput, "it names our key, but lacks its redeem script or witness script",
                hint: "have the wallet that made the PSBT include its scripts")
        default:
            throw CofferError(
                .badInput, "it names our key, but the coin that it spends is locked to another",
                hint: "check the wallet that made the PSBT")
        }
    }
}
