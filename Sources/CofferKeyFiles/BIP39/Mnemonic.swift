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
        guard let diagnosis = Self.diagnosis(in: words) else { return nil }
        throw diagnosis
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
    private static func diagnosis(in words: TypedWords) -> CofferError? {
        func unknownWords(to list: WordList, _ spelling: WordList.Spelling) -> (language: String, positions: [Int]) {
            (list.language, (0..<words.count).filter { words.index(at: $0, in: list, spelling) == nil })
        }
        let readings = [.withoutAccents, .firstFourLetters].flatMap { spelling in
            WordList.all.map { unknownWords(to: $0, spelling) }
        }
        guard let (language, unknown) = readings.min(by: { $0.positions.count < $1.positions.count }),
            words.count >= 3, 2 * unknown.count < words.count
        else { return nil }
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
            hint: "check their order, and each against the original; Electrum's and LND's phrases are not BIP-39")
    }
}
