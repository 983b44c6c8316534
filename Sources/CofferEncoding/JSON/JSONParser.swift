extension JSON {
    package static let depthLimit: Int = 64
    /// The most non-empty arrays and objects in a document. Each costs at least 64 bytes of memory for as little as two
    /// bytes of text. Only a document that is nearly all brackets can exceed this within 8 MiB.
    package static let containerLimit: Int = 1 << 21

    /// Reads one JSON document (RFC 8259) as people save it. A repeated member is an error.
    ///
    /// Errors give the line and column, counted from `firstLine`, and never quote a value.
    package init(parsing saved: [UInt8], limit: SizeLimit = .json, firstLine: Int = 1) throws {
        try limit.check(saved.count)
        self = try SavedText.utf8(saved).withUnsafeBytes { try JSON(utf8: $0, firstLine: firstLine) }
    }

    package init(parsing text: String) throws {
        try self.init(parsing: Array(text.utf8))
    }

    /// Reads one document from bare UTF-8, whose size the caller has bounded.
    package init(utf8 bytes: UnsafeRawBufferPointer, firstLine: Int = 1) throws {
        var parser = JSONParser(bytes: bytes, firstLine: firstLine)
        self = try parser.document()
    }

    /// Checks that `text` is one JSON array or object, and hands over the text of each of its values, with its name if
    /// it has one. It builds no tree, so it takes no memory however large the values are.
    package static func outline(
        _ text: ArraySlice<UInt8>, _ visit: (_ name: String?, _ value: ArraySlice<UInt8>) throws -> Void
    ) throws {
        try text.withUnsafeBytes { bytes in
            var parser = JSONParser(bytes: bytes, firstLine: 1)
            try parser.outline { try visit($0, text.dropFirst($1.lowerBound).prefix($1.count)) }
        }
    }
}

private struct JSONParser {
    let bytes: UnsafeRawBufferPointer
    let firstLine: Int
    var offset: Int = 0
    var containerCount: Int = 0

    /// The next byte, or zero at the end. Zero is valid nowhere, so no caller needs to tell the two apart.
    private var next: UInt8 { offset < bytes.count ? bytes[offset] : 0 }

    mutating func document() throws -> JSON {
        let value = try value(depth: 0)
        try end()
        return value
    }

    private mutating func end() throws {
        skipSpace()
        guard offset == bytes.count else { throw malformed("more text follows the JSON value") }
    }

    private mutating func value(depth: Int) throws -> JSON {
        skipSpace()
        switch next {
        case UInt8(ascii: "{"): return try object(depth: depth + 1)
        case UInt8(ascii: "["): return try array(depth: depth + 1)
        case UInt8(ascii: "\""): return .string(try string())
        case UInt8(ascii: "-"), UInt8(ascii: "0")...UInt8(ascii: "9"): return try number()
        default:
            if take(word: "null") { return .null }
            if take(word: "true") { return .bool(true) }
            if take(word: "false") { return .bool(false) }
            throw expected("a value")
        }
    }

    private mutating func object(depth: Int) throws -> JSON {
        try enter(depth)
        if takeToken("}") { return .object([]) }
        try countContainer()
        var members: [JSON.Member] = []
        if depth == 1 { members.reserveCapacity(12) }
        // Repeated names are found by a search among the first 16 members, which is quickest for small objects. Later
        // names go into a set, so that a large object does not take quadratic time.
        var laterNames: Set<String> = []
        repeat {
            skipSpace()
            guard next == UInt8(ascii: "\"") else { throw expected("a field name in double quotes") }
            let name = try string()
            guard !members.prefix(16).contains(where: { $0.name == name }),
                members.count < 16 || laterNames.insert(name).inserted
            else { throw malformed("the field \(name.quoted) is repeated", hint: "give each field once") }
            guard takeToken(":") else { throw expected("a colon") }
            members.append(JSON.Member(name, try value(depth: depth)))
        } while takeToken(",")
        guard takeToken("}") else { throw expected("a comma or a closing brace") }
        return .object(members)
    }

