import CofferEncoding
import CofferSecrets

/// Text that should be one key in hex or Base58: perhaps in quotes, in groups, or broken over lines.
struct BareKey {
    private let text: UnsafeRawBufferPointer
    /// The text without what separates its groups, and without the `0x` that may begin each.
    let characters: SecretBytes

    init(_ text: UnsafeRawBufferPointer) throws {
        self.text = text
        characters = try SecretBytes(capacity: text.count) { output in
            var count = 0
            Self.forEachCharacter(in: text) { offset in
                output[count] = text[offset]
                count += 1
            }
            return count
        }
    }

    var isHex: Bool { characters.withBytes { $0.count == 64 && $0.allSatisfy { Hex.value(of: $0) != nil } } }

    /// Nil unless the text is 64 hex digits.
    func hexKey() throws -> PrivateKey? {
        let scalar = try SecretBytes(capacity: 32) { scalar in
            characters.withBytes { Hex.decode($0, into: scalar) } ? 32 : 0
        }
        return scalar.isEmpty ? nil : try PrivateKey(scalar)
    }

    /// The error that says why the text is not a key, as exactly as is possible without showing any of it.
    var diagnosis: CofferError {
        characters.withBytes { characters in
            guard !characters.isEmpty else { return reject("there is no key: the text is empty", "check the file") }
            if let error = Self.otherWallet(text) { return error }
            if text.contains(where: { $0 < 0x20 && !$0.isASCIISpace }) {
                return reject(
                    "the file is binary, and is not a DER key", "if it is a key's raw bytes, give them in hex")
            }
            if let kind = Self.otherKind(text.trimmedOfQuotes) { return .notPrivate(kind) }
            if text.hasXpub { return .watchOnlyFile }
            if text.range(of: "\"ciphertext") != nil {
                return reject("the file holds a keystore inside other text", "put each keystore alone in a file")
            }
            // The indices are split rather than the bytes, since splitting the bytes could copy them out of secret
            // memory.
            let longLines = text.indices.split { text[$0].isLineEnd }.count { $0.count >= 51 }
            if longLines > 1, characters.count > 112 || !characters.part(1...).begins(with: "prv") {
                return CofferError(
                    .badInput,
                    "the file has \(longLines) lines as long as a key, and should hold one key",
                    advice: "import one at a time, or a table with name and key columns \(.asBatch)")
            }
            return hexError(characters) ?? base58Error(characters)
                ?? reject(
                    "the text is no key in a form that Coffer knows",
                    "give hex, WIF, BIP-39 words, an xprv, a keystore or a PEM key, and nothing else")
        }
    }

    private func hexError(_ digits: UnsafeRawBufferPointer) -> CofferError? {
        let strays = digits.count { Hex.value(of: $0) == nil }
        guard strays <= digits.count / 10 else { return nil }
        if let place = place(ofFirstNot: { Hex.value(of: $0) != nil }) {
            return reject("\(place) is not a hex digit", "look for an O in place of a 0, or an l in place of a 1")
        }
        switch digits.count {
        case 40: return .notPrivate("an Ethereum address")
        case 66 where digits.begins(with: "02") || digits.begins(with: "03"), 130 where digits.begins(with: "04"):
            return .notPrivate("a public key")
        case 128:
            return reject(
                "128 hex digits are a public key or a BIP-39 seed, and a private key has 64",
                "give the private key, or the words or xprv of the seed")
        default:
            return reject(
                "the text has \(digits.count.counted("hex digit")), and a key has 64",
                "check that it was copied whole, with any zeros at its start")
        }
    }

    private func base58Error(_ characters: UnsafeRawBufferPointer) -> CofferError? {
        let isExtended = characters.part(1...).begins(with: "prv")
        guard isExtended || (48...55).contains(characters.count) && characters[0].isOne(of: "5KL9c") else { return nil }
        let kind = isExtended ? "an extended key" : "a WIF key"
        if let place = place(ofFirstNot: Base58.isDigit) {
            return reject("\(place) cannot be in \(kind)", "Base58 has only letters and digits, and no 0, O, I or l")
        }
        let length = isExtended ? 111 : characters[0].isOne(of: "59") ? 51 : 52
        guard characters.count == length else {
            return reject(
                "the text looks like \(kind), but has \(characters.count) characters, not \(length)",
                "check that it was copied whole")
        }
        return reject(
            "the text looks like \(kind), but its checksum is wrong",
            "check each character, and its letter case, against the original")
    }

