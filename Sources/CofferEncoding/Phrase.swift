/// Text for a person that may name a ``Remedy``, which the library and the command each put in their own words.
///
///     CofferError(.locked, "the passphrase is wrong", advice: "check it; if it is lost, \(.recover)")
///     CofferError(.refused, "the key \(name) is disabled", advice: "\(.enableKey, name)")
package struct Phrase: Hashable, Sendable, ExpressibleByStringInterpolation, StringInterpolationProtocol {
    /// Turns a remedy into text for a person. `subject` is what the remedy applies to, such as the name of a key.
    package typealias Wording = @Sendable (Remedy, _ subject: String) -> String

    private struct Part: Hashable {
        var remedy: Remedy?
        /// The subject of the remedy or, if there is none, the words themselves.
        var text: String
    }

    private var parts: [Part] = []

    package init(stringLiteral text: String) { appendLiteral(text) }
    package init(stringInterpolation phrase: Phrase) { self = phrase }
    package init(literalCapacity: Int, interpolationCount: Int) {}
    package mutating func appendInterpolation(_ value: some CustomStringConvertible) { appendLiteral("\(value)") }
    package mutating func appendInterpolation(_ phrase: Phrase) { for part in phrase.parts { append(part) } }
    package mutating func appendLiteral(_ text: String) { if !text.isEmpty { append(Part(text: text)) } }

    /// Neighbouring words are joined, so that phrases that read the same are equal.
    private mutating func append(_ part: Part) {
        guard part.remedy == nil, let last = parts.indices.last, parts[last].remedy == nil else {
            return parts.append(part)
        }
        parts[last].text += part.text
    }

    /// Adds a remedy. Its subject, such as the name of a key, is what a command would take as its argument.
    package mutating func appendInterpolation(_ remedy: Remedy, _ subject: String = "") {
        parts.append(Part(remedy: remedy, text: subject))
    }

    /// The text in the library's words.
    package var plain: String { text { remedy, _ in remedy.rawValue } }

    /// The text, with each remedy in the words of `wording`.
    package func text(_ wording: Wording) -> String {
        parts.map { part in part.remedy.map { wording($0, part.text) } ?? part.text }.joined()
    }

    /// Whether the text names this remedy.
    package func names(_ remedy: Remedy) -> Bool { parts.contains { $0.remedy == remedy } }
}

extension Phrase: CustomStringConvertible {
    package var description: String { plain }
}
