import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage

/// Add, rewrap, open every new envelope, switch, and only then retire. A stop after any write leaves every key
/// opening with the machine's current enclave key.
struct Rotation {
    let vault: Vault
    let progress: ProgressHandler?
    /// The passphrase of the key that a stopped rotation switched away from, if it is known.
    var previousPassphrase: Passphrase?
    var remarks: [Phrase] = []

    private var directory: WalletDirectory { vault.records.directory }

    mutating func run(to spec: EnclaveSpec?, passphrase: Passphrase?, recoveryOutput: RecoveryOutput?) throws
        -> RotationReport
    {
        let machine = try directory.machine()
        let snapshot = try vault.records.snapshot()
        let old = try vault.access.enclaveKey(for: snapshot)
        let keptRecoveryKey = try recoveryOutput?.unfinished(on: machine) {
            snapshot.manifest.enclaveKey($0)?.isActive == true || snapshot.manifest.retired.contains($0)
        }
        let spec = spec ?? machine.current?.spec ?? .software
        let target = try UnlockedKey.Source(
            spec, passphrase: passphrase ?? old.source?.passphrase ?? .absent, cost: machine.cost)
        let sources = [target] + (old.source.map { [$0] } ?? [])

        // What a stopped run left is cleared away, and this one starts afresh: so no passphrase is tried on its key.
        for key in machine.undestroyed {
            if let cause = try destroy(key, pin: nil, using: sources) {
                try remark(on: key, cause, "Coffer will not try again:")
            }
            try directory.update { $0.undestroyed.removeAll { $0 == key } }
        }
        try discard(\.previous, using: sources)
        try discard(\.pending, using: sources)

        let new = try UnlockedKey.makePending(in: target, directory: directory)
        let recovery = try recoveryOutput.map {
            try UnlockedKey(recoveryKey: (keptRecoveryKey ?? $0.create(walletID: vault.id)).key)
        }
        let added = [new] + (recovery.map { [$0] } ?? [])
        try add(added)

        // A recovery must bring back all that it can. A rotation can stop, since the old key still works.
        try vault.rewrapper.rewrapKeys(opening: added, progress: progress) { error in
            guard old.isRecovery else { throw error }
            remarks.append("not recovered: \(error.message)")
        }
        try activate(added)
        if let source = old.source, source.spec != spec { try vault.namedKeys.keepAccessToNamedKeys(in: source) }
        do {
            try switchOver(
                to: new, recovery: recovery, changesPassphrase: passphrase != nil, sources: sources,
                isRecovery: old.isRecovery)
        } catch let error as CofferError where (try? directory.machine())?.current?.id == new.id {
            let due =
                ["enclave key"] + (passphrase == nil ? [] : ["passphrase"]) + (recovery == nil ? [] : ["recovery file"])
            throw CofferError(
                error.code,
                "the new \(due.listed()) \(due.count == 1 ? "is" : "are") in force, but the rotation did not finish: \(error.message)",
                advice: "keep every file, old and new; \(error.advice)")
        }
        if let stray = machine.pendingRecoveryID, stray != recovery?.id { try remark(onUnfinishedRecoveryKey: stray) }
        if spec == .software {
            warnOfGuessing(after: machine, isRecovery: old.isRecovery, keepsPassphrase: passphrase == nil)
        }
        let key = EnclaveKeyInfo(kind: spec.kind.rawValue, publicKey: new.key.publicKey, isActive: true)
        return RotationReport(vault: vault, enclaveKey: key, advice: remarks)
    }

    /// One rename makes the new key the machine's. All after it only clears the old away.
    private mutating func switchOver(
        to new: UnlockedKey, recovery: UnlockedKey?, changesPassphrase: Bool, sources: [UnlockedKey.Source],
        isRecovery: Bool
    ) throws {
        try directory.update {
            ($0.previous, $0.current, $0.pending) = ($0.current, $0.pending, nil)
            ($0.passphraseChanged, $0.stage) = (changesPassphrase, .ready)
        }
        vault.access.switchOver(to: new)
        vault.records.endRecovery()

        try retireOldKeys(keeping: new, recovery: recovery)
        let added = [new.id] + (recovery.map { [$0.id] } ?? [])
        if isRecovery { try beginJournalIfLost() }
        let action: JournalAction = isRecovery ? .walletRecover : .enclaveRotate
        var entries = [JournalDraft(action, by: .operator, details: ["enclaveKeys": .strings(added)])]
        if let recovery {
            entries.append(
                JournalDraft(.recoveryReplace, by: .operator, details: ["recoveryKey": .string(recovery.id)]))
        }
        try vault.journal.recordChange(entries)
        previousPassphrase = nil
        try discard(\.previous, using: sources)
        try directory.update { ($0.passphraseChanged, $0.pendingRecoveryID) = (false, nil) }
    }

    /// A journal in the folder is lost with it, while the keychain may live on. The new one begins by saying so.
    private mutating func beginJournalIfLost() throws {
        guard try directory.machine().keychain.isForOneFolder, try vault.storage.journal.last() == nil else { return }
        try vault.journal.begin(with: [JournalDraft(.journalRestart, by: .operator).markingLoss()])
        remarks.append("the journal was lost or emptied, so a new one begins here: limits forget what was spent")
    }

    /// A short PIN is safe only behind a device that counts the guesses.
    private mutating func warnOfGuessing(after machine: Machine, isRecovery: Bool, keepsPassphrase: Bool) {
        let left = [machine.current, machine.passphraseChanged ? nil : machine.previous]
        guard isRecovery || keepsPassphrase, left.contains(where: { $0?.spec.keepsKeys == true }) else { return }
        let secret = isRecovery ? "if you gave the device's PIN or passphrase, it" : "the device's PIN or passphrase"
        remarks.append(
            """
            \(secret) is now the software enclave's, open to offline guessing by whoever copies the wallet's folder: \
            unless it is long and random, \(.changePassphrase) at once
            """)
    }

