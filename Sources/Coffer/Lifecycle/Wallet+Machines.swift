import CofferSystem

/// A machine that asks to share the wallet. Only `enclaveKey.id` is proof of anything: compare it with what that
/// machine printed. The rest is what it says of itself.
public struct JoinRequest: Sendable {
    /// The enclave key that every key would be wrapped for.
    public let enclaveKey: EnclaveKeyInfo
    /// The machine's host name.
    public let host: String

    /// It has no MAC, since a joining machine has no authentication key yet.
    fileprivate static func name(_ id: String) -> ItemName { ItemName(service: "coffer.request", account: id) }
}

extension Wallet {
    /// Makes an enclave key on this machine for a wallet in a shared keychain, and returns the key's id. The wallet
    /// opens here once a machine that has it approves that id.
    public static func join(folder: String, walletID: String, passphrase: Passphrase, options: WalletOptions) throws
        -> String
    {
        guard let id = Hex.decode(walletID.trimmed), id.count == 16 else {
            throw CofferError(
                .badInput, "a wallet id has 32 hex digits",
                hint: "copy it from `coffer status` on a machine that has the wallet")
        }
        let home = Home(folder: folder)
        let founding = Founding(home: home, options: options, passphrase: passphrase)
        let keychain = try options.keychain.forNewWallet()
        let fresh = Machine(walletID: id.hex, keychain: keychain, cost: options.kdfCost, stage: .joining)
        func unfinished() throws -> Machine? {
            guard let machine = try home.load(), machine.stage == .joining, machine.walletID == fresh.walletID,
                machine.keychain == fresh.keychain
            else {
                // A journal alone is what a wallet on another keychain leaves when it loses its machine's file.
                if try home.load() != nil || home.holdsEmbeddedKeychain() { try founding.vacancy() }
                return nil
            }
            return machine
        }
        _ = try unfinished()
        try founding.prepareFolder()
        return try home.exclusively {
            // The journal of a keychain that holds none lies beside the wallet, and must be made here.
            let storage = try home.storage(for: fresh, create: options.keychain.kind != .sqlite)
            guard try storage.keychain.read(Manifest.name) != nil else {
                throw CofferError(
                    .notFound, "the keychain \(options.keychain) holds no wallet \(id.hex)",
                    hint: "check the keychain and the wallet id")
            }
            let earlier = try unfinished()
            if earlier?.current == nil {
                let source = try UnlockedKey.Source(options.enclave, passphrase: passphrase, cost: options.kdfCost)
                try source.spec.checkNewPassphrase(source.passphrase, cost: options.kdfCost)
                if let stray = earlier?.pending, stray.spec == source.spec, try home.isFolder(stray.folder) {
                    try source.enclave.destroyKey(label: stray.label)
                }
                try home.replace { _ in fresh }
                _ = try UnlockedKey.makePending(in: source, home: home)
                try home.update { ($0.current, $0.pending) = ($0.pending, nil) }
            }
            guard let slot = try home.machine().current else {
                throw CofferError.damaged("the machine's file lost its enclave key")
            }
            let key = EnclaveKeyInfo(
                kind: slot.spec.kind.rawValue, publicKey: try slot.handle().publicKey, isActive: false)
            var request = StoredFormat.stamp(key.json)
            request["host"] = .string(hostName())
            _ = try storage.keychain.write(
                [.put(Item(name: JoinRequest.name(key.id), label: "Coffer request to join", data: request.bytes))],
                expecting: [])
            return key.id
        }
    }

    /// The request of the machine whose enclave key has this id.
    public func joinRequest(_ id: String) throws -> JoinRequest {
        guard Hex.decode(id)?.hex == id, id.utf8.count == 32, let data = try keychain.read(JoinRequest.name(id)) else {
            guard try snapshot().manifest.enclaveKey(id) == nil else {
                throw CofferError(
                    .exists, "the enclave key \(id) is already the wallet's", hint: "there is nothing to approve")
            }
            throw CofferError(
                .notFound, "no machine has asked to join with the enclave key \(id.quoted)",
                hint: "run `coffer join` there, and copy the id that it prints")
        }
        let request = try StoredFormat.read("the request to join", JSON(parsing: data)) { fields in
            let key = EnclaveKeyInfo(
                kind: try fields.required("kind").choice(EnclaveSpec.Kind.self).rawValue,
                publicKey: try NISTPublicKey(x963: fields.required("publicKey").hex(count: 65)), isActive: false)
            return JoinRequest(
                enclaveKey: key, host: String(try fields.required("host").string().prefix(255)).printable)
        }
        guard request.enclaveKey.id == id else {
            throw CofferError.damaged("the request to join holds another key than \(id)")
        }
        return request
    }

