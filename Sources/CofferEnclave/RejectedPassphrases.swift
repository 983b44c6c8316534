import CofferSecrets
import CofferSystem

/// The passphrases that devices have rejected in this process. They are remembered so that none is sent twice.
///
/// A device locks after a few wrong tries, and a service that reopens its wallet for each request would otherwise use
/// them all up at once.
enum RejectedPassphrases {
    private static let capacity: Int = 64
    private static let refused: Lock<[(target: String, passphrase: SecretBytes)]> = Lock([])

    static func contains(_ passphrase: SecretBytes, for target: String) -> Bool {
        refused.withLock { $0.contains { $0.target == target && $0.passphrase.equals(passphrase) } }
    }

    static func add(_ passphrase: SecretBytes, for target: String) {
        refused.withLock { $0 = $0.suffix(capacity - 1) + [(target, passphrase)] }
    }
}
