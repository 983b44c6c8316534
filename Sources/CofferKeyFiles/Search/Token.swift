import CofferCrypto
import CofferEncoding
import CofferSecrets

/// A run of letters and digits that has the form of a key or an address. It is a view of secret memory.
struct Token {
    enum Form {
        /// 64 hex digits, which may as well be a hash.
        case hex
        /// The length and first letters of a WIF key, an extended private key or a BIP-38 key.
        case base58Key
        case address
        /// Nearly a key, under a label that says that it is one.
        case damaged
    }

    let form: Form
    let text: UnsafeRawBufferPointer
    let range: Range<Int>
    let line: Int
    /// A value with no label of its own has that of the one before it, if that has the same form, as in a list.
    let label: Label?

    /// Every token of a text, in order.
    static func all(in text: UnsafeRawBufferPointer) throws -> [Token] {
        var tokens: [Token] = []
        var (position, gapStart, line) = (0, 0, 1)
        while let start = text[position...].firstIndex(where: \.isAlphanumeric) {
            position = text[start...].firstIndex { !$0.isAlphanumeric } ?? text.count
            guard position - start >= 26 else { continue }
            let (word, gap) = (text.part(start..<position), text.part(gapStart..<start))
            (line, gapStart) = (line + gap.line(at: gap.count) - 1, position)
            let label = Label(endOf: gap)
            guard let form = try form(of: word) ?? form(of: word, under: label),
                // In a descriptor, 64 digits are a public key.
                form != .hex || gap.last != UInt8(ascii: "(") || label?.namesKey == true
            else { continue }
            let inherited = tokens.last.flatMap { $0.form == form ? $0.label : nil }
            tokens.append(Token(form: form, text: word, range: start..<position, line: line, label: label ?? inherited))
        }
        return tokens
    }

    /// Whether it is an Ethereum address without its `0x`, as keystores and geth write one.
    var lacksPrefix: Bool { form == .address && Self.isBareAddress(text) }

    var isExtendedKey: Bool { form == .base58Key && text.part(1...).begins(with: "prv") }

    /// The key, or the error that says why the token is none. `whole` is the text that it is part of.
    func key(in whole: UnsafeRawBufferPointer) throws -> ImportedKey {
        if let key = try ImportedKey(bare: BareKey(text)) { return key }
        // With blanks for all else, the error gives the token's true line and column.
        let alone = try SecretBytes(count: range.upperBound) { alone in
            for index in alone.indices {
                alone[index] = range.contains(index) || whole[index].isLineEnd ? whole[index] : 0x20
            }
        }
        throw try alone.withBytes { try BareKey($0).diagnosis }
    }

    /// The derivation path that stands on the token's line, as in Core's `hdkeypath=m/0'/0'/5'`.
    func path(in whole: UnsafeRawBufferPointer) -> DerivationPath? {
        let before = whole[max(0, range.lowerBound - 200)..<range.lowerBound]
        let after = whole[range.upperBound...].prefix(400).prefix { !$0.isLineEnd }
        let line = whole.part((before.lastIndex(where: \.isLineEnd) ?? before.startIndex)..<after.endIndex)
        guard let start = line.range(of: "m/")?.upperBound else { return nil }
        let steps = line[start...].prefix(40).prefix { $0.isASCIIDigit || $0.isOne(of: "/'hH") }
        return try? DerivationPath(parsing: String(decoding: steps, as: UTF8.self))
    }

    /// The form of a word that is something only by its label.
    private static func form(of word: UnsafeRawBufferPointer, under label: Label?) -> Form? {
        guard let label else { return nil }
        if label.namesKey { return isNearlyKey(word) && !isBareAddress(word) ? .damaged : nil }
        return label.mentionsAddress && isBareAddress(word) ? .address : nil
    }

    private static func isBareAddress(_ word: UnsafeRawBufferPointer) -> Bool {
        word.count == 40 && word.allSatisfy { Hex.value(of: $0) != nil }
    }

    private static func isNearlyKey(_ word: UnsafeRawBufferPointer) -> Bool {
        let isNearlyHex = word.count { Hex.value(of: $0) == nil } <= word.count / 10
        return isNearlyHex || (48...55).contains(word.count) && word[0].isOne(of: "5KL9c")
            || word.part(1...).begins(with: "prv")
    }

    private static func form(of word: UnsafeRawBufferPointer) throws -> Form? {
        let digits = Hex.droppingPrefix(word)
        if digits.allSatisfy({ Hex.value(of: $0) != nil }) {
            return digits.count == 64 ? .hex : digits.count == 40 && word.count == 42 ? .address : nil
        }
        switch word.count {
        case 51...52 where word[0].isOne(of: "5KL9c"),
            58 where word.begins(with: "6P"),
            111 where word.part(1...).begins(with: "prv"):
            return word.allSatisfy(Base58.isDigit) ? .base58Key : nil
        case ...35:
            let payload = try SecretBytes(base58Check: word)
            return payload.count == 21 && payload.withBytes { [0x00, 0x05, 0x6F, 0xC4].contains($0[0]) }
                ? .address : nil
        default: return word.count <= 64 && word.isBech32Address ? .address : nil
        }
    }
}
