import CofferCrypto
import CofferEncoding

/// One output of a PSBT: its fields as they came, and what the known ones say.
struct PSBTOutput: Sendable {
    enum Kind: UInt8 {
        case redeemScript = 0x00
        case witnessScript, bip32Derivation, amount, script
        case tapInternalKey, tapTree, tapDerivation, musigParticipants
    }

    let map: PSBTMap
    /// Version 2 keeps the amount and script here, and version 0 in its unsigned transaction.
    private(set) var amount: BitcoinAmount?
    private(set) var script: Script?
    private(set) var claims: ScriptClaims = ScriptClaims()
    var derivations: [Derivation] = []
    private(set) var internalKey: [UInt8]?
    private(set) var tree: (leaves: [TapLeaf], root: Digest32)?
    private(set) var usesMuSig: Bool = false

    init(_ map: PSBTMap, version: UInt32) throws {
        self.map = map
        try map.forEach(Kind.self) { kind, field in
            if kind == .amount || kind == .script { try field.require(version: 2, in: version) }
            switch kind {
            case .amount: amount = BitcoinAmount(satoshis: try field.integer())
            case .script: script = Script(try field.bytes())
            case .redeemScript: claims.redeemScript = Script(try field.bytes())
            case .witnessScript: claims.witnessScript = Script(try field.bytes())
            case .bip32Derivation, .tapDerivation:
                derivations.append(try Derivation(field, isTaproot: kind == .tapDerivation))
            case .tapInternalKey: internalKey = try field.bytes(count: 32)
            case .tapTree: tree = try Self.tree(in: field)
            case .musigParticipants:
                try field.checkMuSigParticipants()
                usesMuSig = true
            }
        }
    }

    private static func tree(in field: PSBTField) throws -> (leaves: [TapLeaf], root: Digest32) {
        try BitcoinTransaction.checkSize(field.value.count)
        let leaves = try field.read { reader in
            try reader.remaining { reader in
                let (depth, version) = (try reader.integer(UInt8.self), try reader.integer(UInt8.self))
                return (depth: Int(depth), leaf: TapLeaf(script: Script(Array(try reader.sized())), version: version))
            }
        }
        guard leaves.allSatisfy({ $0.leaf.version.isMultiple(of: 2) }), let root = TapLeaf.merkleRoot(of: leaves) else {
            throw CofferError.malformed("its leaves do not make a whole tree")
        }
        return (leaves.map(\.leaf), root)
    }
}
