import CofferEncoding

/// A length of time as users write it: a whole number of `s`, `m`, `h` or `d`.
package struct Period: Hashable, Sendable, CustomStringConvertible {
    package let seconds: Int
    package let description: String

    private static let units: [String: Int] = ["s": 1, "m": 60, "h": 3600, "d": 86400]
    private static let longest: Int = 36500 * 86400

    package init(parsing text: String) throws {
        let trimmed = text.trimmed.lowercased()
        let digits = trimmed.dropLast().description.trimmed
        guard let unit = Self.units[String(trimmed.suffix(1))], digits.utf8.allSatisfy(\.isASCIIDigit),
            let count = Int(digits), count <= Self.longest / unit
        else {
            throw CofferError(
                .badInput, "\(text.quoted) is not a length of time",
                hint: "write a whole number and s, m, h or d, such as 24h, of at most 36500d")
        }
        seconds = count * unit
        description = "\(count)\(trimmed.suffix(1))"
    }

    /// A limit's window, which cannot be empty.
    package init(window text: String) throws {
        try self.init(parsing: text)
        guard seconds > 0 else {
            throw CofferError(.badInput, "a window of \(self) would limit nothing", hint: "give 1s or more")
        }
    }

    package var milliseconds: Int { seconds * 1000 }
}