    /// A stopped rotation wrote a recovery file, and this one was not given it. Only its owner knows which file they kept.
    private mutating func remark(onUnfinishedRecoveryKey id: String) throws {
        let active = try vault.records.snapshot().manifest.recoveryKeyIDs
        if !active.contains(id) {
            remarks.append(
                "the recovery file that a stopped rotation wrote, of the key \(id), opens nothing: discard it")
        } else if active.count > 1 {
            remarks.append(
                "a stopped rotation added the recovery key \(id) beside the old one: retire the one that you do not keep"
            )
        }
    }

    private func add(_ keys: [UnlockedKey]) throws {
        let entries = try keys.map { key in
            let kind = key.source?.spec.kind.rawValue ?? EnclaveKeyInfo.recoveryKind
            return try EnclaveKeyEntry(
                key.key, kind: kind, isActive: false, authentication: vault.records.authentication)
        }
        let currentID = try directory.machine().current?.id ?? ""
        try vault.records.editManifest { manifest in
            manifest.retireEnclaveKeys { $0.isRecovery && !$0.isActive }
            let former = manifest.enclaveKey(currentID).map { $0.former + [$0.id] } ?? []
            for var entry in entries where manifest.enclaveKey(entry.id) == nil {
                if !entry.isRecovery { entry.former = former }
                manifest.enclaveKeys.append(entry)
            }
        }
    }

    private func activate(_ keys: [UnlockedKey]) throws {
        try vault.records.editManifest { manifest in
            for key in keys { try manifest.activate(key.id) }
        }
    }

    private func retireOldKeys(keeping new: UnlockedKey, recovery: UnlockedKey?) throws {
        let machine = try directory.machine()
        try vault.records.editManifest { manifest in
            guard recovery.map({ manifest.enclaveKey($0.id)?.isActive == true }) ?? true else {
                throw CofferError(
                    .failed,
                    "another machine replaced the recovery key meanwhile, so this run's recovery file opens nothing",
                    advice: "the other machine's file is the wallet's; \(.rotate) here to finish")
            }
            // Such a keychain has one machine, so any other key is that of a machine's file that was lost.
            manifest.retireEnclaveKeys { entry in
                if entry.isRecovery { return recovery != nil && entry.id != recovery?.id }
                return entry.id == machine.previous?.id || machine.keychain.isForOneFolder && entry.id != new.id
            }
            // Earlier backups open only with the old file.
            if recovery != nil { manifest.backup = Manifest.BackupMark() }
        }
        // A damaged key was named above, and keeps the envelopes that it has.
        try vault.rewrapper.rewrapKeys(progress: progress) { _ in }
        try vault.records.keychain.scrub()
    }

    /// Retires and destroys a key of this machine's that is not its current one.
    private mutating func discard(_ place: WritableKeyPath<Machine, EnclaveSlot?>, using sources: [UnlockedKey.Source])
        throws
    {
        let machine = try directory.machine()
        guard let slot = machine[keyPath: place] else { return }
        try vault.records.editManifest { $0.retireEnclaveKeys { $0.id == slot.id } }
        let key = RetiredKey(spec: slot.spec, label: slot.label, folder: slot.folder)
        let cause = try destroy(key, pin: place == \.previous ? previousPassphrase : nil, using: sources)
        if let cause { try remark(on: key, cause, "the next rotation tries once more, or") }
        try directory.update { machine in
            machine[keyPath: place] = nil
            if cause != nil { machine.undestroyed.append(key) }
        }
    }

    /// Returns why the key may still be in its device. A token is offered only a PIN that is known to be its own.
    private func destroy(_ key: RetiredKey, pin: Passphrase?, using sources: [UnlockedKey.Source]) throws
        -> CofferError?
    {
        guard key.spec.keepsKeys else { return nil }
        let location = try Devices(records: vault.records).location(ofKey: key.label, madeIn: key.spec) { spec in
            if let source = sources.last(where: { $0.spec == spec }) { return source.enclave }
            guard spec.kind == .pkcs11 else { return try spec.open(passphrase: .absent, cost: .low) }
            guard spec == key.spec, let pin else { return try Devices(records: vault.records).openAttachedToken(spec) }
            return try spec.open(passphrase: pin, cost: .low)
        }
        switch location {
        case .absent: return nil
        case .unknown(let cause): return cause
        case .found(let enclave):
            guard try directory.isFolder(key.folder) else { return .madeElsewhere }
            do {
                try enclave.destroyKey(label: key.label)
                return nil
            } catch {
                return CofferError(error)
            }
        }
    }

    private mutating func remark(on key: RetiredKey, _ cause: CofferError, _ next: String) throws {
        let advice =
            try directory.isFolder(key.folder)
            ? "\(next) \(key.spec.stepsToDestroyKey(label: key.label))" : key.adviceElsewhere
        remarks.append("\(key.warning) (\(cause.message)); \(advice)")
    }
}

extension CofferError {
    fileprivate static let madeElsewhere: CofferError = CofferError(
        .refused, "it was left there, since this folder is not known to have made it", hint: "destroy it by hand")
}

extension Manifest {
    mutating func activate(_ id: String) throws {
        guard let index = enclaveKeys.firstIndex(where: { $0.id == id }) else {
            throw CofferError(
                .failed, "the enclave key \(id) was retired while it was being added", hint: "run the command again")
        }
        enclaveKeys[index].key.isActive = true
    }
}
