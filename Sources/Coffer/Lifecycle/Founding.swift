import CofferSystem

/// Where a new wallet keeps its enclave key and its items.
public struct WalletOptions: Sendable {
    /// The enclave that makes this machine's key.
    public var enclave: EnclaveSpec {
        get { namedEnclave ?? .software }
        set { namedEnclave = newValue }
    }
    /// The keychain, and with it the journal.
    public var keychain: KeychainSpec {
        get { namedKeychain ?? .sqlite }
        set { namedKeychain = newValue }
    }
    /// What a guess at the software enclave's passphrase costs. Rotations keep it.
    public var kdfCost: KDFCost

    /// Nil where the caller chose none. A restore takes a default only if the wallet had that kind.
    private(set) var namedEnclave: EnclaveSpec?
    private(set) var namedKeychain: KeychainSpec?

    /// The defaults, the software enclave and SQLite, need no device and no server.
    public init(enclave: EnclaveSpec? = nil, keychain: KeychainSpec? = nil, kdfCost: KDFCost = .standard) {
        namedEnclave = enclave
        namedKeychain = keychain
        self.kdfCost = kdfCost
    }
}

extension Wallet {
    /// Makes a wallet in a folder, with a recovery key in a new file that belongs offline.
    ///
    /// With no `recoveryFile`, a lost passphrase or enclave is the loss of every key, and there can be no backup.
    ///
    /// It is `refused` if the recovery file would lie inside the folder, if other users can write to the folder, if the
    /// software enclave's passphrase has fewer than 12 characters, or if the keychain's URI holds a password.
    public static func create(
        folder: String, passphrase: Passphrase, recoveryFile: String?, options: WalletOptions = WalletOptions()
    ) throws -> Wallet {
        try create(in: Home(folder: folder), passphrase: passphrase, recoveryFile: recoveryFile, options: options)
    }

    /// A wallet for tests, which touches no disk and ends with the process. All else about it is real.
    public static func inMemory() throws -> Wallet {
        try create(
            in: Home(folder: nil), passphrase: Passphrase(.random(count: 32)), recoveryFile: nil,
            options: WalletOptions(kdfCost: .low))
    }

    private static func create(in home: Home, passphrase: Passphrase, recoveryFile: String?, options: WalletOptions)
        throws -> Wallet
    {
        let founding = Founding(home: home, options: options, passphrase: passphrase)
        let unfinished = try founding.vacancy()
        if let recoveryFile { try RecoveryFile.requireOutside(home, recoveryFile) }
        let keptKey = try recoveryFile.flatMap { try RecoveryFile.unfinished(at: $0, on: unfinished) }
        var writtenFile: String?
        do {
            return try founding.found(AuthenticationKey(SymmetricKey()), action: .walletInit) {
                wallet, machineKey in
                var manifest = Manifest(walletID: wallet.id)
                manifest.enclaveKeys = [machineKey]
                guard let recoveryFile else { return manifest }
                let key = try keptKey ?? RecoveryFile.create(at: recoveryFile, home: home)
                writtenFile = recoveryFile
                manifest.enclaveKeys.append(
                    try EnclaveKeyEntry(
                        key, kind: EnclaveKeyInfo.recoveryKind, isActive: true, authentication: wallet.authentication))
                return manifest
            }
        } catch {
            // A recovery file that opens nothing must not end up in a safe.
            if let writtenFile, (try? Path.status(of: Path.join(home.folder ?? "", Home.machineFile)) == nil) == true {
                try? Path.remove(writtenFile)
            }
            throw error
        }
    }
}

/// The making of a wallet, new or from a backup. Until its last step there is no wallet, and a second run starts over.
struct Founding {
    let home: Home
    let options: WalletOptions
    let passphrase: Passphrase

    /// Throws `exists` if the folder has a wallet. Returns what an unfinished run left, if anything.
    @discardableResult
    func vacancy() throws -> Machine? {
        let machine = try home.load()
        guard try machine.map(\.isUnfinished) ?? home.databaseFiles().isEmpty else {
            throw CofferError(
                .exists, "there is already a wallet in \(Path.quoted(home.folder ?? ""))",
                hint: "name another folder with --wallet")
        }
        return machine
    }

