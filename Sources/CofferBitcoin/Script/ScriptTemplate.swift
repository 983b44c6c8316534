/// The script forms that Coffer can finalize, which are those that require only signatures.
enum ScriptTemplate: Hashable, Sendable {
    case key([UInt8])
    case keyHash([UInt8])
    /// `OP_CHECKMULTISIG`, outside Taproot.
    case multisig(threshold: Int, keys: [[UInt8]])
    /// `OP_CHECKSIGADD`, in a Taproot leaf (BIP-387).
    case tapMultisig(threshold: Int, keys: [[UInt8]])

    static let multisigKeyLimit: Int = 20
    static let tapMultisigKeyLimit: Int = 999

    /// Recognizes a script by extracting its keys and threshold, rebuilding it from them, and comparing. Only the exact
    /// standard form is accepted.
    init?(_ script: Script, isLeaf: Bool) {
        if case .keyHash(let hash) = script.kind {
            self = .keyHash(hash)
            return
        }
        let parts = Array(script.instructions.prefix(2 * Self.tapMultisigKeyLimit + 2))
        let keys = parts.compactMap(\.data).filter { isLeaf ? $0.count == 32 : $0.count == 33 || $0.count == 65 }
            .map(Array.init)
        guard let first = keys.first else { return nil }
        if parts.count == 2 {
            self = .key(first)
        } else {
            guard let threshold = (isLeaf ? parts.dropLast().last : parts.first)?.number,
                (1...keys.count).contains(threshold), isLeaf || keys.count <= Self.multisigKeyLimit
            else { return nil }
            self = isLeaf ? .tapMultisig(threshold: threshold, keys: keys) : .multisig(threshold: threshold, keys: keys)
        }
        guard self.script == script else { return nil }
    }

    var script: Script {
        switch self {
        case .key(let key): return Script([]).pushing(key).adding(Opcode.checkSig)
        case .keyHash(let hash): return .keyHash(hash)
        case .multisig(let threshold, let keys):
            let script = keys.reduce(Script([]).pushing(number: threshold)) { $0.pushing($1) }
            return script.pushing(number: keys.count).adding(Opcode.checkMultisig)
        case .tapMultisig(let threshold, let keys):
            var script = Script([])
            for (index, key) in keys.enumerated() {
                script = script.pushing(key).adding(index == 0 ? Opcode.checkSig : Opcode.checkSigAdd)
            }
            return script.pushing(number: threshold).adding(Opcode.numEqual)
        }
    }

    /// Returns the stack that satisfies the script, or nil if there are too few signatures.
    ///
    /// Keys are asked for their signatures in the script's order, and only until there are enough.
    func stack(keyWithHash: ([UInt8]) -> [UInt8]?, signature: ([UInt8]) -> [UInt8]?) -> [[UInt8]]? {
        func collect(_ threshold: Int, _ keys: [[UInt8]]) -> [[UInt8]?]? {
            var missing = threshold
            let signatures = keys.map { key -> [UInt8]? in
                guard missing > 0, let signature = signature(key) else { return nil }
                missing -= 1
                return signature
            }
            return missing == 0 ? signatures : nil
        }
        switch self {
        case .key(let key): return signature(key).map { [$0] }
        case .keyHash(let hash): return keyWithHash(hash).flatMap { key in signature(key).map { [$0, key] } }
        // `OP_CHECKMULTISIG` takes one item more than it uses.
        case .multisig(let threshold, let keys): return collect(threshold, keys).map { [[]] + $0.compactMap { $0 } }
        case .tapMultisig(let threshold, let keys): return collect(threshold, keys)?.reversed().map { $0 ?? [] }
        }
    }
}
