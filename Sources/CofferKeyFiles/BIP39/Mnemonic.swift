import CofferCrypto
import CofferEncoding
import CofferSecrets

/// A BIP-39 phrase whose checksum holds.
struct Mnemonic {
    let language: String
    /// The words as the list spells them, joined by spaces. The seed is derived from this, so that an abbreviated word
    /// or a missing accent does not change it.
    private let sentence: SecretBytes

    private static let lengths: [Int] = [12, 15, 18, 21, 24]

    /// Nil if the text is not made of BIP-39 words at all; an error if it is, but is no valid phrase.
    init?(_ text: UnsafeRawBufferPointer) throws {
        guard let words = try TypedWords(text) else { return nil }
        let isWhole = Self.lengths.contains(words.count) && !words.isMisnumbered
        for spelling in WordList.Spelling.allCases where isWhole {
            // The lists share words, so only the checksum can tell the language. Two languages that give the same
            // sentence also give the same seed.
            let readings = try WordList.all.compactMap { try Mnemonic(words, in: $0, spelling) }
            guard let reading = readings.first else { continue }
            guard readings.allSatisfy({ $0.sentence.equals(reading.sentence) }) else {
                throw CofferError(
                    .badInput, "the words can be read as \(readings.map(\.language).listed(with: "or"))",
                    hint: "write each word in full, with its accents")
            }
            self = reading
            return
        }
        guard let diagnosis = try Self.diagnosis(in: words) else { return nil }
        throw diagnosis
    }

    /// Whether Electrum would take the words for a phrase of its own, from which it derives other keys. One in 16 of its
    /// older phrases passes BIP-39's checksum, and one BIP-39 phrase in 200 passes Electrum's check.
    var isAlsoElectrums: Bool { get throws { try Self.isElectrums(sentence) } }

    /// Electrum marks a phrase by the first digits of an HMAC: 01, 100, 101 or 102. It hashes the words without accents.
    private static func isElectrums(_ sentence: SecretBytes) throws -> Bool {
        let plain = try sentence.withBytes { text in
            try SecretBytes(capacity: text.count) { plain in
                var count = 0
                for index in text.indices where text[index] != 0xCC && (index == 0 || text[index - 1] != 0xCC) {
                    plain[count] = text[index]
                    count += 1
                }
                return count
            }
        }
        let hash = try SecretBytes(count: HMAC.sha512.count) { hash in
            try Array("Seed version".utf8).withUnsafeBytes { key in
                try plain.withBytes { try HMAC.sha512.authenticate($0, key: key, into: hash) }
            }
        }
        return hash.withBytes { $0[0] == 0x01 || $0[0] == 0x10 && $0[1] >> 4 <= 2 }
    }

    func seed(passphrase: SecretBytes?) throws -> SecretBytes {
        // Every passphrase gives some wallet, so one in UTF-16 without a byte order mark must not pass for UTF-8.
        guard let passphrase = try (passphrase ?? SecretBytes(copying: [])).normalized(.nfkd),
            !passphrase.withBytes({ $0.contains(0) })
        else {
            throw CofferError(.badInput, "the BIP-39 passphrase is not valid UTF-8", hint: "save its file as UTF-8")
        }
        return try SecretBytes(copying: "mnemonic".utf8).appending(passphrase).withBytes { salt in
            try PasswordKDF.pbkdf2(hash: "SHA512", rounds: 2048).derive(64, from: sentence, salt: salt)
        }
    }

    /// Nil unless every word is in this list and the checksum holds.
    private init?(_ words: TypedWords, in list: WordList, _ spelling: WordList.Spelling) throws {
        var isValid = false
        sentence = try SecretBytes(capacity: 64 * words.count) { sentence in
            var length = 0
            let bits = try SecretBytes(capacity: 33) { bits in
                for position in 0..<words.count {
                    guard let index = words.index(at: position, in: list, spelling) else { return 0 }
                    for bit in 0..<11 {
                        let place = 11 * position + bit
                        bits[place / 8] |= UInt8(index >> (10 - bit) & 1) << (7 - place % 8)
                    }
                    UnsafeMutableRawBufferPointer(rebasing: sentence[length...]).copyMemory(from: list.words[index])
                    length += list.words[index].count + 1
                    sentence[length - 1] = 0x20
                }
                return words.count * 4 / 3 + 1
            }
            isValid = try !bits.isEmpty && Self.endsInChecksum(bits)
            return max(0, length - 1)
        }
        guard isValid else { return nil }
        language = list.language
    }

    /// Checks BIP-39's checksum, which is at the top of the last byte: one bit of the entropy's SHA-256 for each four
    /// bytes of entropy.
    private static func endsInChecksum(_ bits: SecretBytes) throws -> Bool {
        let count = bits.count - 1
        return try bits.withBytes { bits in
            var hasher = SHA256()
            hasher.update(bits.part(..<count))
            return try SecretBytes(count: 32) { hasher.finalize(into: $0) }
                .withBytes { ($0[0] ^ bits[count]) >> (8 - count / 4) == 0 }
        }
    }

    /// Says what is wrong with the words, by the list that has most of them. It suggests no correction, since that
    /// would reveal a word.
    private static func diagnosis(in words: TypedWords) throws -> CofferError? {
        let (language, unknown) = words.nearestList
        // SLIP-39's list shares about half of its words with BIP-39's.
        if [20, 33].contains(words.count), (3...words.count - 3).contains(unknown.count) {
            return CofferError(
                .badInput, "there are \(words.count) words that are not BIP-39's, as in a share of SLIP-39",
                hint: "Coffer imports no key from shares: send the coins from the wallet that they belong to")
        }
        guard words.count >= 3, 2 * unknown.count < words.count else { return nil }
        if unknown.isEmpty, words.count >= 12, try isElectrums(words.sentence()) {
            return CofferError(
                .badInput, "the words are an Electrum phrase and not BIP-39, unless one of them is mistyped",
                advice: CofferError.fromElectrum)
        }
        guard unknown.isEmpty else {
            let places = unknown.map { String($0 + 1) }.listed()
            return CofferError(
                .badInput,
                "\(unknown.count == 1 ? "word \(places) is" : "words \(places) are") not in BIP-39's \(language) list",
                hint: "check the spelling, and that the file holds nothing but the words")
        }
        guard lengths.contains(words.count) else {
            return CofferError(
                .badInput, "there are \(words.count) words, and a BIP-39 phrase has 12, 15, 18, 21 or 24",
                hint: "look for a word that is missing or repeated; a passphrase goes in the password file")
        }
        guard !words.isMisnumbered else {
            return CofferError(
                .badInput, "the words' numbers do not run from 1 to \(words.count), so their order is not known",
                hint: "correct the numbers, or leave them out")
        }
        return CofferError(
            .badInput, "the \(words.count) words are all in BIP-39's \(language) list, but their checksum is wrong",
            hint: "check their order, and each against the original; LND's phrases are not BIP-39")
    }
}
