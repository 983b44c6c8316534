import CofferCrypto
import CofferEncoding

/// A message to be signed for an address: by BIP-322's simple form for segwit and Taproot, and by BIP-137 for the two
/// older types, whose wallets know no other.
package struct BitcoinMessagePlan: Sendable {
    package let request: DigestRequest
    private let type: BitcoinAddressType
    private let key: PublicKey
    private let isCompressed: Bool
    private let usesBIP137: Bool

    /// `usesBIP137` asks for BIP-137 for `p2wpkh` too.
    package init(
        _ message: [UInt8], type: BitcoinAddressType, key: PublicKey, isCompressed: Bool, path: DerivationPath,
        usesBIP137: Bool = false
    ) throws {
        try SizeLimit.message.check(message.count)
        (self.type, self.key, self.isCompressed) = (type, key, isCompressed)
        self.usesBIP137 = usesBIP137
        guard !usesBIP137 || type != .p2tr else {
            throw CofferError(
                .badInput, "BIP-137 has no signature for a Taproot address", hint: "sign by BIP-322, or for p2wpkh")
        }
        guard type == .p2wpkh && !usesBIP137 || type == .p2tr else {
            request = DigestRequest(
                digest: BIP137.digest(of: message), scheme: .recoverableECDSA, path: path, publicKey: key)
            return
        }
        let script = try type.script(for: key)
        let output = type == .p2tr ? try TaprootOutput(internalKey: key, merkleRoot: nil) : nil
        let digest = try BIP322(message, script: script).hasher().digest(
            input: 0, spend: Spend(of: script, claims: ScriptClaims()),
            slot: output == nil ? .ecdsa(key: key.compressed) : .keyPath, type: output == nil ? .all : .default)
        guard let digest else { throw CofferError(.failed, "the message has no digest", hint: "report this") }
        request = DigestRequest(
            digest: digest, scheme: output.map { .schnorr(tweak: $0.tweak) } ?? .lowRECDSA, path: path,
            publicKey: output?.key ?? key)
    }

    /// The signature as text.
    package func assemble(_ signature: Signature) -> String {
        switch type {
        case .p2wpkh where usesBIP137: BIP137.encode(signature, header: BIP137.native)
        case .p2wpkh: BIP322.encode([signature.der + BitcoinSighash.all.suffix, key.compressed])
        case .p2tr: BIP322.encode([signature.bytes])
        case .p2shP2WPKH: BIP137.encode(signature, header: BIP137.nested)
        case .p2pkh: BIP137.encode(signature, header: isCompressed ? BIP137.compressed : BIP137.uncompressed)
        }
    }
}
