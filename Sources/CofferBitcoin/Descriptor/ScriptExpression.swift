import CofferCrypto

/// A descriptor's script expression. It refers to keys by their place in the descriptor.
indirect enum ScriptExpression: Sendable {
    case pk(Int)
    case pkh(Int)
    case wpkh(Int)
    case combo(Int)
    case multi(threshold: Int, keys: Range<Int>, isSorted: Bool)
    case sh(ScriptExpression)
    case wsh(ScriptExpression)
    case tr(Int, leaves: [(depth: Int, script: ScriptExpression)])
    case raw(Script)

    /// The keys of a descriptor at one index, each with the length of its form outside Taproot.
    typealias Keys = [(point: PublicKey, length: Int)]

    /// Returns the expression's scripts. Only `combo` has more than one.
    func scripts(with keys: Keys) throws -> [Script] {
        guard case .combo(let key) = self else { return [try script(with: keys)] }
        let segwit: [ScriptExpression] = keys[key].length == 33 ? [.wpkh(key), .sh(.wpkh(key))] : []
        return try ([.pk(key), .pkh(key)] + segwit).map { try $0.script(with: keys) }
    }

    private func script(with keys: Keys, isLeaf: Bool = false) throws -> Script {
        func bytes(_ key: Int) -> [UInt8] { keys[key].point.encoded(count: isLeaf ? 32 : keys[key].length) }
        switch self {
        case .pk(let key), .combo(let key): return ScriptTemplate.key(bytes(key)).script
        case .pkh(let key): return .keyHash(hash160(bytes(key)))
        case .wpkh(let key): return .witnessKeyHash(of: bytes(key))
        case .multi(let threshold, let range, let isSorted):
            let list = isSorted ? range.map(bytes).sorted { $0.lexicographicallyPrecedes($1) } : range.map(bytes)
            return isLeaf
                ? ScriptTemplate.tapMultisig(threshold: threshold, keys: list).script
                : ScriptTemplate.multisig(threshold: threshold, keys: list).script
        case .sh(let inner): return try inner.script(with: keys).inScriptHash
        case .wsh(let inner): return try inner.script(with: keys).inWitnessScriptHash
        case .tr(let key, let leaves):
            let tree = try leaves.map { ($0.depth, TapLeaf(script: try $0.script.script(with: keys, isLeaf: true))) }
            return try TaprootOutput(internalKey: keys[key].point, merkleRoot: TapLeaf.merkleRoot(of: tree)).script
        case .raw(let script): return script
        }
    }
}
