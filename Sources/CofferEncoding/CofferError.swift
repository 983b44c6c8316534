/// The error that every Coffer operation throws: what kind of failure, its cause, and what to do next.
///
/// An error may name a key, and never carries a secret.
public struct CofferError: Error, Hashable, Sendable, CustomStringConvertible {
    /// The kind of failure. Programs should branch on this, and never on the wording of the message.
    @nonexhaustive
    public enum Code: String, Sendable, CaseIterable {
        /// A check did not hold, or the system failed: a full disk, a database that is away.
        case failed
        /// A command or flag is unknown, or misused.
        case usage
        /// The input is malformed, contradictory or too large, or holds nothing of ours to sign.
        case badInput
        /// A policy, a safety check or the key's state forbids the request.
        case refused
        /// The passphrase is wrong or missing, or the enclave or keychain cannot be used now.
        case locked
        /// There is no such wallet, key or file.
        case notFound
        /// The name or file is taken.
        case exists
        /// Stored data fails its check, or comes from a newer Coffer.
        case damaged
        /// The idempotency key was used for another request.
        case conflict
    }

    /// The kind of failure.
    public let code: Code
    /// The cause, as one clause for a person to read.
    public var message: String { cause.plain }
    /// What to do about it.
    public var hint: String { advice.plain }
    /// Why the request was refused. It is nil unless the code is `refused`.
    public private(set) var refusal: Refusal?
    /// The message and the hint, with their remedies not yet put into words. Use these to build one error from another.
    package private(set) var cause: Phrase, advice: Phrase
    /// Whether an enclave rejected the passphrase. It must not be tried again, since devices count wrong tries.
    package private(set) var isWrongPassphrase: Bool = false
    /// Whether a device or keyring is only away for now, so that trying again is harmless and may succeed.
    package private(set) var isAway: Bool = false
    /// Whether the input was refused for its size alone.
    package private(set) var isTooLarge: Bool = false
    /// Whether the process has run out of locked memory, which is no fault of the input that it was reading.
    package private(set) var isOutOfSecretMemory: Bool = false
    /// Whether stored data is not broken, but of a format that this Coffer is too old to read.
    package private(set) var isNewerFormat: Bool = false
    /// If the caller has used up its share of the service: how many seconds it should wait.
    package private(set) var throttleSeconds: Int?

    /// Makes an error. Neither text may hold a secret.
    public init(_ code: Code, _ message: String, hint: String) {
        self.init(code, message, advice: "\(hint)")
    }

    /// Makes an error whose hint names a ``Remedy``.
    package init(_ code: Code, _ message: String, advice: Phrase) {
        self.init(code, cause: "\(message)", advice: advice)
    }

    /// Makes an error whose message, too, may name a ``Remedy``.
    package init(_ code: Code, cause: Phrase, advice: Phrase) {
        (self.code, self.cause, self.advice) = (code, cause, advice)
        refusal = code == .refused ? Refusal(.guard) : nil
    }

    /// Makes a `refused` error. One that is made in another way has the reason `guard`.
    package init(_ refusal: Refusal, _ message: String, advice: Phrase) {
        self.init(.refused, message, advice: advice)
        self.refusal = refusal
    }

    /// The message, followed by the hint.
    public var description: String { phrase.plain }

    /// The description, with its remedies not yet put into words.
    package var phrase: Phrase { "\(cause) (\(advice))" }
}

extension CofferError {
    /// Passes a `CofferError` through, and reports any other error as `failed`.
    package init(_ error: any Error) {
        self = error as? CofferError ?? CofferError(.failed, "\(error)", hint: "try again, and report it if it recurs")
    }

    /// The same error, with the place where it was met (`line 3`, `input 0`) before its message.
    @usableFromInline
    package func at(_ place: String) -> CofferError {
        var error = self
        error.cause = "\(place): \(cause)"
        return error
    }

    /// The same error, with its remedies in the words of `wording`.
    package func worded(_ wording: Phrase.Wording) -> CofferError {
        var error = self
        (error.cause, error.advice) = ("\(cause.text(wording))", "\(advice.text(wording))")
        return error
    }

    /// The `locked` error of an enclave that has turned down its passphrase or PIN.
    package static func wrongPassphrase(_ message: String, hint: Phrase) -> CofferError {
        var error = CofferError(.locked, message, advice: hint)
        error.isWrongPassphrase = true
        return error
    }

    /// The `locked` error of a device or keyring that may come back with nothing changed in the wallet.
    package static func away(_ message: String, advice: Phrase) -> CofferError {
        CofferError(.locked, message, advice: advice).away(if: true)
    }

    /// The same error, marked as that of a device or keyring that is only away if the condition holds.
    package func away(if condition: Bool) -> CofferError {
        var error = self
        error.isAway = condition
        return error
    }

    /// The same error, marked as that of a caller who has used up its share of the service for a while.
    package func throttled(for time: Duration) -> CofferError {
        var error = self
        error.throttleSeconds = Int(time.components.seconds) + (time.components.attoseconds > 0 ? 1 : 0)
        return error
    }

    /// The `badInput` error of an input that is past a stated limit.
    package static func tooLarge(_ message: String, hint: String) -> CofferError {
        var error = CofferError(.badInput, message, hint: hint)
        error.isTooLarge = true
        return error
    }

    /// The `failed` error of a process that can lock no more memory.
    package static func outOfSecretMemory(_ message: String) -> CofferError {
        var error = CofferError(
            .failed, message, hint: "raise the limit on locked memory (ulimit -l, or LimitMEMLOCK in systemd)")
        error.isOutOfSecretMemory = true
        return error
    }

    /// The `damaged` error of stored data that a later Coffer wrote.
    package static func newerFormat(of subject: String, format: Int, known: Int) -> CofferError {
        var error = CofferError(
            .damaged, "\(subject) has format \(format), from a newer Coffer; this one reads format \(known)",
            hint: "upgrade Coffer; it was left as it is")
        error.isNewerFormat = true
        return error
    }

    /// The error as the command and the service report it.
    package var json: JSON {
        let members = JSON.members([
            "code": .string(code.rawValue), "message": .string(message), "hint": .string(hint),
            "reason": refusal.map { .string($0.reason.rawValue) }, "rule": refusal?.rule.map(JSON.string),
            "remaining": refusal?.remaining.map { .string($0.description) },
            "retryAfter": refusal?.retryAfter.map { .integer($0.components.seconds) }
                ?? throttleSeconds.map(JSON.integer),
            "request": refusal?.request.map(JSON.string),
        ])
        return ["error": members]
    }
}

/// Runs `body`, and names `place`, if there is one, in any error that it throws.
@inlinable
package func locating<Value>(_ place: @autoclosure () -> String?, _ body: () throws -> Value) throws -> Value {
    do {
        return try body()
    } catch let error as CofferError {
        throw place().map(error.at) ?? error
    }
}
