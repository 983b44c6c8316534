import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSecrets
import CofferStorage

/// Lets machines into a wallet, and takes enclave keys out of it.
package struct MachineManager: Sendable {
    let records: RecordStore
    let journal: Journal
    let rewrapper: Rewrapper

    /// The request of the machine whose enclave key has this id.
    package func joinRequest(_ id: String) throws -> JoinRequest {
        guard Hex.decode(id)?.hex == id, id.utf8.count == 32, let data = try records.keychain.read(JoinRequest.name(id))
        else {
            guard try records.snapshot().manifest.enclaveKey(id) == nil else {
                throw CofferError(
                    .exists, "the enclave key \(id) is already the wallet's", hint: "there is nothing to approve")
            }
            throw CofferError(
                .notFound, "no machine has asked to join with the enclave key \(id.quoted)",
                advice: "\(.join) there, and copy the id that it prints")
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
    package func approve(_ request: JoinRequest, progress: ProgressHandler? = nil) throws {
        let (key, action) = (request.enclaveKey, JournalAction.enclaveApprove)
        let details: JSON = ["enclaveKey": .string(key.id), "host": .string(request.host)]
        func add(to manifest: inout Manifest) throws {
            guard !manifest.retired.contains(key.id) else {
                throw CofferError(
                    .refused, "the enclave key \(key.id) was retired", advice: "\(.join) there in a new folder")
            }
            if manifest.enclaveKey(key.id) == nil {
                manifest.enclaveKeys.append(EnclaveKeyEntry(key: key, host: request.host))
            }
        }
        var trial = try records.snapshot().manifest
        try add(to: &trial)
        try journal.recordBeginning(of: JournalDraft(action.beginning, by: .operator, details: details))
        try records.editManifest(add)
        try rewrapper.rewrapKeys(progress: progress) { throw $0 }
        let invitation = try Envelope.algorithm.encrypt(records.authentication.key.bytes, to: key.publicKey)
        try journal.changeManifest { manifest in
            try manifest.activate(key.id)
            manifest.updateEnclaveKey(key.id) { if $0.sealedKey == nil { $0.invitation = invitation } }
            return [JournalDraft(action, by: .operator, details: details)]
        }
        try records.edit { _, edit in edit.changes = [.remove(JoinRequest.name(key.id))] }
    }

    /// The enclave keys that wrap this wallet's keys: one for each machine, and the recovery key.
    package func enclaveKeys() throws -> [EnclaveKeyInfo] {
        try records.snapshot().manifest.enclaveKeys.map(\.key)
    }

    /// The enclave keys, each with its host's name and whether it is this machine's.
    package func enclaveKeyHolders() throws -> [(key: EnclaveKeyInfo, host: String?, isOwn: Bool)] {
        let snapshot = try records.snapshot()
        return snapshot.manifest.enclaveKeys.map { ($0.key, $0.host, snapshot.isOwn($0)) }
    }

    /// Takes another machine's enclave key, or the recovery key, out of the wallet, and removes its envelopes.
    ///
    /// Returns the ids of the keys that were retired: two if that machine was in the middle of a rotation, and none if
    /// the key was retired already. It is `refused` if the machine has since rotated to another key, because retiring
    /// the old one would not lock the machine out.
    ///
    /// Retiring the only recovery key is `refused` too, unless `withoutRecovery` is set. The wallet can then make no
    /// backups.
    ///
    /// It does not take back what its holder could read before: after a leak, make a new wallet and move the funds.
    @discardableResult
    package func retireEnclaveKey(_ id: String, withoutRecovery: Bool = false, progress: ProgressHandler? = nil) throws
        -> [String]
    {
        let ids = try records.edit { snapshot, edit -> [String] in
            guard let entry = try snapshot.entry(toRetire: id) else { return [] }
            var manifest = snapshot.manifest
            guard withoutRecovery || manifest.recoveryKeyIDs != [id] else {
                throw CofferError(
                    .refused, "the enclave key \(id) is the only recovery key",
                    advice:
                        "\(.replaceRecoveryKey); or \(.dropRecovery), and a lost passphrase or enclave loses every key")
            }
            if entry.isRecovery, entry.isActive { manifest.backup = Manifest.BackupMark() }
            manifest.retireEnclaveKeys(where: entry.sharesMachine)
            let ids = snapshot.manifest.enclaveKeys.filter(entry.sharesMachine).map(\.id)
            try journal.owe(
                ids.map { JournalDraft(.enclaveRetire, by: .operator, details: ["enclaveKey": .string($0)]) },
                in: &manifest)
            try records.put(next: &manifest, in: &edit)
            return ids
        }
        try journal.writeOwedEntries()
        // This runs even if the key was retired already, because an interrupted run may have left its envelopes.
        try rewrapper.rewrapKeys(progress: progress) { throw $0 }
        try records.keychain.scrub()
        return ids
    }

    /// Seals the authentication key, which came by ECIES, for this machine's own enclave key.
    func finishJoining(with unlocked: UnlockedKey) throws {
        let sealedKey = try records.authentication.sealed(for: unlocked.key)
        try records.editManifest { manifest in
            manifest.updateEnclaveKey(unlocked.id) { ($0.sealedKey, $0.invitation) = ($0.sealedKey ?? sealedKey, nil) }
        }
        try journal.recordChange([
            JournalDraft(.walletJoin, by: .operator, details: ["enclaveKey": .string(unlocked.id)])
        ])
        try records.directory.update { $0.stage = .ready }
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

    /// The entry to retire, or nil if the key is retired already and its machine has no newer one.
    fileprivate func entry(toRetire id: String) throws -> EnclaveKeyEntry? {
        if let entry = manifest.enclaveKey(id) {
            guard isOwn(entry) else { return entry }
            let isLast = !manifest.enclaveKeys.contains { !isOwn($0) && $0.isActive && !$0.isRecovery }
            throw CofferError(
                .refused, "the enclave key \(id) is \(isLast ? "the last usable one" : "this machine's own")",
                advice: isLast ? "\(.rotate) to replace it" : "retire it from another machine")
        }
        if let successor = manifest.enclaveKeys.first(where: { $0.former.contains(id) }) {
            throw CofferError(
                .refused, "the enclave key \(id) is retired, but its machine goes on with the key \(successor.id)",
                advice: isOwn(successor)
                    ? "that is this machine" : "to stop that machine, \(.retire, successor.id)")
        }
        guard manifest.retired.contains(id) else {
            throw CofferError(.notFound, "there is no enclave key \(id.quoted)", advice: "\(.listEnclaveKeys)")
        }
        return nil
    }
}
