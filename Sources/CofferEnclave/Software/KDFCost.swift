import CofferEncoding
import CofferSecrets

/// How hard the software enclave makes each guess at its passphrase.
@nonexhaustive
public enum KDFCost: String, Sendable, CaseIterable {
    /// Argon2id with 256 MiB and three passes. A new passphrase or export password needs 12 characters or more.
    case standard
    /// Almost no cost, and no minimum length. Use it only in tests.
    case low

    private static let minimumLength: Int = 12

    /// Throws `refused` if a new secret is too short to withstand offline guessing. `name` is what the error calls it.
    package func requireLongEnough(_ secret: SecretBytes, named name: String) throws {
        guard self != .low else { return }
        // An accented letter counts once, however it was typed. In a secret that is not UTF-8, each byte counts.
        let characters = try secret.normalized(.nfc)?.withBytes { $0.count { !UTF8.isContinuation($0) } }
        guard characters ?? secret.count < Self.minimumLength else { return }
        throw CofferError(
            .refused,
            "\(name) has fewer than \(Self.minimumLength) characters, so whoever copies what it encrypts could guess it",
            hint: "choose a new one of \(Self.minimumLength) characters or more, such as six random words")
    }
}