    /// Wraps every key for a joining machine, and sends it the authentication key. That cannot be taken back.
    public func approve(_ request: JoinRequest, progress: ProgressHandler? = nil) throws {
        let (key, action) = (request.enclaveKey, JournalAction.enclaveApprove)
        let details: JSON = ["enclaveKey": .string(key.id), "host": .string(request.host)]
        func add(to manifest: inout Manifest) throws {
            guard !manifest.retired.contains(key.id) else {
                throw CofferError(
                    .refused, "the enclave key \(key.id) was retired", hint: "run `coffer join` there in a new folder")
            }
            if manifest.enclaveKey(key.id) == nil {
                manifest.enclaveKeys.append(EnclaveKeyEntry(key: key, host: request.host))
            }
        }
        try beginGranting(action, details: details, add)
        try rewrapKeys(progress: progress) { throw $0 }
        let invitation = try Envelope.algorithm.encrypt(authentication.key.bytes, to: key.publicKey)
        try editManifest { manifest in
            try manifest.activate(key.id)
            manifest.updateEnclaveKey(key.id) { if $0.sealedKey == nil { $0.invitation = invitation } }
        }
        try journalChange([JournalDraft(action, details: details)])
        try edit { _, edit in edit.changes = [.remove(JoinRequest.name(key.id))] }
    }

    /// The enclave keys that wrap this wallet's keys: one for each machine, and the recovery key.
    public func enclaveKeys() throws -> [EnclaveKeyInfo] {
        try snapshot().manifest.enclaveKeys.map(\.key)
    }

    /// The same, with what helps to tell whose each is.
    package func enclaveKeyHolders() throws -> [(key: EnclaveKeyInfo, host: String?, isOwn: Bool)] {
        let snapshot = try snapshot()
        return snapshot.manifest.enclaveKeys.map { ($0.key, $0.host, snapshot.isOwn($0)) }
    }

    /// Takes another machine's enclave key, or the recovery key, out of the wallet, and removes its envelopes.
    ///
    /// Returns the ids that went: two if that machine was rotating, and none if the key was retired already. It is
    /// `refused` if the machine has gone on to another key, since retiring this one would not stop it.
    ///
    /// The only recovery key is `refused` too, unless the wallet is to go on `withoutRecovery`, and so without backups.
    ///
    /// It does not take back what its holder could read before: after a leak, make a new wallet and move the funds.
    @discardableResult
    public func retireEnclaveKey(_ id: String, withoutRecovery: Bool = false, progress: ProgressHandler? = nil) throws -> [String] {
        let ids = try edit { snapshot, edit -> [String] in
            guard let entry = try snapshot.entry(toRetire: id) else { return [] }
            var manifest = snapshot.manifest
            guard withoutRecovery || manifest.recoveryKeyIDs != [id] else {
                throw CofferError(
                    .refused, "the enclave key \(id) is the only recovery key",
                    hint: "replace it with `coffer enclave rotate --recovery-out FILE`; "
                        + "or add --no-recovery, and a lost passphrase or enclave loses every key")
            }
            if entry.isRecovery, entry.isActive { manifest.backup = Manifest.BackupMark() }
            manifest.retireEnclaveKeys(where: entry.sharesMachine)
            try put(next: &manifest, in: &edit)
            return snapshot.manifest.enclaveKeys.filter(entry.sharesMachine).map(\.id)
        }
        try journalChange(ids.map { JournalDraft(.enclaveRetire, details: ["enclaveKey": .string($0)]) })
        // Even if it was retired already: a stopped run may have left its envelopes.
        try rewrapKeys(progress: progress) { throw $0 }
        try keychain.scrub()
        return ids
    }

    /// Seals the authentication key, which came by ECIES, for this machine's own enclave key.
    func finishJoining(with unlocked: UnlockedKey) throws {
        let sealedKey = try authentication.sealed(for: unlocked.key)
        try editManifest { manifest in
            manifest.updateEnclaveKey(unlocked.id) { ($0.sealedKey, $0.invitation) = ($0.sealedKey ?? sealedKey, nil) }
        }
        try journalChange([JournalDraft(.walletJoin, details: ["enclaveKey": .string(unlocked.id)])])
        try home.update { $0.stage = .ready }
    }
}

extension Manifest {
    fileprivate mutating func updateEnclaveKey(_ id: String, _ change: (inout EnclaveKeyEntry) -> Void) {
        for index in enclaveKeys.indices where enclaveKeys[index].id == id { change(&enclaveKeys[index]) }
    }
}

extension Snapshot {
    fileprivate func isOwn(_ entry: EnclaveKeyEntry) -> Bool {
        manifest.enclaveKey(enclaveKeyID)?.sharesMachine(with: entry) == true
    }

    /// Nil if the key is retired, and its machine with it.
    fileprivate func entry(toRetire id: String) throws -> EnclaveKeyEntry? {
        if let entry = manifest.enclaveKey(id) {
            guard isOwn(entry) else { return entry }
            let isLast = !manifest.enclaveKeys.contains { !isOwn($0) && $0.isActive && !$0.isRecovery }
            throw CofferError(
                .refused, "the enclave key \(id) is \(isLast ? "the last usable one" : "this machine's own")",
                hint: isLast ? "run `coffer enclave rotate` to replace it" : "retire it from another machine")
        }
        if let successor = manifest.enclaveKeys.first(where: { $0.former.contains(id) }) {
            throw CofferError(
                .refused, "the enclave key \(id) is retired, but its machine goes on with the key \(successor.id)",
                hint: isOwn(successor)
                    ? "that is this machine" : "to stop that machine, run `coffer enclave retire \(successor.id)`")
        }
        guard manifest.retired.contains(id) else {
            throw CofferError(.notFound, "there is no enclave key \(id.quoted)", hint: "run `coffer enclave list`")
        }
        return nil
    }
}
