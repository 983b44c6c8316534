import CofferCrypto

/// The kinds of address that one key can have, each with the BIP that gives its accounts' paths.
@nonexhaustive
public enum BitcoinAddressType: String, Sendable, CaseIterable {
    /// Native segwit (`bc1q…`), on the paths of BIP-84.
    case p2wpkh
    /// Taproot (`bc1p…`) with no scripts, on the paths of BIP-86.
    case p2tr
    /// Segwit inside P2SH (`3…`), on the paths of BIP-49.
    case p2shP2WPKH = "p2sh-p2wpkh"
    /// Legacy (`1…`), on the paths of BIP-44.
    case p2pkh

    /// The first step of its accounts' paths.
    var purpose: UInt32 {
        switch self {
        case .p2wpkh: 84
        case .p2tr: 86
        case .p2shP2WPKH: 49
        case .p2pkh: 44
        }
    }

    /// The address type whose scripts have the same form as `script`. Fails if there is none.
    init?(shapeOf script: Script) {
        switch script.kind {
        case .witnessKeyHash: self = .p2wpkh
        case .taproot: self = .p2tr
        case .scriptHash: self = .p2shP2WPKH
        case .keyHash: self = .p2pkh
        case .witnessScriptHash, .other: return nil
        }
    }

    /// Returns the output script for `key`. `isCompressed` affects only P2PKH, because segwit requires compressed keys.
    func script(for key: PublicKey, isCompressed: Bool = true) throws -> Script {
        switch self {
        case .p2wpkh: .witnessKeyHash(of: key.compressed)
        case .p2tr: try TaprootOutput(internalKey: key, merkleRoot: nil).script
        case .p2shP2WPKH: Script.witnessKeyHash(of: key.compressed).inScriptHash
        case .p2pkh: .keyHash(hash160(isCompressed ? key.compressed : key.uncompressed))
        }
    }

    /// The output descriptor of this type for a key expression.
    func descriptor(of key: String) -> String {
        switch self {
        case .p2wpkh: "wpkh(\(key))"
        case .p2tr: "tr(\(key))"
        case .p2shP2WPKH: "sh(wpkh(\(key)))"
        case .p2pkh: "pkh(\(key))"
        }
    }
}
