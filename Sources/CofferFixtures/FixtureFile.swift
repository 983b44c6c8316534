import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A file of fixtures, kept as text so that `record` can add to it and change nothing else.
package struct FixtureFile: Sendable {
    package let path: String
    package private(set) var fixtures: [Fixture] = []
    private var saved: [UInt8] = []
    private var text: [UInt8] = []

    private static let limit: SizeLimit = SizeLimit("a fixture file", mebibytes: 64)

    /// The files at `paths`, and the fixture files in and below those that are folders. A file that cannot be read is
    /// returned with one fixture, which fails with the cause.
    package static func all(in paths: [String], depth: Int = 0) -> [FixtureFile] {
        paths.flatMap { path -> [FixtureFile] in
            do {
                guard try Path.status(of: path)?.isFolder == true else {
                    return depth == 0 || hasFixtureExtension(path) ? [try FixtureFile(reading: path)] : []
                }
                guard depth < 16 else {
                    throw CofferError(
                        .badInput, "the folders are more than 16 deep", hint: "look for a link that loops")
                }
                return all(
                    in: try Path.names(in: path).filter { !$0.hasPrefix(".") }.map { Path.join(path, $0) },
                    depth: depth + 1)
            } catch {
                return [FixtureFile(path: path, unreadable: CofferError(error))]
            }
        }
    }

    package static func hasFixtureExtension(_ path: String) -> Bool {
        [".json", ".jsonl"].contains(where: path.lowercased().hasSuffix)
    }

    private init(path: String, unreadable error: CofferError) {
        self.path = path
        fixtures = [Fixture(name: path, file: path, line: 1, request: .failure(error), range: 0..<0)]
    }

    private init(reading path: String) throws {
        self.path = path
        saved = try File(path: path).readAll(limit: Self.limit)
        text = try SavedText.utf8(saved)
        var (line, counted) = (1, 0)
        for range in try fixtureRanges() {
            line += (counted..<range.lowerBound).count(where: endsLine)
            counted = range.lowerBound
            let json = Result { try JSON(parsing: Array(text[range]), firstLine: line) }
            let request = json.flatMap { json in Result { try Fixture.Request(json) } }.mapError(CofferError.init)
            let name = (try? json.get())?["name"]?.string ?? "line \(line)"
            fixtures.append(Fixture(name: name, file: path, line: line, request: request, range: range))
        }
    }

    /// The range of each fixture in the text. A file is a JSON array, JSON Lines, or a single object.
    private func fixtureRanges() throws -> [Range<Int>] {
        let whole = trimmed(text.indices)
        guard !whole.isEmpty else {
            throw CofferError(.badInput, "the file is empty", hint: "give it fixtures, or remove it")
        }
        if text[whole.lowerBound] == UInt8(ascii: "[") {
            if let elements = parts(of: whole), !elements.contains(where: \.isEmpty) { return elements }
        } else if parts(of: whole) != nil {
            return [whole]
        } else {
            let lines = whole.split(whereSeparator: endsLine).map(trimmed).filter { !$0.isEmpty }
            let objectCount = lines.count { line in
                text[line].first == UInt8(ascii: "{") && text[line].last != UInt8(ascii: ",")
            }
            if 2 * objectCount >= lines.count { return lines }
        }
        // The file is one malformed document, so the parser is run to say where the error is.
        _ = try JSON(parsing: text, limit: Self.limit)
        return [whole]
    }

    /// Whether the byte is a line feed, or a carriage return with none after it.
    private func endsLine(at index: Int) -> Bool {
        text[index] == 0x0A || text[index] == 0x0D && text.dropFirst(index + 1).first != 0x0A
    }

    /// The comma-separated parts of the one array or object that fills `range`; nil if there is not exactly one.
    private func parts(of range: Range<Int>) -> [Range<Int>]? {
        var (parts, start) = ([Range<Int>](), range.lowerBound + 1)
        var nesting = JSONNesting()
        for index in range {
            guard nesting.isStructural(text[index]) else { continue }
            guard nesting.depth == 0 || nesting.depth == 1 && text[index] == UInt8(ascii: ",") else { continue }
            guard index >= start else { return nil }
            parts.append(trimmed(start..<index))
            start = index + 1
            guard nesting.depth == 0 else { continue }
            // In ASCII, a closing bracket or brace comes two after its opening one.
            guard start == range.upperBound, text[index] == text[range.lowerBound] &+ 2 else { return nil }
            return parts.count == 1 && parts[0].isEmpty ? [] : parts
        }
        return nil
    }

    private func trimmed(_ range: Range<Int>) -> Range<Int> {
        let start = range.first { !text[$0].isASCIISpace } ?? range.upperBound
        return start..<(range.last { !text[$0].isASCIISpace }.map { $0 + 1 } ?? start)
    }

    /// Writes each output into its fixture's `expect`. The file is replaced atomically, and keeps its layout, encoding
    /// and mode.
    func record(_ outputs: [(fixture: Fixture, output: JSON)]) throws {
        var (edited, copied) = ([UInt8](), 0)
        for (fixture, output) in outputs {
            guard let members = parts(of: fixture.range), let last = members.last, members.count > 1 else { continue }
            let blank = members.first {
                (try? JSON(parsing: Array("{".utf8) + text[$0] + "}".utf8)) == ["expect": .null]
            }
            let gap = text[members[members.count - 2].upperBound..<last.lowerBound]
            let colon = gap.count > 1 ? ": " : ":"
            let place =
                blank.map { $0.upperBound - "null".utf8.count..<$0.upperBound } ?? last.upperBound..<last.upperBound
            edited += text[copied..<place.lowerBound]
            if blank == nil { edited += gap + "\"expect\"\(colon)".utf8 }
            edited += output.bytes
            copied = place.upperBound
        }
        edited += text[copied...]

        let target = Path.resolvingLinks(path)
        guard try File(path: target).readAll(limit: Self.limit) == saved,
            let mode = try Path.status(of: target)?.permissions
        else {
            throw CofferError(
                .failed, "\(Path.quoted(path)) changed while its fixtures ran", hint: "run the command again")
        }
        try AtomicFile.replace(target) { file in
            try file.write(encodedAsSaved(edited))
            try systemCall("set the mode of \(file.name)") { fchmod(file.descriptor, mode_t(mode)) }
        }
    }

    private func encodedAsSaved(_ utf8: [UInt8]) -> [UInt8] {
        let (encoding, markCount) = saved.withUnsafeBytes(SavedText.encoding)
        guard encoding != .utf8 else { return saved[..<markCount] + utf8 }
        let units = String(decoding: utf8, as: UTF8.self).utf16.map {
            encoding == .utf16BigEndian ? $0.bigEndian : $0.littleEndian
        }
        return saved[..<markCount] + units.withUnsafeBytes(Array.init)
    }
}
