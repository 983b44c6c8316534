import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// An open wallet's keys. This module is the only code that unwraps one, or that holds an enclave key.
///
/// A vault decides nothing about who may ask: that is the engine's job. It only puts its parts together, and each part
/// is given no more than it needs.
package final class Vault: Sendable {
    package let records: RecordStore
    package let journal: Journal
    package let catalog: KeyCatalog
    package let keeper: BackupKeeper

    let storage: Storage
    let access: EnclaveAccess
    private let derivedResultKey: Lock<SymmetricKey?> = Lock(nil)

    init(
        directory: WalletDirectory, storage: Storage, authentication: AuthenticationKey, unlocked: UnlockedKey,
        passphrase: Passphrase
    ) throws {
        let reader = CheckedJournal(reader: storage.journal, authentication: authentication)
        // A journal that cannot be read says no more than one that was cut short, and must not stop a revocation.
        records = RecordStore(
            keychain: storage.keychain, authentication: authentication, directory: directory,
            recoveryKeyID: unlocked.isRecovery ? unlocked.id : nil
        ) { try? reader.last()?.generation }
        journal = try Journal(store: storage.journal, records: records)
        catalog = KeyCatalog(records: records, journal: reader)
        keeper = BackupKeeper(records: records, journal: journal, catalog: catalog)
        access = EnclaveAccess(unlocked, passphrase: passphrase, directory: directory)
        self.storage = storage
    }

    /// A hash of the wallet's authentication key: 32 hex digits.
    package var id: String { records.authentication.walletID.hex }
    /// What was found unsafe in the store's settings when it was opened.
    package var warnings: [Finding] { storage.warnings }

    /// Whether unwrapping a key waits for no device and no other program.
    package var unwrapsInProcess: Bool {
        access.current.source?.spec == .software && (try? records.directory.machine())?.keychain.kind == .sqlite
    }

    package var accounts: AccountKeys { AccountKeys(records: records, catalog: catalog, access: access) }
    package var machines: MachineManager { MachineManager(records: records, journal: journal, rewrapper: rewrapper) }
    package var namedKeys: NamedKeyManager { NamedKeyManager(records: records, journal: journal, access: access) }
    package var storedKeys: StoredKeyManager { StoredKeyManager(records: records, journal: journal) }
    package var sealer: WalletSealer { WalletSealer(records: records) }
    var rewrapper: Rewrapper { Rewrapper(records: records, access: access) }

    /// Encrypts the results that are kept under idempotency keys, since whoever could read a signed transaction from the
    /// store could send it. It follows from the authentication key, and stays in secret memory as long as that does.
    package var resultKey: SymmetricKey {
        get throws {
            try derivedResultKey.withLock { known in
                let key = try known ?? records.authentication.derivedKey(for: "request results")
                known = key
                return key
            }
        }
    }

    /// Makes and changes keys, and journals that under the principal's name.
    package func keys(for principal: Principal) -> KeyManager {
        KeyManager(
            records: records, journal: journal, catalog: catalog, access: access, keeper: keeper, principal: principal)
    }

    /// It keeps the first `holdingKeys` keys that it unwraps until it is closed, and wipes any other once it has signed.
    package func signer(holdingKeys: Int) -> Signer {
        Signer(access: access, walletID: records.authentication.walletID, holdingKeys: holdingKeys)
    }

    /// Makes the enclave compute a shared secret, as unwrapping would, and throws what that would meet.
    package func checkEnclave() throws {
        guard try records.directory.machine().current?.spec.needsPassphrase != false else { return }
        // If the keychain is away, that is no fault of the enclave's.
        guard let snapshot = (try? records.snapshot()) ?? records.lastSnapshot else { return }
        _ = try access.enclaveKey(for: snapshot).key.agree(with: NISTPrivateKey(curve: .p256).publicKey)
    }
}

/// Told how many of a long job's steps are done.
public typealias ProgressHandler = @Sendable (_ done: Int, _ total: Int) -> Void
