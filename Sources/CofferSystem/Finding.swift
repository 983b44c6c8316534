import CofferEncoding

/// One result of checking a keychain, an enclave or the machine, as `coffer doctor` reports it.
package struct Finding: Hashable, Sendable {
    package enum Level: String, Sendable {
        case fine, warning, problem
    }

    package let level: Level
    package let message: String
    /// What to do about it; nil when all is fine.
    package let hint: String?

    package init(_ level: Level, _ message: String, hint: String? = nil) {
        self.level = level
        self.message = message
        self.hint = hint
    }

    /// Reports an error as a finding of the level `problem`.
    package init(_ error: CofferError) {
        self.init(.problem, error.message, hint: error.hint)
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
