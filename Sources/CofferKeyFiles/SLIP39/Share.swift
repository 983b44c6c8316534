import CofferEncoding
import CofferSecrets

/// One share of SLIP-39. Only its value is secret.
package struct Share: Sendable {
    /// What all the shares of one secret have in common.
    package struct Family: Equatable, Sendable {
        /// Fifteen random bits, which show in a share's first two words.
        package let identifier: Int
        let isExtendable: Bool
        let iterationExponent: Int
        package let groupThreshold: Int
        package let groupCount: Int
    }

    package let family: Family
    /// Counted from 0, as `index` is. Coffer's own shares are all in one group.
    package let group: Int
    package let index: Int
    /// How many shares of this group are needed.
    package let threshold: Int
    let value: SecretBytes

    private static let headerWords: Int = 4
    private static let wordsOfRecoveryShare: Int = 33
    private static let wordsInARow: Int = 6

    /// The words, in rows.
    package func text() throws -> SecretBytes {
        try words().withBytes { bytes in
            let words = bytes.assumingMemoryBound(to: UInt16.self)
            return try SecretBytes(capacity: 9 * words.count) { text in
                var count = 0
                for (position, word) in words.enumerated() {
                    let letters = WordList.slip39.words[Int(word)]
                    UnsafeMutableRawBufferPointer(rebasing: text[count...]).copyMemory(from: letters)
                    let endsRow = (position + 1) % Self.wordsInARow == 0 || position == words.count - 1
                    text[count + letters.count] = endsRow ? .lineFeed : UInt8(ascii: " ")
                    count += letters.count + 1
                }
                return count
            }
        }
    }

    /// The index of each word, as a `UInt16`: the header, the value with zero bits before it, and the checksum.
    private func words() throws -> SecretBytes {
        let valueWords = (8 * value.count + 9) / 10
        let fields = [
            (family.identifier, 15), (family.isExtendable ? 1 : 0, 1), (family.iterationExponent, 4), (group, 4),
            (family.groupThreshold - 1, 4), (family.groupCount - 1, 4), (index, 4), (threshold - 1, 4),
        ]
        let header = fields.reduce(0) { $0 << $1.1 | $1.0 }
        return try SecretBytes(count: 2 * (Self.headerWords + valueWords + RS1024.wordCount)) { memory in
            let words = memory.bindMemory(to: UInt16.self)
            for position in 0..<Self.headerWords { words[position] = UInt16(header >> (30 - 10 * position) & 1023) }
            let firstBit = 10 * (Self.headerWords + valueWords) - 8 * value.count
            value.withBytes { value in
                for bit in 0..<8 * value.count {
                    let place = firstBit + bit
                    words[place / 10] |= UInt16(value[bit / 8] >> (7 - bit % 8) & 1) << (9 - place % 10)
                }
            }
            let checksum = RS1024.residue(of: UnsafeBufferPointer(words), isExtendable: family.isExtendable)
            for offset in 0..<RS1024.wordCount {
                words[words.count - 1 - offset] = UInt16(checksum >> (10 * offset) & 1023)
            }
        }
    }
}

extension Share {
    /// Reads a share as people type it: in any case, numbered or not, in full or by four letters, under a title, and
    /// with notes on lines that begin with `#`. An error names a word by its place, and never shows it.
    package init(parsing saved: SecretBytes) throws {
        self = try scrubbing(.deep) {
            let words = try Self.indices(ofWordsIn: saved)
            return try words.withBytes { try Share(words: $0.assumingMemoryBound(to: UInt16.self)) }
        }
    }

    private static func indices(ofWordsIn saved: SecretBytes) throws -> SecretBytes {
        let text = try saved.plainText().withoutComments()
        guard let typed = try text.withBytes(words(belowTitleOf:)) else {
            throw CofferError(
                .badInput, "it holds more than one share, or other text",
                hint: "give each share a file of its own, with a # before every line that is not its words")
        }
        guard !typed.isMisnumbered else {
            throw CofferError(.badInput, "the numbers of the share's words contradict each other", hint: compare)
        }
        return try SecretBytes(count: 2 * typed.count) { memory in
            let words = memory.bindMemory(to: UInt16.self)
            for position in words.indices {
                guard let index = index(at: position, of: typed) else {
                    throw CofferError(
                        .badInput, "the share is mistyped: word \(position + 1) is not in SLIP-39's list",
                        hint: "\(compare); a note needs a # before it")
                }
                words[position] = UInt16(index)
            }
        }
    }

