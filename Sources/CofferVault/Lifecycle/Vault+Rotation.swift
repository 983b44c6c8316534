import CofferEnclave
import CofferEncoding
import CofferKeyFiles
import CofferRecords
import CofferStorage

/// What a rotation or a recovery ended with.
package struct RotationReport: Sendable {
    /// The wallet, open with its new enclave key.
    package let vault: Vault
    /// This machine's new enclave key.
    package let enclaveKey: EnclaveKeyInfo
    /// What is left for a person to do, such as removing an old key from a device that could not be reached.
    package internal(set) var advice: [Phrase]
    /// After a recovery, the named P-256 keys that their device no longer has.
    package internal(set) var lostNamedKeys: [String] = []
    /// After a recovery, those whose device could not be asked.
    package internal(set) var unreachableNamedKeys: [String] = []

    /// The advice, in the library's words.
    package var remarks: [String] { advice.map(\.plain) }

    /// A recovery brings back no named key, and knows no PIN of a token that it leaves.
    fileprivate mutating func checkNamedKeys() throws {
        for record in try vault.namedKeys.namedKeysInHardware() {
            switch try vault.namedKeys.availability(of: record) {
            case .available: continue
            case .lost(let error):
                lostNamedKeys.append(record.account)
                advice.append(error.phrase)
            case .outOfReach(let error):
                unreachableNamedKeys.append(record.account)
                advice.append(error.phrase)
            }
        }
    }
}

extension Vault {
    /// Replaces this machine's enclave key while other processes go on signing. No address changes.
    ///
    /// The new key is made in `enclave` (the same one by default) under `newPassphrase` (the same by default). With a
    /// `recoveryFile`, the recovery key is replaced too, and with `shares` that path is their folder. Stopped at any
    /// point, it loses nothing, and the same call finishes the job; it knows which of the two passphrases is due by
    /// then, and never tries both. `permit` gets the open wallet before anything is changed, and throws to stop the
    /// rotation.
    package static func rotateEnclaveKey(
        folder: String, passphrase: Passphrase, to enclave: EnclaveSpec? = nil, newPassphrase: Passphrase? = nil,
        recoveryFile: String? = nil, shares: ShareScheme? = nil, progress: ProgressHandler? = nil,
        permit: (Vault) throws -> Void = { _ in }
    ) throws -> RotationReport {
        let directory = WalletDirectory(folder: folder)
        _ = try directory.machine()
        let output = try recoveryFile.map { try RecoveryOutput($0, scheme: shares, directory: directory) }
        return try directory.exclusively {
            let machine = try directory.machine()
            let (old, new) = (passphrase.remembered(), newPassphrase?.remembered())
            let hasSwitched = machine.passphraseChanged
            let due = hasSwitched ? new ?? old : old
            let vault: Vault
            do {
                vault = try open(folder: folder, passphrase: due, later: newPassphrase ?? passphrase)
            } catch let error as CofferError where error.isWrongPassphrase && hasSwitched {
                throw CofferError(
                    .locked, error.message,
                    hint:
                        "a stopped rotation had switched to its new passphrase: run it again as it was, or with that passphrase alone"
                )
            }
            try vault.requireNoRecoveryFileInFolder()
            try permit(vault)
            var rotation = Rotation(vault: vault, progress: progress)
            rotation.previousPassphrase = hasSwitched && new == nil ? nil : old
            return try rotation.run(to: enclave, passphrase: new, recoveryOutput: output)
        }
    }

    /// Gives a wallet a new enclave key under `passphrase`, when its own or its passphrase is lost. It is a rotation
    /// in which the recovery key stands in for the old one. If the journal lay in the folder and is gone, it begins a
    /// new one.
    package static func recover(
        folder: String, recoveryKey: RecoveryKey, passphrase: Passphrase, to enclave: EnclaveSpec? = nil,
        progress: ProgressHandler? = nil
    ) throws -> RotationReport {
        let directory = WalletDirectory(folder: folder)
        let recoveryKey = UnlockedKey(recoveryKey: recoveryKey.key)
        if try directory.load() == nil, try directory.holdsEmbeddedKeychain() {
            try reclaim(directory, with: recoveryKey)
        }
        _ = try directory.machine()
        return try directory.exclusively {
            let machine = try directory.machine()
            let vault = try open(
                directory, storage: directory.storageToRecover(for: machine), machine: machine, with: recoveryKey,
                passphrase: passphrase)
            var rotation = Rotation(vault: vault, progress: progress)
            var report = try rotation.run(to: enclave, passphrase: passphrase, recoveryOutput: nil)
            try locating("the wallet was recovered, but its P-256 keys were not checked") {
                try report.checkNamedKeys()
            }
            return report
        }
    }

    /// Writes the machine's file anew for an embedded keychain. Only the recovery key can have sealed the
    /// authentication key that it unseals, so the wallet id in that manifest is the true one.
    private static func reclaim(_ directory: WalletDirectory, with recoveryKey: UnlockedKey) throws {
        let storage = try directory.storageToRecover(
            for: Machine(walletID: "", keychain: .sqlite, cost: .standard, stage: .ready))
        let data = try storage.keychain.manifestData()
        let manifest = try Manifest.unverified(data)
        try manifest.authenticationKey(unsealedBy: recoveryKey).check(data, named: Manifest.name)
        try directory.replace {
            $0 ?? Machine(walletID: manifest.walletID, keychain: .sqlite, cost: .standard, stage: .ready)
        }
    }
}

extension Manifest {
    func authenticationKey(unsealedBy recoveryKey: UnlockedKey) throws -> AuthenticationKey {
        guard let entry = enclaveKey(recoveryKey.id), entry.isActive else { throw noRecoveryKey(recoveryKey.id) }
        guard let authentication = try entry.authenticationKey(unsealedBy: recoveryKey, walletID: walletID) else {
            throw CofferError.damaged("the manifest does not hold the wallet's authentication key")
        }
        return authentication
    }
}
