import CofferCrypto

/// Computes the digests that one transaction's inputs sign, and verifies signatures against them.
struct TransactionHasher: Sendable {
    private let coins: [BitcoinTransaction.Output?]
    private let segwit: SegwitHasher
    private let legacy: LegacyHasher?

    init(_ transaction: BitcoinTransaction, coins: [BitcoinTransaction.Output?], legacyInputs: Int) throws {
        self.coins = coins
        segwit = SegwitHasher(transaction, coins: coins)
        legacy = legacyInputs == 0 ? nil : try LegacyHasher(transaction, legacyInputs: legacyInputs)
    }

    /// Returns nil if the sighash type is undefined, or covers a coin or an output that is missing.
    func digest(input index: Int, spend: Spend, slot: SignatureSlot, type: BitcoinSighash) -> Digest32? {
        guard let coin = coins[index], type.isDefined, spend.isTaproot || type != .default else { return nil }
        switch (spend.form, slot) {
        case (.legacy(let code), .ecdsa): return legacy?.digest(input: index, code: code, type: type)
        case (.version0(let code), .ecdsa):
            return segwit.version0Digest(input: index, code: code, amount: coin.amount, type: type)
        case (.taproot, .keyPath): return segwit.taprootDigest(input: index, coin: coin, leaf: nil, type: type)
        case (.taproot, .leaf(let leaf, _)):
            return segwit.taprootDigest(input: index, coin: coin, leaf: leaf, type: type)
        default: return nil
        }
    }

    /// Whether `encoded` is a standard, valid signature for the slot, of a type that `allows` takes.
    func isValid(
        _ encoded: [UInt8], input index: Int, spend: Spend, slot: SignatureSlot,
        allows: (BitcoinSighash) -> Bool = { _ in true }
    ) -> Bool {
        guard let (signature, type) = slot.decode(encoded), allows(type),
            let digest = digest(input: index, spend: spend, slot: slot, type: type)
        else { return false }
        switch (slot, spend.form) {
        case (.ecdsa(let key), _):
            guard spend.isLegacy || key.count == 33, let key = try? PublicKey(bytes: key) else { return false }
            return signature.isValidECDSA(of: digest, by: key)
        case (.leaf(_, let key), _), (.keyPath, .taproot(let key)):
            return (try? PublicKey(xOnly: key)).map { signature.isValidSchnorr(of: digest, by: $0) } ?? false
        case (.keyPath, _): return false
        }
    }
}

extension SignatureSlot {
    /// Encodes a signature as a transaction carries it, with the sighash type at its end.
    func encode(_ signature: Signature, type: BitcoinSighash) -> [UInt8] {
        if case .ecdsa = self { signature.der + type.suffix } else { signature.bytes + type.suffix }
    }

    /// Decodes a signature. Returns nil unless the encoding is canonical, that is, what `encode` would produce.
    func decode(_ encoded: [UInt8]) -> (signature: Signature, type: BitcoinSighash)? {
        let isECDSA = if case .ecdsa = self { true } else { false }
        let type = BitcoinSighash(value: !isECDSA && encoded.count == 64 ? 0 : UInt32(encoded.last ?? 0))
        let body = Array(encoded.dropLast(type.suffix.count))
        return (isECDSA ? Signature(der: body) : Signature(bytes: body))
            .flatMap { encode($0, type: type) == encoded ? ($0, type) : nil }
    }
}
