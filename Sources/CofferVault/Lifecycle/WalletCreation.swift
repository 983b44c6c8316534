import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferKeyFiles
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension Vault {
    /// Makes a wallet, and a recovery key if a path is named: in a new file, or with `shares` in a folder.
    package static func create(
        in directory: WalletDirectory, passphrase: Passphrase, recoveryFile: String?, shares: ShareScheme? = nil,
        options: WalletOptions
    ) throws -> Vault {
        let creation = WalletCreation(directory: directory, options: options, passphrase: passphrase)
        let unfinished = try creation.vacancy()
        let output = try recoveryFile.map { try RecoveryOutput($0, scheme: shares, directory: directory) }
        let keptKey = try output?.unfinished(on: unfinished) { _ in false }
        var writtenFiles: [String] = []
        do {
            return try creation.run(AuthenticationKey(SymmetricKey()), action: .walletInit) {
                vault, machineKey in
                var manifest = Manifest(walletID: vault.id)
                manifest.enclaveKeys = [machineKey]
                guard let output else { return manifest }
                let key = try (keptKey ?? output.create(walletID: vault.id)).key
                writtenFiles = output.files
                manifest.enclaveKeys.append(
                    try EnclaveKeyEntry(
                        key, kind: EnclaveKeyInfo.recoveryKind, isActive: true,
                        authentication: vault.records.authentication))
                return manifest
            }
        } catch {
            // A recovery file that opens nothing must not end up in a safe.
            if (try? Path.status(of: Path.join(directory.folder ?? "", WalletDirectory.machineFile)) == nil) == true {
                for file in writtenFiles { try? Path.remove(file) }
            }
            throw error
        }
    }
}

/// The making of a wallet, new or from a backup. Until its last step there is no wallet, and a second run starts over.
struct WalletCreation {
    let directory: WalletDirectory
    let options: WalletOptions
    let passphrase: Passphrase

    /// Throws `exists` if the folder has a wallet. Returns what an unfinished run left, if anything.
    @discardableResult
    func vacancy() throws -> Machine? {
        let machine = try directory.load()
        guard try machine.map(\.isUnfinished) ?? directory.databaseFiles().isEmpty else {
            throw CofferError(
                .exists, "there is already a wallet in \(Path.quoted(directory.folder ?? ""))",
                advice: "\(.newFolder)")
        }
        return machine
    }

    /// Makes the folder, and closes an empty one to other users. A folder that has files in it, or that everyone can
    /// write to, has other uses: its mode is left alone, and it is refused if others can write to it.
    func prepareFolder() throws {
        guard let folder = directory.folder else { return }
        try Path.makeFolder(folder)
        if let mode = try Path.status(of: folder)?.permissions, mode != 0o700, mode & 0o002 == 0,
            try Path.names(in: folder).isEmpty
        {
            try systemCall("change the mode of \(Path.quoted(folder))") { chmod(folder, 0o700) }
        }
        try WalletDirectory.requireOnlyOwnerWrites(to: folder)
    }

    /// `fill` stores the wallet's items, wrapped for the machine's new enclave key, and returns its manifest.
    func run(
        _ authentication: AuthenticationKey, action: JournalAction, fill: (Vault, EnclaveKeyEntry) throws -> Manifest
    ) throws -> Vault {
        try vacancy()
        let keychain = try options.keychain.forNewWallet()
        let source = try UnlockedKey.Source(options.enclave, passphrase: passphrase, cost: options.kdfCost)
        try source.spec.checkNewPassphrase(source.passphrase, cost: options.kdfCost)
        try prepareFolder()
        return try directory.exclusively {
            let unfinished = try vacancy()
            let found = try directory.databaseFiles()
            if let unfinished { try clear(unfinished, source: source) }
            var machine = Machine(
                walletID: authentication.walletID.hex, keychain: keychain, cost: options.kdfCost,
                stage: .creating)
            machine.pendingRecoveryID = unfinished?.pendingRecoveryID
            try directory.replace { _ in machine }
            do {
                return try build(machine, authentication, source: source, action: action, fill: fill)
            } catch {
                // If this fails too, the machine's file stays, and tells the next run what there is to clear.
                try? abandon(source: source, sparing: found)
                throw error
            }
        }
    }

    private func build(
        _ machine: Machine, _ authentication: AuthenticationKey, source: UnlockedKey.Source, action: JournalAction,
        fill: (Vault, EnclaveKeyEntry) throws -> Manifest
    ) throws -> Vault {
        let storage = try directory.storage(for: machine, create: true)
        let taken = CofferError(
            .exists, "the keychain \(options.keychain) already holds the wallet \(machine.walletID)",
            advice: "use an empty keychain; or to use that wallet here, \(.joinThenRecover)")
        guard try storage.keychain.read(Manifest.name) == nil else { throw taken }
        guard try storage.keychain.count(service: ItemKind.key.service) == 0 else {
            throw CofferError(
                .exists,
                "the keychain \(options.keychain) holds keys of the wallet \(machine.walletID), and no manifest",
                hint: "if a restore was stopped, run it again in the folder where it began; or use an empty keychain")
        }

        let unlocked = try UnlockedKey.makePending(in: source, directory: directory)
        let vault = try Vault(
            directory: directory, storage: storage, authentication: authentication, unlocked: unlocked,
            passphrase: passphrase)
        let entry = try EnclaveKeyEntry(
            unlocked.key, kind: source.spec.kind.rawValue, isActive: true, authentication: authentication)
        var manifest = try fill(vault, entry)
        let carried = manifest.carried.take()
        guard
            try storage.keychain.write(
                [vault.records.put(manifest)], expecting: [Expectation(Manifest.name, holds: nil)])
        else { throw taken }
        var first = JournalDraft(action, by: .operator, details: ["enclaveKey": .string(entry.id)])
        if action == .walletRestore { first = first.markingLoss() }
        try vault.journal.begin(
            with: [first] + (carried?.entries.map(JournalDraft.init(stored:)) ?? []), generation: manifest.generation,
            asOf: carried?.time ?? .max)
        try directory.update {
            ($0.current, $0.pending, $0.pendingRecoveryID) = ($0.pending, nil, nil)
            ($0.stage, $0.generation) = (.ready, manifest.generation)
        }
        return vault
    }

    /// Removes what an unfinished run stored. Items are its own only if it got as far as an enclave key, and the
    /// manifest, if there is one, lists no other machine: anything else is a wallet that someone uses.
    private func clear(_ unfinished: Machine, source: UnlockedKey.Source) throws {
        guard let slot = unfinished.pending, directory.folder != nil else { return }
        let storage = try directory.storage(for: unfinished, create: true)
        let manifest = try storage.keychain.read(Manifest.name).map(Manifest.unverified)
        let machines = manifest?.enclaveKeys.filter { !$0.isRecovery }.map(\.id)
        if let id = slot.id, machines ?? [id] == [id] { try storage.erase() }
        if slot.spec == source.spec, try directory.isFolder(slot.folder) {
            try source.enclave.destroyKey(label: slot.label)
        }
    }

    /// Removes what this run made. Files that it found stay, whatever they hold.
    private func abandon(source: UnlockedKey.Source, sparing found: [String]) throws {
        guard let folder = directory.folder, let machine = try directory.load(), machine.isUnfinished else { return }
        try clear(machine, source: source)
        guard found.isEmpty else { return }
        // The machine's file goes last: a keychain without one looks like a wallet that has lost it.
        for name in try directory.databaseFiles() + [WalletDirectory.journalPinFile, WalletDirectory.machineFile] {
            try Path.remove(Path.join(folder, name))
        }
    }
}
