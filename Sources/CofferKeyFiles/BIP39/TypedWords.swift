import CofferEncoding
import CofferSecrets

/// The words in a text, in their order, however they are separated or numbered.
struct TypedWords {
    /// The position of one word in the text. A word's length tells something about the word, so entries stay in secret
    /// memory too.
    private struct Entry {
        let range: Range<Int>
        /// The number that is written before the word.
        let number: Int?
    }

    /// Twice the words of the longest phrase, so that two phrases in one file are still counted.
    private static let capacity: Int = 50

    private let text: SecretBytes
    private let entries: SecretBytes
    /// Whether the numbers that stand before the words contradict each other.
    private(set) var isMisnumbered: Bool = false

    var count: Int { entries.count / MemoryLayout<Entry>.stride }

    /// Nil if the text is not UTF-8, or far too long for a phrase.
    init?(_ typed: UnsafeRawBufferPointer) throws {
        guard typed.count <= 8192, let text = try SecretBytes(copying: typed).normalized(.nfkd, foldingCase: true)
        else { return nil }
        var (count, isMisnumbered) = (0, false)
        entries = try SecretBytes(capacity: Self.capacity * MemoryLayout<Entry>.stride) { memory in
            let slots = memory.bindMemory(to: Entry.self)
            count = text.withBytes { Self.split($0, into: slots) }
            isMisnumbered = !Self.putInOrder(.init(rebasing: slots[..<count]))
            return count * MemoryLayout<Entry>.stride
        }
        guard count < Self.capacity else { return nil }
        (self.text, self.isMisnumbered) = (text, isMisnumbered)
    }

    /// The index in `list` of the word at `position`.
    func index(at position: Int, in list: WordList, _ spelling: WordList.Spelling) -> Int? {
        entries.withBytes { entries in
            let range = entries.assumingMemoryBound(to: Entry.self)[position].range
            return text.withBytes { list.index(of: $0.part(range), spelling) }
        }
    }

    /// The list that has most of the words, and the positions of those that it lacks.
    var nearestList: (language: String, unknown: [Int]) {
        var nearest = (language: "", unknown: Array(0...count))
        for spelling in [WordList.Spelling.withoutAccents, .firstFourLetters] {
            for list in WordList.all where !nearest.unknown.isEmpty {
                let unknown = (0..<count).filter { index(at: $0, in: list, spelling) == nil }
                if unknown.count < nearest.unknown.count { nearest = (list.language, unknown) }
            }
        }
        return nearest
    }

    /// The words as they were typed, joined by spaces.
    func sentence() throws -> SecretBytes {
        try SecretBytes(capacity: text.count + count) { sentence in
            var length = 0
            entries.withBytes { entries in
                text.withBytes { text in
                    for entry in entries.assumingMemoryBound(to: Entry.self) {
                        UnsafeMutableRawBufferPointer(rebasing: sentence[length...]).copyMemory(
                            from: text.part(entry.range))
                        length += entry.range.count + 1
                        sentence[length - 1] = 0x20
                    }
                }
            }
            return max(0, length - 1)
        }
    }

    private static func split(_ text: UnsafeRawBufferPointer, into slots: UnsafeMutableBufferPointer<Entry>) -> Int {
        var (count, position) = (0, 0)
        var number: Int?
        while position < text.count, count < slots.count {
            let start = position
            if text[start].isASCIIDigit {
                position = text[start...].firstIndex { !$0.isASCIIDigit } ?? text.count
                number = text[start..<position].prefix(9).reduce(0) { 10 * $0 + Int($1 & 0xF) }
                continue
            }
            if let length = separatorLength(text.part(start...)) {
                position += length
                continue
            }
            if (0xE4...0xE9).contains(text[start]) {
                position += 3  // A Chinese character is a word, with or without spaces.
            } else {
                repeat { position += 1 } while position < text.count && separatorLength(text.part(position...)) == nil
            }
            slots[count] = Entry(range: start..<position, number: number)
            (count, number) = (count + 1, nil)
        }
        return count
    }

    /// All of ASCII but its letters separates words, as do dashes, bullets and East Asian punctuation.
    private static func separatorLength(_ text: UnsafeRawBufferPointer) -> Int? {
        if text[0] < 0x80 { return text[0].isASCIILetter ? nil : 1 }
        if text[0] == 0xC2 { return 2 }
        return text[0] == 0xE2 || text[0] == 0xE3 && text[1] == 0x80 ? 3 : nil
    }

    /// Sorts the words by their numbers if every word has one, since a card in two columns is copied as 1, 7, 2, 8.
    /// Returns false if the numbers do not run from 1 to the count.
    private static func putInOrder(_ entries: UnsafeMutableBufferPointer<Entry>) -> Bool {
        guard entries.allSatisfy({ $0.number != nil }),
            zip(entries, entries.dropFirst()).contains(where: { $0.number ?? 0 > $1.number ?? 0 })
        else { return true }
        for position in entries.indices {
            guard let found = entries[position...].firstIndex(where: { $0.number == position + 1 }) else {
                return false
            }
            entries.swapAt(position, found)
        }
        return true
    }
}
