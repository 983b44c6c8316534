// How users' text and counts are put into messages.

extension String {
    /// The text with an escape in place of each character that could control a terminal, reorder a line or be
    /// invisible.
    package var printable: String {
        guard !unicodeScalars.allSatisfy(\.isPrintable) else { return self }
        return unicodeScalars.reduce(into: "") { result, scalar in
            switch scalar {
            case "\n": result += "\\n"
            case "\r": result += "\\r"
            case "\t": result += "\\t"
            case _ where scalar.isPrintable: result.unicodeScalars.append(scalar)
            default: result += "\\u{\(String(scalar.value, radix: 16))}"
            }
        }
    }

    /// The text in quotes for an error message: printable, short, and withheld if it could be a secret that was
    /// pasted in the wrong place.
    package var quoted: String {
        let start = String(String.UnicodeScalarView(unicodeScalars.prefix(200)))
        let runs = start.utf8.split { !$0.isASCIIDigit && !$0.isASCIILetter }
        let couldBeKey = runs.contains { $0.count >= 50 }
        let couldBeWords = start.split(whereSeparator: \.isWhitespace).count >= 12
        let couldBePEM = start.utf8.drop(while: \.isASCIISpace).starts(with: "-----".utf8)
        if couldBeKey || couldBeWords || couldBePEM { return "(\(utf8.count) bytes, not shown)" }
        return "\"\(start.printable)\(start.utf8.count < utf8.count ? "…" : "")\""
    }

    /// The text without white space at either end.
    package var trimmed: String {
        var text = drop(while: \.isWhitespace)
        while text.last?.isWhitespace == true { text.removeLast() }
        return String(text)
    }

    /// The candidate that this text is most likely a misspelling of, if any is near.
    package func nearest(in candidates: [String]) -> String? {
        guard utf8.count <= 64 else { return nil }
        let typed = Array(lowercased().utf8)
        let scored = candidates.map { ($0, editDistance(typed, Array($0.lowercased().utf8))) }
        return scored.filter { $0.1 <= Swift.max(1, typed.count / 3) }.min { $0.1 < $1.1 }?.0
    }
}

extension Unicode.Scalar {
    var isPrintable: Bool {
        if isASCII { return value >= 0x20 && value != 0x7F }
        switch properties.generalCategory {
        case .control, .format, .lineSeparator, .paragraphSeparator: return false
        default: return true
        }
    }
}

extension Array where Element == String {
    /// The elements as a list in prose, such as `a, b or c`.
    package func listed(with conjunction: String = "and") -> String {
        guard count > 1, let last else { return joined() }
        return "\(dropLast().joined(separator: ", ")) \(conjunction) \(last)"
    }
}

extension Int {
    /// The number with its noun, such as `1 key` or `2 keys`.
    package func counted(_ singular: String, _ plural: String? = nil) -> String {
        "\(self) \(self == 1 ? singular : plural ?? singular + "s")"
    }
}

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn one text into the other.
private func editDistance(_ left: [UInt8], _ right: [UInt8]) -> Int {
    var rows = [Array(0...right.count)]
    for i in left.indices {
        var row = [i + 1]
        for j in right.indices {
            var best = min(rows[i][j + 1] + 1, row[j] + 1, rows[i][j] + (left[i] == right[j] ? 0 : 1))
            if i > 0, j > 0, left[i] == right[j - 1], left[i - 1] == right[j] {
                best = min(best, rows[i - 1][j - 1] + 1)
            }
            row.append(best)
        }
        rows.append(row)
    }
    return rows[left.count][right.count]
}
