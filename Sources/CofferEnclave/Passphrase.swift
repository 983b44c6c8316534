import CofferEncoding
import CofferSecrets
import CofferSystem

/// Where the secret that unlocks an enclave comes from: a passphrase, a TPM's authorization or a token's PIN.
///
/// Coffer reads the secret only when it needs it, and reads it again when another process has rotated the enclave key.
public struct Passphrase: Sendable {
    private let source: @Sendable () throws -> SecretBytes
    var applePrompt: ApplePrompt = ApplePrompt()

    /// Calls `source` each time that the secret is needed.
    package init(askedOf source: @escaping @Sendable () throws -> SecretBytes) {
        self.source = source
    }

    /// A passphrase that is already in secret memory.
    public init(_ secret: SecretBytes) {
        self.init(askedOf: { secret })
    }

    /// Reads the file each time that the secret is needed. A byte order mark and one final line ending are ignored.
    public static func file(_ path: String) -> Passphrase {
        Passphrase {
            do {
                return try .passphrase(inFile: path)
            } catch let error as CofferError where error.code == .notFound {
                throw CofferError(.locked, "the passphrase is missing: \(error.message)", hint: error.hint)
            }
        }
    }

    /// No passphrase, for Apple's Secure Enclave, which asks the user itself.
    public static let absent: Passphrase = Passphrase {
        throw CofferError(.locked, "the enclave needs a passphrase, and none was given", hint: "give the passphrase")
    }

    /// Like `absent`, but with a reason for the Secure Enclave's prompt to show, such as "sign the payroll".
    public static func prompt(reason: String) -> Passphrase {
        var passphrase = absent
        passphrase.applePrompt.reason = reason
        return passphrase
    }

    package func read() throws -> SecretBytes { try source() }

    /// A passphrase that reads this one on first use, and returns the same secret from then on.
    package func remembered() -> Passphrase {
        let answer = Lock<SecretBytes?>(nil)
        return asking {
            try answer.withLock { answer in
                let secret = try answer ?? read()
                answer = secret
                return secret
            }
        }
    }

    /// A passphrase that comes from `source`, and keeps this one's settings for Apple's prompt.
    package func asking(_ source: @escaping @Sendable () throws -> SecretBytes) -> Passphrase {
        var passphrase = Passphrase(askedOf: source)
        passphrase.applePrompt = applePrompt
        return passphrase
    }
}
