import CofferCrypto
import CofferEncoding

/// One input of a PSBT: its fields as they came, and what the known ones say.
struct PSBTInput: Sendable {
    enum Kind: UInt8 {
        case nonWitnessUTXO = 0x00
        case witnessUTXO, partialSignature, sighashType, redeemScript, witnessScript
        case bip32Derivation, finalScriptSig, finalWitness
        case ripemd160Preimage = 0x0A
        case sha256Preimage, hash160Preimage, hash256Preimage
        case previousTXID, outputIndex, sequence, requiredTime, requiredHeight
        case tapKeySignature, tapScriptSignature, tapLeafScript, tapDerivation, tapInternalKey, tapMerkleRoot
        case musigParticipants = 0x1A
        case musigNonce, musigSignature

        /// Whether a finalizer keeps the field. The other fields are needed only to build the solution.
        var survivesFinalizing: Bool { rawValue <= Kind.witnessUTXO.rawValue || isOfVersion2 }
        var isOfVersion2: Bool { (Kind.previousTXID.rawValue...Kind.requiredHeight.rawValue).contains(rawValue) }
    }

    /// The transaction's fields that a version 2 PSBT stores in each input. Version 0 has them in its unsigned
    /// transaction.
    struct TransactionFields: Sendable {
        var hash: [UInt8]?
        var index: UInt32?
        var sequence: UInt32?
        var requiredTime: UInt32?
        var requiredHeight: UInt32?
    }

    private(set) var map: PSBTMap
    private(set) var txFields: TransactionFields = TransactionFields()
    /// The transaction that made the coin, which proves its amount.
    private(set) var parent: ArraySlice<UInt8>?
    /// The coin being spent: the parent's output if there is a parent, or else as the witness UTXO claims.
    var coin: BitcoinTransaction.Output?
    private(set) var sighash: BitcoinSighash?
    private(set) var claims: ScriptClaims = ScriptClaims()
    var derivations: [Derivation] = []
    private(set) var internalKey: [UInt8]?
    private(set) var merkleRoot: Digest32?
    private(set) var signatures: [SignatureSlot: [UInt8]] = [:]
    /// The final scriptSig and witness, or nil until the input is final.
    private(set) var solution: Solution?

    /// Lock times from here up are times, and those below are heights.
    private static let firstTime: UInt32 = 500_000_000

    init(_ map: PSBTMap, version: UInt32) throws {
        self.map = map
        try map.forEach(Kind.self) { kind, field in
            if kind.isOfVersion2 { try field.require(version: 2, in: version) }
            try read(field, as: kind)
        }
    }

    private mutating func read(_ field: PSBTField, as kind: Kind) throws {
        switch kind {
        case .nonWitnessUTXO: parent = try field.read { try $0.take(field.value.count) }
        case .witnessUTXO: coin = try field.read { try $0.output() }
        case .sighashType: sighash = BitcoinSighash(value: try field.integer())
        case .redeemScript: claims.redeemScript = Script(try field.bytes())
        case .witnessScript: claims.witnessScript = Script(try field.bytes())
        case .bip32Derivation, .tapDerivation:
            derivations.append(try Derivation(field, isTaproot: kind == .tapDerivation))
        case .tapInternalKey: internalKey = try field.bytes(count: 32)
        case .tapMerkleRoot: merkleRoot = try Digest32(bytes: field.bytes(count: 32))
        case .tapLeafScript:
            let leaf = field.value.last.map { TapLeaf(script: Script(Array(field.value.dropLast())), version: $0) }
            guard let leaf, let path = ScriptPath(leaf: leaf, controlBlock: Array(field.keyData)) else {
                throw CofferError.malformed("it is empty, or its control block has the wrong length")
            }
            claims.paths.append(path)

        case .partialSignature:
            guard Signature(der: Array(field.value.dropLast())) != nil else {
                throw CofferError.malformed("it is not a signature in DER")
            }
            signatures[.ecdsa(key: try field.publicKey())] = Array(field.value)
        case .tapKeySignature:
            try field.checkValue(count: 64, 65)
            signatures[.keyPath] = try field.bytes()
        case .tapScriptSignature:
            try field.checkKeyData(count: 64)
            try field.checkValue(count: 64, 65)
            let leaf = try Digest32(bytes: Array(field.keyData.suffix(32)))
            signatures[.leaf(leaf, key: Array(field.keyData.prefix(32)))] = Array(field.value)
        case .finalScriptSig:
            try BitcoinTransaction.checkSize(field.value.count)
            note(Solution(scriptSig: Script(try field.bytes()), witness: solution?.witness ?? []))
        case .finalWitness:
            note(Solution(scriptSig: solution?.scriptSig ?? Script([]), witness: try field.read { try $0.witness() }))

        case .previousTXID: txFields.hash = try field.bytes(count: 32)
        case .outputIndex: txFields.index = try field.integer()
        case .sequence: txFields.sequence = try field.integer()
        case .requiredTime: txFields.requiredTime = try Self.lockTime(field, in: Self.firstTime...UInt32.max)
        case .requiredHeight: txFields.requiredHeight = try Self.lockTime(field, in: 1...Self.firstTime - 1)

        case .ripemd160Preimage, .hash160Preimage: try field.checkKeyData(count: 20)
        case .sha256Preimage, .hash256Preimage: try field.checkKeyData(count: 32)
        case .musigParticipants: try field.checkMuSigParticipants()
        case .musigNonce: try field.checkMuSigContribution(count: 66)
        case .musigSignature: try field.checkMuSigContribution(count: 32)
        }
    }

    /// Some wallets write empty final fields into an input that is still to be signed.
    private mutating func note(_ final: Solution) {
        if final != Solution() { solution = final }
    }

    private static func lockTime(_ field: PSBTField, in range: ClosedRange<UInt32>) throws -> UInt32 {
        let lockTime: UInt32 = try field.integer()
        guard range.contains(lockTime) else { throw CofferError.malformed("\(lockTime) is out of its range") }
        return lockTime
    }

    /// Adds signatures, and the redeem script without which nobody could use them.
    mutating func add(_ new: [(slot: SignatureSlot, signature: [UInt8])], redeemScript: Script?) {
        var fields: [PSBTField] = []
        for (slot, signature) in new {
            signatures[slot] = signature
            switch slot {
            case .ecdsa(let key): fields.append(PSBTField(Kind.partialSignature, keyData: key, value: signature))
            case .keyPath: fields.append(PSBTField(Kind.tapKeySignature, value: signature))
            case .leaf(let leaf, let key):
                fields.append(PSBTField(Kind.tapScriptSignature, keyData: key + leaf.bytes, value: signature))
            }
        }
        if let redeemScript, claims.redeemScript == nil {
            claims.redeemScript = redeemScript
            fields.append(PSBTField(Kind.redeemScript, value: redeemScript.bytes))
        }
        map.set(fields)
    }

    /// Replaces the signatures, scripts and derivations with the solution. Unknown fields stay, as BIP-174 requires.
    mutating func finalize(with solution: Solution) {
        map.removeAll { $0.kind(Kind.self)?.survivesFinalizing == false }
        let script = PSBTField(Kind.finalScriptSig, value: solution.scriptSig.bytes)
        let witness = PSBTField(Kind.finalWitness, value: solution.serializedWitness)
        map.set((script.value.isEmpty ? [] : [script]) + (solution.witness.isEmpty ? [] : [witness]))
        (sighash, internalKey, merkleRoot) = (nil, nil, nil)
        (claims, derivations, signatures) = (ScriptClaims(), [], [:])
        self.solution = solution
    }
}
