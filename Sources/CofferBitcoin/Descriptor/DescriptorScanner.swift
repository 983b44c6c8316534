import CofferEncoding

/// Finds descriptors in text as people save it: after labels, among titles and comments, in quotes, and wrapped.
struct DescriptorScanner {
    struct Found {
        /// The descriptor and any checksum, without white space or quotes.
        let text: String
        /// Whether its label says that it is the change branch.
        var isChange: Bool = false
    }

    private var rest: ArraySlice<UInt8>
    /// The offset of the first text that was passed over, though it looks like a piece of a descriptor.
    private var wreck: Int?

    /// No wallet is made of more. The limit keeps a line full of them from being searched over and over.
    static let countLimit: Int = 100

    static func descriptors(in text: String) throws -> [Found] {
        let bytes = Array(text.plainForWalletFile.utf8)
        var scanner = DescriptorScanner(rest: bytes[...])
        var found: [Found] = []
        while let next = scanner.next() {
            found.append(next)
            guard found.count <= countLimit else {
                throw CofferError(.badInput, "there are more than \(countLimit) descriptors", hint: "give one wallet's")
            }
        }
        // If a damaged receive descriptor passed for a title, the change descriptor would be taken for the whole wallet.
        if let wreck = scanner.wreck, !found.isEmpty {
            throw CofferError(
                .badInput,
                "line \(1 + bytes[..<wreck].count { $0 == UInt8(ascii: "\n") }) has keys, but is no whole descriptor",
                hint: "copy it again from its wallet, with its letter case and brackets")
        }
        return found
    }

    /// Whether the text has a word as long as a key, followed by what follows a key in a descriptor.
    static func hasKeyExpression(_ text: some Sequence<UInt8>) -> Bool {
        var length = 0
        return text.contains { byte in
            defer { length = byte.isASCIILetter || byte.isASCIIDigit ? length + 1 : 0 }
            return length >= 64 && "/,)".utf8.contains(byte)
        }
    }

    private var line: ArraySlice<UInt8> { rest.prefix { $0 != UInt8(ascii: "\n") } }

    private mutating func next() -> Found? {
        while !rest.isEmpty {
            let line = line
            let start = Self.start(in: line)
            let passedOver = line[..<(start ?? line.endIndex)].prefix { $0 != UInt8(ascii: "#") }
            if wreck == nil, Self.hasKeyExpression(passedOver) { wreck = line.startIndex }
            guard let start else {
                rest = rest[line.endIndex...].dropFirst()
                continue
            }
            let label = String(decoding: line[..<start], as: UTF8.self).lowercased().split { !$0.isLetter }
            rest = rest[start...]
            let body = takeBody()
            return Found(
                text: String(decoding: body + takeChecksum(), as: UTF8.self),
                isChange: label.contains { $0 == "change" || $0 == "internal" } && !label.contains("receive"))
        }
        return nil
    }

    /// Where a descriptor begins: at a function that can begin one or, so that the parser can name it, at an unknown
    /// function that opens the line.
    private static func start(in line: ArraySlice<UInt8>) -> Int? {
        let line = line.drop(while: \.isASCIISpace)
        guard line.first != UInt8(ascii: "#") else { return nil }
        let words = line.split { !$0.isASCIILetter && !$0.isASCIIDigit && $0 != UInt8(ascii: "_") }
        let calls = words.filter { word in
            let isKnown = DescriptorParser.outermostFunctions.contains { $0.utf8.elementsEqual(word) }
            let after = line[word.endIndex...].drop { $0 == 0x20 && isKnown && word.startIndex == line.startIndex }
            return isKnown && after.first == UInt8(ascii: "(")
        }
        if let call = calls.first { return call.startIndex }
        let name = line.prefix { (0x61...0x7A).contains($0) || $0 == UInt8(ascii: "_") }
        return !name.isEmpty && line[name.endIndex...].first == UInt8(ascii: "(") ? line.startIndex : nil
    }

    /// Takes the text up to the bracket that closes the first one, less the comment lines in between.
    private mutating func takeBody() -> [UInt8] {
        var (body, depth, isLineStart): ([UInt8], Int, Bool) = ([], 0, false)
        while let byte = rest.popFirst() {
            if byte == UInt8(ascii: "#"), isLineStart { rest = rest[line.endIndex...] }
            isLineStart = byte == UInt8(ascii: "\n") || isLineStart && (byte.isASCIISpace || byte == UInt8(ascii: "#"))
            guard !isLineStart, !byte.isASCIISpace, !"\"`".utf8.contains(byte) else { continue }
            body.append(byte)
            if byte == UInt8(ascii: "(") { depth += 1 }
            if byte == UInt8(ascii: ")") { depth -= 1 }
            if byte == UInt8(ascii: ")"), depth == 0 { break }
        }
        return body
    }

    /// Takes whatever clings to the last bracket, so that damage there is noticed. A checksum may also stand apart, or be
    /// broken over two lines.
    private mutating func takeChecksum() -> [UInt8] {
        let full = 1 + DescriptorChecksum.length
        var tail = takeWord()
        let before = rest
        rest = rest.drop(while: \.isASCIISpace)
        let word = takeWord()
        let joined = tail + word
        let isChecksum = joined.first == UInt8(ascii: "#") && joined.dropFirst().allSatisfy(Bech32.alphabet.contains)
        if joined.count == full, isChecksum { tail = joined } else { rest = before }
        return tail
    }

    private mutating func takeWord() -> [UInt8] {
        let word = rest.prefix { !$0.isASCIISpace && !"\"'`,;".utf8.contains($0) }
        rest = rest[word.endIndex...]
        return Array(word)
    }
}

extension String {
    /// The text with line feeds for its line ends, and without what word processors and web pages add.
    var plainForWalletFile: String {
        if utf8.allSatisfy({ (0x20..<0x80).contains($0) || $0 == UInt8(ascii: "\n") }) { return self }
        return reduce(into: "") { plain, character in
            switch character {
            case _ where character.isNewline: plain.append("\n")
            case _ where character.isWhitespace: plain.append(" ")
            case "‘", "’", "′": plain.append("'")
            case "“", "”": plain.append("\"")
            case "\u{1A}", "\u{AD}", "\u{200B}", "\u{200E}", "\u{200F}", "\u{2060}", "\u{FEFF}": break
            default: plain.append(character)
            }
        }
    }
}