    private mutating func array(depth: Int) throws -> JSON {
        try enter(depth)
        if takeToken("]") { return .array([]) }
        try countContainer()
        var elements: [JSON] = []
        repeat { elements.append(try value(depth: depth)) } while takeToken(",")
        guard takeToken("]") else { throw expected("a comma or a closing bracket") }
        return .array(elements)
    }

    private mutating func enter(_ depth: Int) throws {
        guard depth <= JSON.depthLimit else {
            let message = malformed("the JSON is more than \(JSON.depthLimit) levels deep").message
            throw CofferError.tooLarge(message, hint: "nest it less deeply")
        }
        offset += 1
    }

    private mutating func countContainer() throws {
        containerCount += 1
        guard containerCount <= JSON.containerLimit else {
            throw CofferError.tooLarge(
                "the JSON has more than \(JSON.containerLimit) arrays and objects", hint: "nest it less deeply")
        }
    }

    private mutating func number() throws -> JSON {
        let start = offset
        _ = take("-")
        if take("0") {
            guard !next.isASCIIDigit, next | 0x20 != UInt8(ascii: "x") else {
                throw malformed("a number has a leading zero", hint: "drop the zero, or put a hex number in quotes")
            }
        } else {
            try digits()
        }
        if take(".") { try digits() }
        if take("e") || take("E") {
            _ = take("+") || take("-")
            try digits()
        }
        return .number(String(decoding: UnsafeRawBufferPointer(rebasing: bytes[start..<offset]), as: UTF8.self))
    }

    private mutating func digits() throws {
        guard next.isASCIIDigit else { throw expected("a digit") }
        while next.isASCIIDigit { offset += 1 }
    }

    private mutating func string() throws -> String {
        offset += 1
        var text = try unescapedRun()
        while take("\\") {
            text.unicodeScalars.append(try escape())
            text += try unescapedRun()
        }
        guard take("\"") else { throw expected("a closing quote") }
        return text
    }

    private mutating func unescapedRun() throws -> String { String(decoding: try unescapedBytes(), as: UTF8.self) }

