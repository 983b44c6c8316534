import CofferEncoding

/// Where the members of a JSON object lie in secret memory.
///
/// The ordinary parser copies all that it reads into strings, and a JSON file may hold a key or a password in the
/// clear, even beside a keystore. So only the members that a keystore needs are handed to it.
struct JSONOutline {
    private let text: UnsafeRawBufferPointer
    private var members: [(name: Range<Int>, value: Range<Int>)] = []
    /// The offset just past the object's closing brace.
    private(set) var end: Int

    /// Outlines the object whose opening brace is at `start`.
    init(_ text: UnsafeRawBufferPointer, at start: Int) throws {
        (self.text, end) = (text, start + 1)
        if take("}") { return }
        repeat {
            guard next() == .quote else { throw expected("a member's name in double quotes") }
            let name = try skipValue()
            guard take(":") else { throw expected("a colon") }
            members.append((name.lowerBound + 1..<name.upperBound - 1, try skipValue()))
        } while take(",")
        guard take("}") else { throw expected("a comma or a closing brace") }
    }

    /// The value of the member with this name in any letter case, as go-ethereum and ethers read it.
    func range(of name: String) throws -> Range<Int>? {
        let found = members.filter { text.part($0.name).equalsIgnoringCase(name) }.map(\.value)
        // Some wallets write `crypto` and `Crypto` both, for the sake of old readers.
        guard let other = found.first(where: { !text[$0].elementsEqual(text[found[0]]) }) else { return found.first }
        throw CofferError(
            .badInput, "line \(text.line(at: other.lowerBound)): the field \"\(name)\" is there twice",
            hint: "use an unchanged copy of the file")
    }

    func object(_ name: String) throws -> JSONOutline? {
        guard let start = try range(of: name)?.lowerBound, text[start] == UInt8(ascii: "{") else { return nil }
        return try JSONOutline(text, at: start)
    }

    /// Parses only these members, as an object. They are copied out of secret memory.
    func revealing(_ names: [String]) throws -> JSON {
        .object(
            try names.compactMap { name in
                try range(of: name).map { range in
                    JSON.Member(name, try JSON(utf8: text.part(range), firstLine: text.line(at: range.lowerBound)))
                }
            })
    }

    private mutating func next() -> UInt8? {
        while end < text.count, text[end].isASCIISpace { end += 1 }
        return end < text.count ? text[end] : nil
    }

    private mutating func take(_ character: Unicode.Scalar) -> Bool {
        guard next() == UInt8(ascii: character) else { return false }
        end += 1
        return true
    }

    private mutating func skipValue() throws -> Range<Int> {
        guard let first = next(), !first.isOne(of: ",:]}") else { throw expected("a value") }
        let start = end
        var (depth, isInString) = (0, false)
        while end < text.count {
            let byte = text[end]
            if isInString {
                if byte == .backslash { end += 1 }
                isInString = byte != .quote
            } else if depth == 0, end > start, byte.isASCIISpace || byte.isOne(of: ",:]}\"") || first == .quote {
                return start..<end
            } else {
                isInString = byte == .quote
                depth += byte.isOne(of: "[{") ? 1 : byte.isOne(of: "]}") ? -1 : 0
            }
            end += 1
        }
        throw expected("more")
    }

    private func expected(_ what: String) -> CofferError {
        CofferError(
            .badInput,
            end >= text.count
                ? "the JSON is cut short" : "the JSON is malformed: line \(text.line(at: end)) needs \(what)",
            hint: "copy the whole file again, and not through a word processor")
    }
}
