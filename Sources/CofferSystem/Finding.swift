import CofferEncoding

/// One result of checking a keychain, an enclave or the machine, as `coffer doctor` reports it.
package struct Finding: Hashable, Sendable {
    package enum Level: String, Sendable {
        case fine, warning, problem
    }

    package let level: Level
    private let cause: Phrase
    private let advice: Phrase?

    package var message: String { cause.plain }
    /// What to do about it; nil when all is fine.
    package var hint: String? { advice?.plain }

    package init(_ level: Level, _ message: String, hint: String? = nil) {
        self.init(level, message, advice: hint.map(Phrase.init(stringLiteral:)))
    }

    /// Makes a finding whose hint names a ``Remedy``.
    package init(_ level: Level, _ message: String, advice: Phrase?) {
        self.init(level, cause: "\(message)", advice: advice)
    }

    package init(_ level: Level, cause: Phrase, advice: Phrase?) {
        (self.level, self.cause, self.advice) = (level, cause, advice)
    }

    /// Reports an error as a finding of the level `problem`.
    package init(_ error: CofferError) {
        self.init(.problem, cause: error.cause, advice: error.advice)
    }

    /// The same finding, with its remedies in the words of `wording`.
    package func worded(_ wording: Phrase.Wording) -> Finding {
        Finding(level, cause.text(wording), hint: advice?.text(wording))
    }

    /// Runs a check and returns its findings. If it throws, the error is the only finding.
    package static func catching(_ look: () throws -> [Finding]) -> [Finding] {
        do {
            return try look()
        } catch {
            return [Finding(CofferError(error))]
        }
    }
}