    /// What stands before a line end or a colon is a title if it has a word that is not in the list, and as many words
    /// follow as a share has. Otherwise all the words are given. The checksum still judges them.
    private static func words(belowTitleOf text: UnsafeRawBufferPointer) throws -> TypedWords? {
        guard let all = try TypedWords(text.trimmed) else { return nil }
        guard all.count > wordsOfRecoveryShare else { return all }
        let text = text.trimmed
        for end in text.indices where text[end].isLineEnd || text[end].isOne(of: ":") {
            guard let rest = try TypedWords(text.part(end...)), rest.count >= wordsOfRecoveryShare else { break }
            guard rest.count == wordsOfRecoveryShare, let title = try TypedWords(text.part(..<end)) else { continue }
            return (0..<title.count).contains { index(at: $0, of: title) == nil } ? rest : all
        }
        return all
    }

    private static func index(at position: Int, of typed: TypedWords) -> Int? {
        typed.index(at: position, in: .slip39, .exact) ?? typed.index(at: position, in: .slip39, .firstFourLetters)
    }

    private init(words: UnsafeBufferPointer<UInt16>) throws {
        let valueBits = 10 * (words.count - Self.headerWords - RS1024.wordCount)
        guard valueBits >= 128, valueBits % 16 <= 8 else { throw Self.wrongLength(words.count) }
        var header = words.prefix(Self.headerWords).reduce(0) { $0 << 10 | Int($1) }
        func takeLast(_ bits: Int) -> Int {
            defer { header >>= bits }
            return header & (1 << bits - 1)
        }
        (threshold, index) = (takeLast(4) + 1, takeLast(4))
        let (groupCount, groupThreshold) = (takeLast(4) + 1, takeLast(4) + 1)
        group = takeLast(4)
        let (exponent, isExtendable) = (takeLast(4), takeLast(1) == 1)
        family = Family(
            identifier: header, isExtendable: isExtendable, iterationExponent: exponent, groupThreshold: groupThreshold,
            groupCount: groupCount)
        try Self.checkChecksum(of: words, isExtendable: isExtendable)

        let padding = valueBits % 16
        guard words[Self.headerWords] >> (10 - padding) == 0, groupThreshold <= groupCount else {
            throw CofferError(
                .badInput, "the words pass their checksum, but are not a share of SLIP-39",
                hint: "check the program that wrote them")
        }
        value = try SecretBytes(count: valueBits / 16 * 2) { value in
            for bit in 0..<8 * value.count {
                let place = 10 * Self.headerWords + padding + bit
                value[bit / 8] |= UInt8(words[place / 10] >> (9 - place % 10) & 1) << (7 - bit % 8)
            }
        }
    }

    /// It points to a word and offers no correction, since a guess could turn a damaged share into a wrong one.
    private static func checkChecksum(of words: UnsafeBufferPointer<UInt16>, isExtendable: Bool) throws {
        guard RS1024.residue(of: words, isExtendable: isExtendable) != 0 else { return }
        guard [20, 33].contains(words.count) else { throw wrongLength(words.count) }
        // The flag that chooses the checksum lies in a word that may be the wrong one.
        let suspect = [isExtendable, !isExtendable].lazy.compactMap {
            RS1024.faultyWord(residue: RS1024.residue(of: words, isExtendable: $0), among: words.count)
        }.first
        let cause = suspect.map { "word \($0 + 1) is most likely wrong" } ?? "words are wrong or out of order"
        throw CofferError(.badInput, "the share is mistyped: its checksum fails, and \(cause)", hint: compare)
    }

    private static let compare: String = "compare it with the printed page, word by word"

    private static func wrongLength(_ count: Int) -> CofferError {
        CofferError(.badInput, "it has \(count.counted("word")), and a recovery share has 33", hint: compare)
    }
}
