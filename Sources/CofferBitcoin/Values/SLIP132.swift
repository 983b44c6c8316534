import CofferCrypto
import CofferEncoding

/// SLIP-132's versions of an extended public key, whose first letters tell a wallet which script the key is for.
package enum SLIP132: CaseIterable, Sendable {
    /// `xpub` and `tpub`, which Electrum takes for P2PKH, or for a multisig in P2SH.
    case plain
    /// `ypub` and `upub`.
    case p2shP2WPKH
    /// `zpub` and `vpub`.
    case p2wpkh
    /// `Ypub` and `Upub`.
    case p2shP2WSH
    /// `Zpub` and `Vpub`.
    case p2wsh

    /// The version for an account, by the purpose in its path and, under BIP-48, by its script step.
    package init(for path: DerivationPath) throws {
        let steps = path.steps.map { $0 ^ DerivationPath.hardened }
        switch (steps.first, steps.dropFirst(3).first) {
        case (44?, _), (45?, _): self = .plain
        case (49?, _): self = .p2shP2WPKH
        case (84?, _): self = .p2wpkh
        case (48?, 1?): self = .p2shP2WSH
        case (48?, 2?): self = .p2wsh
        default:
            // A plain xpub is no way out: a wallet that wants SLIP-132 would show legacy addresses for it.
            throw CofferError(
                .badInput, "SLIP-132 has no version for the path \(path)",
                hint: "use an account of BIP-44, 45, 49 or 84, or m/48h/COIN/ACCOUNT/1h or 2h; Taproot has none")
        }
    }

    package func encode(_ key: ExtendedPublicKey, forTestNetwork isTest: Bool) -> String {
        Base58Check.encode(key.serialized(version: isTest ? versions.test : versions.mainnet))
    }

    /// Reads an extended public key of any of the versions. Text that may be a private key is not decoded.
    static func decode(_ text: String) throws -> (key: ExtendedPublicKey, version: SLIP132, isTest: Bool) {
        guard text.dropFirst().hasPrefix("pub"), let bytes = Base58Check.decode(text) else {
            throw CofferError.descriptor(
                "has a key that is neither hex nor a whole xpub", hint: "copy each key again from its wallet")
        }
        let number = UInt32(bigEndianBytes: bytes.prefix(4))
        guard let version = allCases.first(where: { [$0.versions.mainnet, $0.versions.test].contains(number) }) else {
            throw CofferError.descriptor("has an extended key that is not Bitcoin's", hint: "export it as an xpub")
        }
        return (try ExtendedPublicKey(serialized: bytes), version, number == version.versions.test)
    }

    private var versions: (mainnet: UInt32, test: UInt32) {
        switch self {
        case .plain: (ExtendedPublicKey.mainnetVersion, ExtendedPublicKey.testnetVersion)
        case .p2shP2WPKH: (0x049D_7CB2, 0x044A_5262)
        case .p2wpkh: (0x04B2_4746, 0x045F_1CF6)
        case .p2shP2WSH: (0x0295_B43F, 0x0242_89EF)
        case .p2wsh: (0x02AA_7ED3, 0x0257_5483)
        }
    }
}
