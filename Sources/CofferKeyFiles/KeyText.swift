import CofferEncoding
import CofferSecrets

// Helpers for parsing text in secret memory. Each result is a view of the same memory, and never a copy.
extension UnsafeRawBufferPointer {
    func part(_ range: some RangeExpression<Int>) -> UnsafeRawBufferPointer {
        UnsafeRawBufferPointer(rebasing: self[range.relative(to: indices)])
    }

    func trimming(where isPadding: (UInt8) -> Bool) -> UnsafeRawBufferPointer {
        guard let start = firstIndex(where: { !isPadding($0) }), let last = lastIndex(where: { !isPadding($0) }) else {
            return part(..<0)
        }
        return part(start...last)
    }

    var trimmed: UnsafeRawBufferPointer { trimming(where: \.isASCIISpace) }

    var trimmedOfQuotes: UnsafeRawBufferPointer { trimming { $0.isASCIISpace || $0.isOne(of: "\"'`") } }

    /// The first place of `text` at or after `start`.
    func range(of text: String, from start: Int = 0) -> Range<Int>? {
        let wanted = Array(text.utf8)
        var index = start
        while index + wanted.count <= count {
            if self[index] == wanted[0], part(index...).starts(with: wanted) { return index..<index + wanted.count }
            index += 1
        }
        return nil
    }

    func begins(with text: String) -> Bool { starts(with: text.utf8) }

    /// Whether the bytes equal `text` in any letter case. `text` must be lower-case ASCII.
    func equalsIgnoringCase(_ text: String) -> Bool {
        elementsEqual(text.utf8) { ($0.isASCIILetter ? $0 | 0x20 : $0) == $1 }
    }

    func beginsInAnyCase(with text: String) -> Bool {
        part(..<Swift.min(text.utf8.count, count)).equalsIgnoringCase(text)
    }

    /// Whether the text looks like a Bech32 address; its checksum is not checked. The prefix is not enough, since a key
    /// in hex can begin with bc1 too.
    var isBech32Address: Bool {
        ["bc1", "tb1", "bcrt1"].contains(where: beginsInAnyCase) && 4 * self.count { Hex.value(of: $0) == nil } > count
    }

    /// Whether a word has the length and first letters of an extended public key; its checksum is not checked.
    var hasXpub: Bool {
        var start = 0
        return (0...count).contains { end in
            guard end == count || !self[end].isAlphanumeric else { return false }
            defer { start = end + 1 }
            return end - start == 111 && part((start + 1)...).begins(with: "pub")
        }
    }

    /// Whether the text has an `=`, a `//`, a colon after a letter, or a `#` that numbers nothing.
    var hasSettingOrComment: Bool {
        indices.dropLast().contains { index in
            let (byte, next) = (self[index], self[index + 1])
            return byte.isOne(of: "=") || byte.isOne(of: "/") && next == byte
                || byte.isOne(of: "#") && !next.isASCIIDigit
                || (byte.isASCIILetter || byte == .quote) && next.isOne(of: ":")
        }
    }

    /// Whether the line opens or closes a block of Markdown, and is too short to hold a key as well.
    var isCodeFence: Bool { trimmed.begins(with: "```") && trimmed.count < 16 }

    /// The number of the line that holds `offset`, from 1.
    func line(at offset: Int) -> Int {
        1 + (0..<offset).count { self[$0] == .lineFeed || self[$0] == .return && !part(($0 + 1)...).begins(with: "\n") }
    }
}

extension UInt8 {
    static let lineFeed: UInt8 = 0x0A
    static let `return`: UInt8 = 0x0D
    static let quote: UInt8 = 0x22
    static let backslash: UInt8 = 0x5C

    var isAlphanumeric: Bool { isASCIILetter || isASCIIDigit }
    var isLineEnd: Bool { self == .lineFeed || self == .return }

    func isOne(of characters: StaticString) -> Bool {
        UnsafeBufferPointer(start: characters.utf8Start, count: characters.utf8CodeUnitCount).contains(self)
    }
}

extension SecretBytes {
    /// The text as UTF-8, cleaned of what word processors, web pages and terminals add. Typographic spaces, line ends and
    /// quotation marks become the ASCII ones. Zero-width characters and colour codes are removed.
    func plainText() throws -> SecretBytes {
        try asUTF8().withBytes { text in
            try SecretBytes(capacity: text.count) { output in
                var (read, written) = (0, 0)
                while read < text.count {
                    let (length, replacement) = Self.plainForm(ofStartOf: text.part(read...))
                    if let replacement {
                        output[written] = replacement
                        written += 1
                    }
                    read += length
                }
                return written
            }
        }
    }

