import CofferCrypto
import CofferEncoding

/// Which of our keys or registered descriptors provably produce an output's script. `ChangeProof` then decides from the
/// inputs whether the output is change.
struct OutputReview: Sendable {
    /// Our key, if the script is its single-signature address.
    private(set) var owner: OwnKey?
    /// The index of the script in each registered descriptor that gives it, by the descriptor's place in the list.
    private(set) var descriptorIndices: [Int: UInt32] = [:]

    /// Throws if the output's derivation names our key but its script does not contain that key, which is how forged
    /// change looks.
    init(_ output: PSBTOutput, script: Script, finder: KeyFinder, descriptors: [RegisteredDescriptor]) throws {
        owner = finder.singleScripts[script]
        var keys: [OwnKey] = []
        for derivation in output.derivations {
            let derived = try finder.key(at: derivation.origin, length: derivation.key.count)
            guard let key = derived ?? finder.singles[derivation.key] else { continue }
            guard key.encoding == derivation.key else { throw Self.forged(key) }
            keys.append(key)
        }
        if owner == nil, let type = BitcoinAddressType(shapeOf: script) {
            owner = try keys.first {
                try type.script(for: $0.publicKey, isCompressed: $0.encoding.count != 65) == script
            }
        }
        guard !keys.isEmpty || !descriptors.isEmpty else { return }
        var isExpected = false
        for (place, registered) in descriptors.enumerated() {
            guard let index = registered.descriptor.index(suggestedBy: output.derivations) else { continue }
            isExpected = isExpected || registered.descriptor.isRanged
            if try registered.descriptor.produces(script, at: index) { descriptorIndices[place] = index }
        }
        guard let key = keys.first, owner == nil, descriptorIndices.isEmpty else { return }
        // If the PSBT leaves out the output's scripts, it may be an honest multisig, so it is allowed. That excuse does
        // not apply at a path of an account or a descriptor, where we know what the script must be.
        let isOfAccount = key.path.flatMap(BitcoinAccount.init(holding:)) != nil
        guard Self.holds(keys, output: output, script: script) ?? !(isExpected || isOfAccount) else {
            throw Self.forged(key)
        }
    }

    /// Whether the scripts behind `script` hold one of `keys`; nil if the PSBT leaves them out.
    private static func holds(_ keys: [OwnKey], output: PSBTOutput, script: Script) -> Bool? {
        guard let spend = try? Spend(of: script, claims: output.claims) else { return false }
        let index = KeyIndex(keys)
        func hasKey(_ script: Script) -> Bool { script.pushes.contains { index[$0] != nil } }
        switch spend.form {
        case .legacy(let code), .version0(let code): return hasKey(code)
        case .hidden: return nil
        case .undefined: return false
        case .taproot:
            guard !output.usesMuSig, let tree = output.tree, let internalKey = output.internalKey else { return nil }
            let rebuilt = try? TaprootOutput(internalKey: PublicKey(xOnly: internalKey), merkleRoot: tree.root)
            return rebuilt?.script == script
                && (index[internalKey] != nil || tree.leaves.contains { hasKey($0.script) })
        }
    }

    private static func forged(_ key: OwnKey) -> CofferError {
        CofferError(
            .badInput,
            "its derivation names our key\(key.path.map { " at \($0)" } ?? ""), but its script is not that key's",
            hint: "this is how forged change looks; if it is honest, include the output's scripts or register them")
    }
}
