import CofferCrypto
import CofferEncoding
import CofferSecrets

// WIF keys and extended private keys.
extension ImportedKey {
    /// The version numbers of BIP-32 and SLIP-132. A version also suggests an address type, which is ignored: Coffer
    /// asks for the type when it needs one.
    private static let extendedVersions: [UInt32: String] = [
        0x0488_ADE4: "xprv", 0x049D_7878: "yprv", 0x04B2_430C: "zprv", 0x0295_B005: "Yprv", 0x02AA_7A99: "Zprv",
        0x0435_8394: "tprv", 0x044A_4E28: "uprv", 0x045F_18BC: "vprv", 0x0242_85B5: "Uprv", 0x0257_5048: "Vprv",
    ]

    /// Nil unless the text is Base58 with a valid checksum; an error if it is, but is no private key.
    init?(base58 text: UnsafeRawBufferPointer) throws {
        guard text.count <= 112 else { return nil }
        let payload = try SecretBytes(base58Check: text)
        switch payload.count {
        case 0: return nil
        case 21: throw CofferError.notPrivate("a Bitcoin address")
        case 33, 34: try self.init(wif: payload)
        case 78: try self.init(extended: payload)
        case 39 where text.begins(with: "6P"):
            throw CofferError(
                .badInput, "this is a BIP-38 encrypted key, which Coffer does not read",
                hint: "decrypt it to WIF with the tool that made it")
        default: throw CofferError.notPrivate("Base58 data of another kind")
        }
    }

    private init(wif payload: SecretBytes) throws {
        let (version, flag) = payload.withBytes { ($0[0], $0.dropFirst(33).first) }
        guard version == 0x80 || version == 0xEF, flag ?? 1 == 1 else {
            throw CofferError(
                .badInput, "this is laid out like a WIF key, but is not one of Bitcoin's",
                hint: "check which coin it is for, and give it in hex if it is meant for Coffer")
        }
        let traits = (version == 0xEF ? ["testnet"] : []) + (flag == nil ? ["uncompressed"] : [])
        self.init(
            .single(try PrivateKey(payload.copy(1..<33))), isCompressed: flag != nil,
            format: traits.isEmpty ? "WIF" : "WIF (\(traits.joined(separator: ", ")))")
    }

    private init(extended payload: SecretBytes) throws {
        let (version, depth, hasParent, keyForm) = payload.withBytes {
            ($0.loadUnaligned(as: UInt32.self).bigEndian, $0[4], $0[5..<13].contains { $0 != 0 }, $0[45])
        }
        func invalid(_ problem: String) -> CofferError {
            CofferError(.badInput, "the extended key \(problem)", hint: "export it again from its wallet")
        }
        guard keyForm != 2, keyForm != 3 else { throw CofferError.notPrivate("an extended public key (an xpub)") }
        guard let name = Self.extendedVersions[version] else { throw invalid("has a version that is no xprv's") }
        guard keyForm == 0 else { throw invalid("holds no private key") }
        guard depth == 0 else {
            throw CofferError(
                .badInput,
                "the \(name) is not a root but a key at depth \(depth): the standard paths, taken from it, would give "
                    + "addresses that its own wallet does not know",
                hint: "import the root \(name) or the BIP-39 words that it came from")
        }
        guard !hasParent else { throw invalid("is a root, yet has a parent") }
        let root = ExtendedPrivateKey(key: try PrivateKey(payload.copy(46..<78)), chainCode: try payload.copy(13..<45))
        self.init(.hd(root), format: name)
    }
}

extension SecretBytes {
    /// The payload, which is empty unless the text is Base58 with a valid checksum and no longer than an extended key.
    convenience init(base58Check text: UnsafeRawBufferPointer) throws {
        try self.init(capacity: 112) { bytes in
            guard let count = Base58.decode(text, into: bytes),
                Base58Check.endsInChecksum(UnsafeRawBufferPointer(bytes).part(..<count))
            else { return 0 }
            return count - 4
        }
    }
}
