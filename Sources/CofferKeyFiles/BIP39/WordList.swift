import CofferEncoding
import CofferSecrets

/// A list of BIP-39's or SLIP-39's words, in NFKD. The text is static data, cut into words when first needed.
struct WordList: @unchecked Sendable {
    /// How freely a word may be written. In each list, each spelling still tells every word from the others.
    enum Spelling: CaseIterable {
        case exact
        case withoutAccents
        /// Only the first four letters are given, as on steel backup plates.
        case firstFourLetters
    }

    let language: String
    let words: [UnsafeRawBufferPointer]
    private let indicesByInitial: [UInt8: [Int]]

    init(language: String, text: StaticString) {
        let words = UnsafeRawBufferPointer(start: text.utf8Start, count: text.utf8CodeUnitCount)
            .split(whereSeparator: \.isASCIISpace).map(UnsafeRawBufferPointer.init(rebasing:))
        (self.language, self.words) = (language, words)
        indicesByInitial = Dictionary(grouping: words.indices) { words[$0].initial }
    }

    /// The index of a word that is in NFKD and lower case, and not empty.
    func index(of typed: UnsafeRawBufferPointer, _ spelling: Spelling) -> Int? {
        indicesByInitial[typed.initial]?.first { index in
            spelling == .exact || !typed[0].isASCIILetter
                ? constantTimeEqual(words[index], typed)
                : typed.hasLetters(of: words[index], upTo: spelling == .firstFourLetters ? 4 : .max)
        }
    }
}

extension UnsafeRawBufferPointer {
    /// The byte that words are grouped by: the first letter, or the last byte of a first character that has three
    /// bytes.
    fileprivate var initial: UInt8 { self[0].isASCIILetter || count < 3 ? self[0] : self[2] }

    /// Whether this is the first letters of a Latin word, apart from the accents of both.
    fileprivate func hasLetters(of word: UnsafeRawBufferPointer, upTo limit: Int) -> Bool {
        var (mine, theirs, letters) = (0, 0, 0)
        while true {
            // In NFKD an accent follows its letter as two bytes, of which the first is 0xCC.
            while mine < count, self[mine] == 0xCC { mine += 2 }
            while theirs < word.count, word[theirs] == 0xCC { theirs += 2 }
            if theirs == word.count || letters == limit { return mine == count }
            guard mine < count, self[mine] == word[theirs] else { return false }
            (mine, theirs, letters) = (mine + 1, theirs + 1, letters + 1)
        }
    }
}