    private static func otherWallet(_ text: UnsafeRawBufferPointer) -> CofferError? {
        // Berkeley DB has its mark twelve bytes in.
        if text.begins(with: "SQLite format 3") || text.dropFirst(12).starts(with: [0x62, 0x31, 0x05, 0x00]) {
            return .unreadWallet(
                "a database, such as Bitcoin Core's wallet.dat",
                hint: "give what `bitcoin-cli listdescriptors true` prints, or what `dumpwallet` writes")
        }
        if text.trimmed.begins(with: "QklFMQ") {
            return .unreadWallet("an encrypted Electrum wallet", hint: CofferError.fromElectrum)
        }
        let start = text.trimmedOfQuotes
        if start.beginsInAnyCase(with: "nsec1") {
            return .unreadWallet("a Nostr key", hint: "have its program show the key in hex")
        }
        if start.beginsInAnyCase(with: "ms1"), start.count >= 48 {
            return .unreadWallet("a codex32 seed or share", hint: "give the root xprv of the wallet that it belongs to")
        }
        if [22, 30].contains(start.count), start.begins(with: "S"), start.allSatisfy(Base58.isDigit) {
            return .unreadWallet("a mini private key, as on a physical coin", hint: "give the key in WIF")
        }
        if start.begins(with: "["), start.count > 64, start.allSatisfy({ $0.isASCIIDigit || $0.isOne(of: "[], \r\n") })
        {
            return .unreadWallet("a list of bytes, as Solana saves its keys", hint: "give a secp256k1 key in hex")
        }
        guard ["PK\u{3}\u{4}", "%PDF", "{\\rtf"].contains(where: text.begins) else { return nil }
        return .unreadWallet("a document or an archive", hint: "save the key as plain text")
    }

    private static func otherKind(_ text: UnsafeRawBufferPointer) -> String? {
        func begins(_ starts: String...) -> Bool { starts.contains(where: text.beginsInAnyCase) }
        if text.isBech32Address { return "a Bitcoin address" }
        if begins("xpub", "ypub", "zpub", "tpub", "upub", "vpub") { return "an extended public key (an xpub)" }
        if begins("pkh(", "wpkh(", "sh(", "wsh(", "tr(") { return "a descriptor" }
        return begins("ssh-", "ecdsa-sha2-") ? "an SSH public key" : nil
    }

    private func place(ofFirstNot isAllowed: (UInt8) -> Bool) -> String? {
        var found: Int?
        Self.forEachCharacter(in: text) { if found == nil, !isAllowed(text[$0]) { found = $0 } }
        return found.map { offset in
            let lineStart = text[..<offset].lastIndex(where: \.isLineEnd).map { $0 + 1 } ?? 0
            return "character \(offset - lineStart + 1) of line \(text.line(at: offset))"
        }
    }

    private static func forEachCharacter(in text: UnsafeRawBufferPointer, _ visit: (_ offset: Int) -> Void) {
        var (offset, beginsGroup) = (0, true)
        while offset < text.count {
            let byte = text[offset]
            let isSeparator = !byte.isASCIIDigit && !byte.isASCIILetter && byte.isOne(of: " \t\r\n\"'`:-,;")
            if beginsGroup, byte == 0x30, offset + 1 < text.count, text[offset + 1] | 0x20 == UInt8(ascii: "x") {
                offset += 1
            } else if !isSeparator {
                visit(offset)
            }
            (offset, beginsGroup) = (offset + 1, isSeparator)
        }
    }

    private func reject(_ message: String, _ hint: String) -> CofferError {
        CofferError(.badInput, message, hint: hint)
    }
}

extension CofferError {
    static let fromElectrum: Phrase =
        "send the coins to an address of a Coffer key, or have Electrum export its private keys and import them \(.asBatch)"

    static let watchOnlyFile: CofferError = CofferError(
        .badInput, "the file has xpubs, as a watch-only wallet or a multisig has, and no whole private key",
        advice: "have the wallet export its words or root xprv; if this is a multisig, \(.registerDescriptor)")

    static func unreadWallet(_ kind: String, hint: Phrase) -> CofferError {
        CofferError(.badInput, "the file is \(kind), which Coffer does not read", advice: hint)
    }

    static func notPrivate(_ kind: String) -> CofferError {
        CofferError(
            .badInput, "this is \(kind), not a private key", hint: "have its wallet export the private key or the words"
        )
    }
}