    private static func plainForm(ofStartOf text: UnsafeRawBufferPointer) -> (length: Int, byte: UInt8?) {
        switch (text[0], text.count > 1 ? text[1] : 0, text.count > 2 ? text[2] : 0) {
        case (0x0B...0x0C, _, _): (1, .lineFeed)
        case (0x1A, _, _) where text.count == 1: (1, nil)  // The end of a file, to DOS.
        case (0x1B, 0x5B, _): colourCodeLength(atStartOf: text).map { ($0, nil) } ?? (1, text[0])
        case (0xC2, 0xA0, _): (2, 0x20)
        case (0xC2, 0xAD, _): (2, nil)
        case (0xE2, 0x80, 0x80...0x8A), (0xE2, 0x80, 0xAF), (0xE3, 0x80, 0x80): (3, 0x20)
        case (0xE2, 0x80, 0x8B...0x8F), (0xE2, 0x80, 0xAA...0xAE), (0xE2, 0x81, 0xA0), (0xEF, 0xBB, 0xBF): (3, nil)
        case (0xE2, 0x80, 0x98...0x9F): (3, .quote)
        case (0xE2, 0x80, 0xA8...0xA9): (3, .lineFeed)
        default: (1, text[0])
        }
    }

    private static func colourCodeLength(atStartOf text: UnsafeRawBufferPointer) -> Int? {
        let end = text.dropFirst(2).prefix(24).firstIndex { !$0.isASCIIDigit && !$0.isOne(of: ";") }
        return end.flatMap { text[$0].isOne(of: "m") ? $0 + 1 : nil }
    }

    /// The text with blanks for its comments and code fences, and for a label such as `PRIVATE_KEY=` or Electrum's `p2wpkh:`.
    ///
    /// A label must say that a private key follows, since a hash or a seed in hex looks just like one.
    func withoutComments() throws -> SecretBytes { try blanking { 0..<Self.commentLength(of: $0) } }

    /// The text with blanks for a part of each line, so that all else keeps its place.
    func blanking(_ part: (_ line: UnsafeRawBufferPointer) -> Range<Int>) throws -> SecretBytes {
        try withBytes { text in
            try SecretBytes(count: text.count) { output in
                output.copyMemory(from: text)
                var start = 0
                while start < text.count {
                    let end = text[start...].firstIndex(where: \.isLineEnd) ?? text.count
                    for index in part(text.part(start..<end)) { output[start + index] = 0x20 }
                    start = end + 1
                }
            }
        }
    }

    private static func commentLength(of line: UnsafeRawBufferPointer) -> Int {
        if line.isCodeFence { return line.count }
        // A line such as "#1 abandon" numbers a word of a mnemonic, and is not a comment.
        if line.trimmed.begins(with: "#"), line.trimmed.dropFirst().first?.isASCIIDigit != true { return line.count }
        guard let end = line.prefix(48).firstIndex(where: { $0.isOne(of: "=:{") }), line[end] != UInt8(ascii: "{")
        else { return 0 }
        let backwards = line[..<end].reversed().lazy.filter { $0.isASCIILetter || $0.isASCIIDigit }.map { $0 | 0x20 }
        return labels.contains { backwards.starts(with: $0.utf8.reversed()) } ? end + 1 : 0
    }

    private static let labels: [String] = [
        "privatekey", "privkey", "secretkey", "mnemonic", "seedphrase", "recoveryphrase", "wif", "p2pkh", "p2wpkh",
        "p2wpkhp2sh",
    ]

    func appending(_ other: SecretBytes) throws -> SecretBytes {
        try SecretBytes(count: count + other.count) { joined in
            withBytes { joined.copyMemory(from: $0) }
            other.withBytes { UnsafeMutableRawBufferPointer(rebasing: joined[count...]).copyMemory(from: $0) }
        }
    }

    /// A big-endian number in exactly `count` bytes; nil if it needs more. Some writers drop leading zeros.
    static func number(_ bytes: UnsafeRawBufferPointer, count: Int) throws -> SecretBytes? {
        guard bytes.dropLast(count).allSatisfy({ $0 == 0 }) else { return nil }
        let digits = bytes.part(max(0, bytes.count - count)...)
        return try SecretBytes(count: count) {
            UnsafeMutableRawBufferPointer(rebasing: $0.suffix(digits.count)).copyMemory(from: digits)
        }
    }
}
