import CofferEncoding

/// A name in a rule, in which `*` stands for any characters. A key's may end in `@VERSION`.
package struct NamePattern: Hashable, Sendable, CustomStringConvertible {
    /// The pattern without its version.
    package let text: String
    package let version: Int?
    /// What stands before, between and after the stars. Never empty.
    private let pieces: [[UInt8]]

    package init(client text: String) throws {
        try self.init(text, version: nil)
    }

    /// A rule's name may hold any characters.
    init(rule text: String) {
        self.init(unchecked: text, version: nil)
    }

    package init(key text: String) throws {
        guard let at = text.lastIndex(of: "@") else {
            try self.init(text, version: nil)
            return
        }
        let digits = text[at...].dropFirst()
        guard digits.utf8.allSatisfy(\.isASCIIDigit), let version = Int(digits), version > 0 else {
            throw CofferError(.badInput, "\(text.quoted) has no version after its @", hint: "write it like hot@1")
        }
        try self.init(String(text[..<at]), version: version)
    }

    private init(_ text: String, version: Int?) throws {
        let isValid = text.utf8.allSatisfy { $0.isASCIILetter || $0.isASCIIDigit || "._-*".utf8.contains($0) }
        guard isValid, (1...64).contains(text.utf8.count) else {
            throw CofferError(
                .badInput, "\(text.quoted) can match no name",
                hint: "use 1 to 64 of A-Z a-z 0-9 . _ -, with * for any characters, and list names one by one")
        }
        self.init(unchecked: text, version: version)
    }

    private init(unchecked text: String, version: Int?) {
        (self.text, self.version) = (text, version)
        pieces = text.utf8.split(separator: UInt8(ascii: "*"), omittingEmptySubsequences: false).map(Array.init)
    }

    package var description: String { text + (version.map { "@\($0)" } ?? "") }

    package var isExact: Bool { pieces.count == 1 }

    /// What every `NAME@VERSION` that matches begins with.
    package var prefix: String { isExact ? text + "@" : String(decoding: pieces[0], as: UTF8.self) }

    package func matches(_ name: String, version: Int? = nil) -> Bool {
        guard self.version == nil || self.version == version else { return false }
        if isExact { return name == text }
        guard name.utf8.starts(with: pieces[0]) else { return false }
        var rest = name.utf8.dropFirst(pieces[0].count)
        // Taking each piece at its first place leaves the most for the others, so nothing needs trying twice.
        for piece in pieces.dropFirst().dropLast() {
            while !rest.starts(with: piece) {
                guard rest.popFirst() != nil else { return false }
            }
            rest = rest.dropFirst(piece.count)
        }
        return rest.reversed().starts(with: pieces[pieces.count - 1].reversed())
    }

    /// Whether this plainly matches every name that `other` does.
    func covers(_ other: NamePattern) -> Bool { matches(other.text, version: other.version) }

    /// Whether some name matches both.
    func overlaps(_ other: NamePattern) -> Bool {
        guard version == nil || other.version == nil || version == other.version else { return false }
        if isExact { return other.matches(text, version: other.version) }
        if other.isExact { return matches(other.text, version: version) }
        let (end, otherEnd) = (pieces[pieces.count - 1].reversed(), other.pieces[other.pieces.count - 1].reversed())
        return zip(pieces[0], other.pieces[0]).allSatisfy(==) && zip(end, otherEnd).allSatisfy(==)
    }
}

extension [NamePattern] {
    package func covers(_ other: [NamePattern]) -> Bool { other.allSatisfy { name in contains { $0.covers(name) } } }
    package func overlaps(_ other: [NamePattern]) -> Bool { contains { other.contains(where: $0.overlaps) } }
}

/// The name itself, if it is one that a key, a client or a label may have.
@discardableResult
package func checkedName(_ name: String, of thing: String) throws -> String {
    let isValid = name.utf8.allSatisfy { $0.isASCIILetter || $0.isASCIIDigit || "._-".utf8.contains($0) }
    guard isValid, (1...64).contains(name.utf8.count) else {
        throw CofferError(
            .badInput, "\(name.quoted) cannot be the name of a \(thing)", hint: "use 1 to 64 of A-Z a-z 0-9 . _ -")
    }
    return name
}
