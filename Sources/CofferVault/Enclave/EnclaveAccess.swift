import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferSystem

/// Holds this process's unlocked enclave key. Whatever unwraps a key gets the enclave key here.
final class EnclaveAccess: Sendable {
    private struct State {
        var unlocked: UnlockedKey
        /// A passphrase that an enclave key turned down. A TPM or token locks after a few, so it is not offered again.
        var rejected: (id: String, passphrase: SecretBytes, error: CofferError)?
    }

    /// The passphrase is read again when another process has rotated the enclave key.
    let passphrase: Passphrase
    private let directory: WalletDirectory
    private let state: Lock<State>

    init(_ unlocked: UnlockedKey, passphrase: Passphrase, directory: WalletDirectory) {
        (self.passphrase, self.directory, state) = (passphrase, directory, Lock(State(unlocked: unlocked)))
    }

    /// The key that was unlocked last.
    var current: UnlockedKey { state.withLock { $0.unlocked } }

    func switchOver(to key: UnlockedKey) { state.withLock { $0 = State(unlocked: key) } }

    /// The enclave key that unwraps for `snapshot`, unlocked anew if another process has rotated it.
    func enclaveKey(for snapshot: Snapshot) throws -> UnlockedKey {
        ThreadRole.requireMayWait(for: "an enclave")
        return try state.withLock { state in
            if state.unlocked.id == snapshot.enclaveKeyID { return state.unlocked }
            let machine = try directory.machine()
            guard let slot = machine.current, let id = slot.id, id != state.unlocked.id else { return state.unlocked }

            let offered = passphrase.remembered()
            if let rejected = state.rejected, rejected.id == id, try offered.read().equals(rejected.passphrase) {
                throw rejected.error
            }
            do {
                state = State(unlocked: try UnlockedKey(currentOf: machine, passphrase: offered))
            } catch let error as CofferError where error.isWrongPassphrase {
                state.rejected = (id, try offered.read(), error)
                throw error
            }
            return state.unlocked
        }
    }
}
