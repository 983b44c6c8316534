import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage

extension Vault {
    package static func open(folder: String, passphrase: Passphrase) throws -> Vault {
        try open(folder: folder, passphrase: passphrase, later: passphrase)
    }

    /// `later` is asked when another process has rotated the enclave key.
    static func open(folder: String, passphrase: Passphrase, later: Passphrase) throws -> Vault {
        let directory = WalletDirectory(folder: folder)
        while true {
            let machine = try directory.machine()
            do {
                let storage = try directory.storage(for: machine)
                let unlocked = try UnlockedKey(currentOf: machine, passphrase: passphrase)
                return try open(directory, storage: storage, machine: machine, with: unlocked, passphrase: later)
            } catch let error as CofferError {
                if error.isWrongPassphrase, machine.passphraseChanged {
                    throw CofferError.wrongPassphrase(
                        error.message,
                        hint: "a rotation that did not finish has switched to its new passphrase: give that one")
                }
                // A rotation may have retired that enclave key while its passphrase was being hashed.
                guard !error.isWrongPassphrase, try directory.machine().current != machine.current else { throw error }
            }
        }
    }

    static func open(
        _ directory: WalletDirectory, storage: Storage, machine: Machine, with unlocked: UnlockedKey,
        passphrase: Passphrase
    ) throws -> Vault {
        let manifest = try Manifest.unverified(storage.keychain.manifestData())
        let entry = try manifest.entry(for: unlocked.id, on: machine, isRecovery: unlocked.isRecovery)
        let secret: SecretBytes?
        if let sealedKey = entry.sealedKey {
            secret = try AuthenticationKey.unseal(sealedKey, with: unlocked.key)
        } else if machine.stage == .joining, let invitation = entry.invitation {
            secret = try Envelope.open(invitation, with: unlocked.key)
        } else {
            secret = nil
        }
        guard let authentication = try AuthenticationKey(secret: secret, walletID: machine.walletID) else {
            throw CofferError.damaged(
                "the manifest does not hold the authentication key of the wallet \(machine.walletID)")
        }
        let vault = try Vault(
            directory: directory, storage: storage, authentication: authentication, unlocked: unlocked,
            passphrase: passphrase)
        _ = try vault.records.snapshot()
        try vault.journal.reader.checkFormat()
        if machine.stage == .joining, !unlocked.isRecovery { try vault.machines.finishJoining(with: unlocked) }
        vault.records.reserve.refill()
        return vault
    }
}