    /// The bytes up to the next quote or escape, which are valid UTF-8.
    private mutating func unescapedBytes() throws -> UnsafeRawBufferPointer {
        let start = offset
        var end = offset
        var seen: UInt8 = 0
        while end < bytes.count {
            let byte = bytes[end]
            if byte < 0x20 || byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "\\") { break }
            seen |= byte
            end += 1
        }
        offset = end
        let run = UnsafeRawBufferPointer(rebasing: bytes[start..<end])
        guard seen < 0x80 || String(validating: run, as: UTF8.self) != nil else {
            throw malformed("a string is not valid UTF-8", hint: "save the file as UTF-8")
        }
        return run
    }

    private mutating func escape() throws -> Unicode.Scalar {
        if take("u") { return try unicodeEscape() }
        guard let meaning = JSON.unescaped(next) else { throw expected("a valid escape") }
        offset += 1
        return Unicode.Scalar(meaning)
    }

    private mutating func unicodeEscape() throws -> Unicode.Scalar {
        var value = try codeUnit()
        if (0xD800...0xDBFF).contains(value), take(word: "\\u") {
            let trail = try codeUnit()
            if (0xDC00...0xDFFF).contains(trail) { value = 0x10000 + (value & 0x3FF) << 10 + (trail & 0x3FF) }
        }
        guard let scalar = Unicode.Scalar(value) else { throw malformed("a string holds half of a surrogate pair") }
        return scalar
    }

    private mutating func codeUnit() throws -> UInt32 {
        var value: UInt32 = 0
        for _ in 0..<4 {
            guard let digit = Hex.value(of: next) else { throw expected("four hex digits") }
            value = value << 4 | UInt32(digit)
            offset += 1
        }
        return value
    }

    private mutating func skipSpace() {
        while next.isASCIISpace { offset += 1 }
    }

    private mutating func take(_ character: Unicode.Scalar) -> Bool {
        guard next == UInt8(ascii: character) else { return false }
        offset += 1
        return true
    }

    private mutating func takeToken(_ character: Unicode.Scalar) -> Bool {
        skipSpace()
        return take(character)
    }

    private mutating func take(word: String) -> Bool {
        guard bytes[offset...].starts(with: word.utf8) else { return false }
        offset += word.utf8.count
        return true
    }

    private func expected(_ thing: String) -> CofferError {
        if bytes.allSatisfy(\.isASCIISpace) {
            return CofferError(.badInput, "the input is empty", hint: "give a JSON document")
        }
        if offset == bytes.count {
            return malformed("the JSON ends where \(thing) is due", hint: "check that the whole text was copied")
        }
        if next == UInt8(ascii: "'") || ["“", "”"].contains(where: { bytes[offset...].starts(with: $0.utf8) }) {
            return malformed(
                "the JSON has a single or curly quote where \(thing) is due", hint: "use plain double quotes")
        }
        if next == 0 { return malformed("the JSON has a zero byte", hint: "if the file is UTF-16, save it as UTF-8") }
        return malformed("the JSON lacks \(thing)")
    }

    private func malformed(_ problem: String, hint: String? = nil) -> CofferError {
        let before = bytes[..<offset]
        let line = firstLine + before.count { $0 == 0x0A }
        let column = 1 + before.reversed().prefix { $0 != 0x0A }.count { $0 & 0xC0 != 0x80 }
        return CofferError(.badInput, "\(problem) at line \(line), column \(column)", hint: hint ?? likelyFix)
    }

    private var likelyFix: String {
        let isAtCloser = next == UInt8(ascii: "]") || next == UInt8(ascii: "}")
        let followsComma = bytes[..<offset].last { !$0.isASCIISpace } == UInt8(ascii: ",")
        return next == UInt8(ascii: "/") || isAtCloser && followsComma
            ? "JSON allows no comments and no trailing commas" : "check the text at that place, and just before it"
    }
}

// The same grammar, for values that are only passed over.
extension JSONParser {
    mutating func outline(_ visit: (_ name: String?, _ value: Range<Int>) throws -> Void) throws {
        skipSpace()
        guard isAtContainer else { throw expected("an array or an object") }
        try skipContainer(depth: 1, visit)
        try end()
    }

    private var isAtContainer: Bool { next == UInt8(ascii: "{") || next == UInt8(ascii: "[") }

    private mutating func skipContainer(depth: Int, _ visit: (String?, Range<Int>) throws -> Void) throws {
        let isObject = next == UInt8(ascii: "{")
        try enter(depth)
        if takeToken(isObject ? "}" : "]") { return }
        repeat {
            var name: String?
            if isObject {
                skipSpace()
                guard next == UInt8(ascii: "\"") else { throw expected("a field name in double quotes") }
                if depth == 1 { name = try string() } else { try skipString() }
                guard takeToken(":") else { throw expected("a colon") }
            }
            skipSpace()
            let start = offset
            if isAtContainer {
                try skipContainer(depth: depth + 1) { _, _ in }
            } else if next == UInt8(ascii: "\"") {
                try skipString()
            } else {
                _ = try value(depth: depth)
            }
            try visit(name, start..<offset)
        } while takeToken(",")
        guard takeToken(isObject ? "}" : "]") else { throw expected("a comma or a closing bracket") }
    }

    private mutating func skipString() throws {
        offset += 1
        _ = try unescapedBytes()
        while take("\\") { _ = try (escape(), unescapedBytes()) }
        guard take("\"") else { throw expected("a closing quote") }
    }
}

extension JSON {
    /// The byte that a backslash and `letter` stand for. The caller handles `\u`.
    fileprivate static func unescaped(_ letter: UInt8) -> UInt8? {
        switch Unicode.Scalar(letter) {
        case "\"", "\\", "/": letter
        case "b": 0x08
        case "t": 0x09
        case "n": 0x0A
        case "f": 0x0C
        case "r": 0x0D
        default: nil
        }
    }
}
