import CofferEncoding

/// The words before a value, such as `export DEPLOYER_PRIVATE_KEY=` or `Address:`. It is a view of secret memory.
struct Label {
    private let text: UnsafeRawBufferPointer

    /// Labels are short. The limit keeps a long line from being read again for each value on it.
    private static let limit: Int = 80

    init(_ text: UnsafeRawBufferPointer) {
        self.text = text
    }

    /// The label at the end of `gap`, which is the text between the last value and this one. If the value's own line has
    /// no letters before it, the label is the nearest line above that has some. Nil if none has.
    ///
    /// A table's header gives an empty label, since any of its headings may be the value's.
    init?(endOf gap: UnsafeRawBufferPointer) {
        guard let last = gap.lastIndex(where: \.isASCIILetter) else { return nil }
        let isOnOwnLine = !gap[last...].contains(where: \.isLineEnd)
        let reach = gap[max(0, last - Self.limit)...last]
        let before = reach.lastIndex { $0.isLineEnd || isOnOwnLine && $0.isOne(of: ",;{#|") }
        let label = gap.part((before.map { $0 + 1 } ?? reach.startIndex)...last)
        let isHeader = !isOnOwnLine && label.trimmed.contains { $0.isOne(of: ",;|\t") }
        text = isHeader ? label.part(..<0) : label
    }

    /// Whether it says that a wallet's private key or phrase follows. `SECRET_KEY` does not: web frameworks keep 64 hex
    /// digits under that name too.
    var namesKey: Bool { mentionsKey && !namesOtherSecret }

    /// Whether it is a phrase's heading. "Secret key" is made of listed words, and must not pass for a part of the phrase.
    var isHeading: Bool { namesKey || mentions("secretkey") }

    /// Whether it says that what follows is no wallet's key, as `API_KEY` and `TX_HASH` do. `DEPLOYER` leaves that open.
    var rulesOutKey: Bool { !mentionsKey && (namesOtherSecret || namesPublicValue && !hasKeyWord) }

    /// Whether it is that of a word that BIP-39 mixes into the phrase. `DB_PASSWORD` is not.
    var namesPassphrase: Bool {
        mentions("passphrase", "13thword", "25thword", "extraword", "extensionword", "seedextension")
            || mentions("password") && (mentions("mnemonic", "seed", "bip39") || words.count { _ in true } == 1)
    }

    var mentionsAddress: Bool { mentions("addr") }

    private var mentionsKey: Bool { mentions("privatekey", "privkey", "mnemonic", "seedphrase", "recoveryphrase") }

    private var hasKeyWord: Bool { hasWord(among: ["key", "keys", "pk", "sk", "secret", "private", "priv"]) }

    /// Whether it is that of another kind of key, or of something that is only about a key.
    private var namesOtherSecret: Bool {
        hasWord(among: [
            "api", "jwt", "session", "cookie", "webhook", "hmac", "aes", "encryption", "encrypted", "public", "pub",
            "hash", "sha", "sha256", "id", "checksum", "password", "ed25519", "bls", "p256",
        ])
    }

    private var namesPublicValue: Bool {
        hasWord(among: [
            "url", "http", "https", "wss", "tx", "txid", "transaction", "block", "salt", "merkle", "digest", "pubkey",
        ])
    }

    /// Whether an address under this label is given as the key's own, and not as a token's or a recipient's. It is if
    /// the label has only general words and those of the key's label, as `DEPLOYER_ADDRESS` beside
    /// `DEPLOYER_PRIVATE_KEY`.
    func namesOwnAddress(ofKeyUnder key: Label?) -> Bool {
        // What follows a key's label may be the first digits of a key that is broken over lines.
        guard mentionsAddress || !mentionsKey && !hasKeyWord else { return false }
        return words.allSatisfy { word in
            Self.generalWords.contains(where: word.equalsIgnoringCase) || word.allSatisfy(\.isASCIIDigit)
                || key?.words.contains { $0.elementsEqual(word) { $0 | 0x20 == $1 | 0x20 } } == true
        }
    }

    private static let generalWords: [String] = [
        "address", "addr", "account", "wallet", "public", "private", "key", "export", "const", "set", "the", "your",
        "my", "is", "first", "new", "generated", "receive", "receiving", "eth", "ethereum", "evm", "btc", "bitcoin",
        "legacy", "segwit", "native", "nested", "taproot", "bech", "bech32", "p2pkh", "p2wpkh", "p2sh", "p2tr",
        "compressed",
        "uncompressed", "checksum", "vanity", "hex",
    ]

    /// Its words, which also end where a capital follows a small letter.
    private var words: some Sequence<UnsafeRawBufferPointer> {
        sequence(state: 0) { [text] position -> UnsafeRawBufferPointer? in
            guard let start = text[position...].firstIndex(where: \.isAlphanumeric) else { return nil }
            let end = (start + 1..<text.count).first { index in
                !text[index].isAlphanumeric || text[index - 1] >= 0x61 && (0x41...0x5A).contains(text[index])
            }
            position = end ?? text.count
            return text.part(start..<position)
        }
    }

    private func hasWord(among list: [String]) -> Bool {
        words.contains { list.contains(where: $0.equalsIgnoringCase) }
    }

    /// Whether its letters and digits spell one of these, whatever stands between them.
    private func mentions(_ names: String...) -> Bool {
        text.indices.contains { start in
            names.contains { text[start...].lazy.filter(\.isAlphanumeric).map { $0 | 0x20 }.starts(with: $0.utf8) }
        }
    }
}