    /// Makes the folder, and closes an empty one to other users. A folder that has files in it, or that everyone can
    /// write to, has other uses: its mode is left alone, and it is refused if others can write to it.
    func prepareFolder() throws {
        guard let folder = home.folder else { return }
        try Path.makeFolder(folder)
        if let mode = try Path.status(of: folder)?.permissions, mode != 0o700, mode & 0o002 == 0,
            try Path.names(in: folder).isEmpty
        {
            try systemCall("change the mode of \(Path.quoted(folder))") { chmod(folder, 0o700) }
        }
        try Home.requireOnlyOwnerWrites(to: folder)
    }

    /// `fill` stores the wallet's items, wrapped for the machine's new enclave key, and returns its manifest.
    func found(
        _ authentication: AuthenticationKey, action: JournalAction, fill: (Wallet, EnclaveKeyEntry) throws -> Manifest
    ) throws -> Wallet {
        try vacancy()
        let keychain = try options.keychain.forNewWallet()
        let source = try UnlockedKey.Source(options.enclave, passphrase: passphrase, cost: options.kdfCost)
        try source.spec.checkNewPassphrase(source.passphrase, cost: options.kdfCost)
        try prepareFolder()
        return try home.exclusively {
            let unfinished = try vacancy()
            let found = try home.databaseFiles()
            if let unfinished { try clear(unfinished, source: source) }
            var machine = Machine(
                walletID: authentication.walletID.hex, keychain: keychain, cost: options.kdfCost,
                stage: .creating)
            machine.pendingRecoveryID = unfinished?.pendingRecoveryID
            try home.replace { _ in machine }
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
        fill: (Wallet, EnclaveKeyEntry) throws -> Manifest
    ) throws -> Wallet {
        let storage = try home.storage(for: machine, create: true)
        let taken = CofferError(
            .exists, "the keychain \(options.keychain) already holds the wallet \(machine.walletID)",
            hint: "use an empty keychain; or to use that wallet here, run `coffer join` and then `coffer recover`")
        guard try storage.keychain.read(Manifest.name) == nil else { throw taken }
        guard try storage.keychain.count(service: ItemKind.key.service) == 0 else {
            throw CofferError(
                .exists,
                "the keychain \(options.keychain) holds keys of the wallet \(machine.walletID), and no manifest",
                hint: "if a restore was stopped, run it again in the folder where it began; or use an empty keychain")
        }

        let unlocked = try UnlockedKey.makePending(in: source, home: home)
        let wallet = Wallet(
            home: home, storage: storage, authentication: authentication, unlocked: unlocked, passphrase: passphrase)
        let entry = try EnclaveKeyEntry(
            unlocked.key, kind: source.spec.kind.rawValue, isActive: true, authentication: authentication)
        let manifest = try fill(wallet, entry)
        guard try storage.keychain.write([wallet.put(manifest)], expecting: [Expectation(Manifest.name, holds: nil)])
        else { throw taken }
        let first = JournalDraft(action, details: ["enclaveKey": .string(entry.id)])
        _ = try wallet.journalWriter.append(Submission(drafts: [first], generation: manifest.generation, isFirst: true))
        try home.update {
            ($0.current, $0.pending, $0.pendingRecoveryID) = ($0.pending, nil, nil)
            ($0.stage, $0.generation) = (.ready, manifest.generation)
        }
        return wallet
    }

    /// Removes what an unfinished run stored. Items are its own only if it got as far as an enclave key, and the
    /// manifest, if there is one, lists no other machine: anything else is a wallet that someone uses.
    private func clear(_ unfinished: Machine, source: UnlockedKey.Source) throws {
        guard let slot = unfinished.pending, home.folder != nil else { return }
        let storage = try home.storage(for: unfinished, create: true)
        let manifest = try storage.keychain.read(Manifest.name).map(Manifest.unverified)
        let machines = manifest?.enclaveKeys.filter { !$0.isRecovery }.map(\.id)
        if let id = slot.id, machines ?? [id] == [id] { try storage.erase() }
        if slot.spec == source.spec, try home.isFolder(slot.folder) { try source.enclave.destroyKey(label: slot.label) }
    }

    /// Removes what this run made. Files that it found stay, whatever they hold.
    private func abandon(source: UnlockedKey.Source, sparing found: [String]) throws {
        guard let folder = home.folder, let machine = try home.load(), machine.isUnfinished else { return }
        try clear(machine, source: source)
        guard found.isEmpty else { return }
        // The machine's file goes last: a keychain without one looks like a wallet that has lost it.
        for name in try home.databaseFiles() + [Home.machineFile] { try Path.remove(Path.join(folder, name)) }
    }
}
