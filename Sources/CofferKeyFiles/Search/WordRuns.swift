import CofferEncoding

/// Finds the stretches of a text that are made of BIP-39 words.
///
/// A stretch is always taken whole, mistyped words included. The first 12 of 24 words pass the checksum one time in 16,
/// so a search for any part that passes would give another wallet.
struct WordRuns {
    /// The stretches that are long enough, and have few enough other words, to be a phrase or a part of one.
    private(set) var ranges: [(range: Range<Int>, count: Int)] = []
    /// The offset of a setting such as `MNEMONIC_PASSPHRASE=…` that has a value.
    private(set) var passphrase: Int?

    private let text: UnsafeRawBufferPointer
    /// Where the next stretch would begin, which takes in a number before its first word.
    private var start: Int = 0
    /// The stretch in progress: its end, and how many words it has in all, outside the lists, and in its last piece.
    private var run: (end: Int, count: Int, unknown: Int, last: Int)?
    private var wordsLeft: Int = 20_000

    init(in text: UnsafeRawBufferPointer) throws {
        self.text = text
        var position = 0
        while position < text.count {
            let end = text[position...].firstIndex { $0.isLineEnd || $0.isOne(of: "\"=:") } ?? text.count
            if text[position..<end].contains(where: { $0.isASCIILetter || $0 >= 0x80 }) { try read(position..<end) }
            position = end + 1
        }
        endRun(at: text.count)
    }

    /// Reads a piece of a line that has letters: a label, a value, or the whole line.
    private mutating func read(_ range: Range<Int>) throws {
        let piece = text.part(range)
        let after = text[range.upperBound...].drop { $0.isOne(of: "\" \t") }
        if after.first?.isOne(of: "=:") == true {
            let hasValue = after.dropFirst().drop { $0.isOne(of: " \t\"'") }.first.map {
                $0 > 0x20 && !$0.isOne(of: ",}")
            }
            if piece.count <= 80, hasValue == true, Label(piece).namesPassphrase { passphrase = range.lowerBound }
            return endRun(at: range.upperBound)
        }
        let isHeading = piece.count <= 40 && Label(piece).isHeading
        guard !isHeading, !Self.hasLongWord(piece), let words = try TypedWords(piece), words.count > 0 else {
            return endRun(at: range.upperBound)
        }
        wordsLeft -= words.count
        guard wordsLeft >= 0 else {
            throw CofferError(
                .badInput, "the file has too much other text", hint: "copy the key into a file of its own")
        }
        // An empty line ends a stretch, unless the lines around it are alike, as in a list with double spacing.
        let gap = text.part((run?.end ?? range.lowerBound)..<range.lowerBound)
        let followsEmptyLine = gap.line(at: gap.count) > 2
        if let run, followsEmptyLine, run.last != words.count { endRun(at: run.end) }
        let unknown = words.nearestList.unknown.count
        let isListed =
            2 * unknown < words.count && unknown <= max(1, words.count / 4) || Self.isMostOfPhrase(words.count, unknown)
        guard isListed || words.count == 1 && run?.last == 1 else { return endRun(at: range.upperBound) }
        run = (range.upperBound, (run?.count ?? 0) + words.count, (run?.unknown ?? 0) + unknown, words.count)
    }

    private mutating func endRun(at next: Int) {
        if let run, run.count >= 6, run.unknown <= (run.count + 1) / 6 || Self.isMostOfPhrase(run.count, run.unknown) {
            ranges.append((start..<run.end, run.count))
        }
        (run, start) = (nil, next)
    }

    /// Prose seldom has so many listed words so close together, so this is a phrase even if it is badly damaged.
    private static func isMostOfPhrase(_ count: Int, _ unknown: Int) -> Bool {
        count - unknown >= 9 && 3 * unknown <= count
    }

    private static func hasLongWord(_ piece: UnsafeRawBufferPointer) -> Bool {
        var length = 0
        return piece.contains { byte in
            length = byte.isAlphanumeric ? length + 1 : 0
            return length >= 26
        }
    }
}
