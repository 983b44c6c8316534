import CofferCrypto
import CofferEncoding

/// A Taproot output (BIP-341): an internal key, tweaked to commit to a tree of scripts or to there being none.
struct TaprootOutput: Sendable {
    let tweak: DigestRequest.Tweak
    let key: PublicKey

    private static let tapTweak: SHA256 = SHA256(tag: "TapTweak")

    init(internalKey: PublicKey, merkleRoot: Digest32?) throws {
        let hash = Self.tapTweak.finalized(after: internalKey.xOnly + (merkleRoot?.bytes ?? []))
        tweak = DigestRequest.Tweak(hash, of: internalKey)
        guard let key = internalKey.addingToXOnly(hash) else {
            throw CofferError(.badInput, "BIP-341 gives no output key for this internal key", hint: "use another key")
        }
        self.key = key
    }

    var script: Script { .witness(version: 1, program: key.xOnly) }
}

/// One script of a Taproot tree.
struct TapLeaf: Hashable, Sendable {
    var script: Script
    var version: UInt8 = TapLeaf.tapscript

    /// The only version whose rules are defined (BIP-342).
    static let tapscript: UInt8 = 0xC0
    static let depthLimit: Int = 128
    private static let tapLeaf: SHA256 = SHA256(tag: "TapLeaf")
    private static let tapBranch: SHA256 = SHA256(tag: "TapBranch")

    var hash: Digest32 { Self.tapLeaf.finalized(after: [version] + .written { $0.append(sized: script.bytes) }) }

    /// The root of the tree with these leaves, from left to right; nil if their depths do not make a whole tree.
    static func merkleRoot(of leaves: [(depth: Int, leaf: TapLeaf)]) -> Digest32? {
        var open: [(depth: Int, hash: Digest32)] = []
        for (depth, leaf) in leaves {
            var node = (depth: depth, hash: leaf.hash)
            while let sibling = open.last, sibling.depth == node.depth, node.depth > 0 {
                node = (node.depth - 1, branch(sibling.hash.bytes, node.hash.bytes))
                open.removeLast()
            }
            guard depth <= depthLimit, open.last.map({ $0.depth > 0 && $0.depth < node.depth }) ?? true else {
                return nil
            }
            open.append(node)
        }
        return open.count == 1 && open[0].depth == 0 ? open[0].hash : nil
    }

    static func branch(_ one: [UInt8], _ other: [UInt8]) -> Digest32 {
        tapBranch.finalized(after: one.lexicographicallyPrecedes(other) ? one + other : other + one)
    }
}

/// A Taproot leaf with the control block that claims it is in an output's tree. `isCommitted(in:)` verifies the claim.
struct ScriptPath: Sendable {
    let leaf: TapLeaf
    let leafHash: Digest32
    let controlBlock: [UInt8]

    /// Fails if the control block's length is not one that BIP-341 allows.
    init?(leaf: TapLeaf, controlBlock: [UInt8]) {
        guard controlBlock.count % 32 == 1, (1...TapLeaf.depthLimit + 1).contains(controlBlock.count / 32) else {
            return nil
        }
        self.leaf = leaf
        self.controlBlock = controlBlock
        leafHash = leaf.hash
    }

    func isCommitted(in script: Script) -> Bool {
        let root = stride(from: 33, to: controlBlock.count, by: 32).reduce(leafHash) {
            TapLeaf.branch($0.bytes, Array(controlBlock[$1..<$1 + 32]))
        }
        guard let internalKey = try? PublicKey(xOnly: Array(controlBlock[1..<33])),
            let output = try? TaprootOutput(internalKey: internalKey, merkleRoot: root)
        else { return false }
        return output.script == script && controlBlock[0] == leaf.version | (output.key.hasOddY ? 1 : 0)
    }
}
