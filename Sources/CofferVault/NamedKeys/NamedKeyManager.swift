import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSecrets
import CofferStorage

/// Makes, finds, uses and deletes named P-256 keys. Only the operator has any.
package struct NamedKeyManager: Sendable {
    let records: RecordStore
    let journal: Journal
    let access: EnclaveAccess

    var devices: Devices { Devices(records: records) }

    package func makeNamedKey(_ name: String, for purpose: NamedKey.Purpose) throws -> NamedKey {
        try requireUnreserved(checkedName(name, of: "P-256 key"))
        return try makeKey(named: name, for: purpose)
    }

    func makeKey(named name: String, for purpose: NamedKey.Purpose) throws -> NamedKey {
        let taken = CofferError(.exists, "there is already a P-256 key \"\(name)\"", hint: "choose another name")
        let spec = try records.directory.machine().current?.spec ?? .software
        var record = NamedKeyRecord(
            account: name, purpose: purpose, enclave: spec, id: try randomBytes(16).hex,
            folder: try records.directory.identity(forKeyIn: spec))
        let stray = try records.edit { snapshot, edit in
            let stored = try records.read(NamedKeyRecord.self, name, in: snapshot)
            guard stored.value?.made == nil else { throw taken }
            edit.expectations.append(stored.unchanged)
            edit.changes = [try records.put(record)]
            return stored.value
        }
        if let stray, try records.directory.isFolder(stray.folder), case .found(let enclave) = try location(of: stray) {
            try enclave.destroyKey(label: stray.id)
        }

        let enclave = try open(record.enclave, for: record)
        let handle = try enclave.makeKey(label: record.id, for: record.enclavePurpose)
        record.made = (handle.publicKey, handle.blob)
        let isOurs = try records.edit { _, edit in
            let stored = try records.read(NamedKeyRecord.self, name)
            edit.expectations.append(stored.unchanged)
            if stored.value?.id == record.id { edit.changes = [try records.put(record)] }
            return !edit.changes.isEmpty
        }
        guard isOurs, let key = record.key else {
            try enclave.destroyKey(label: record.id)
            throw taken
        }
        try journal.recordChange([
            JournalDraft(
                .p256New, keyName: name, by: .operator, details: ["publicKey": .string(key.publicKey.x963.hex)])
        ])
        return key
    }

    /// The named key, without reaching the enclave.
    package func namedKey(_ name: String) throws -> NamedKey {
        try namedKeyRecord(name).key
    }

    /// Every named key, by name.
    package func namedKeys() throws -> [NamedKey] {
        let snapshot = try records.snapshot()
        var keys: [NamedKey] = []
        try records.keychain.forEachPage(of: ItemKind.p256.service) { page in
            keys += try page.compactMap {
                try records.read(NamedKeyRecord.self, $0.name.account, in: snapshot).value?.key
            }
        }
        return keys
    }

    /// Destroys a named key. What was encrypted to it can no longer be read.
    ///
    /// If its device is out of reach or does not have it, or another folder made it there, that is `locked`. With
    /// `force`, the wallet forgets the key all the same, and the result tells a person what may be left of it. The
    /// result is nil if it was destroyed.
    @discardableResult
    package func deleteNamedKey(_ name: String, force: Bool = false) throws -> String? {
        guard let record = try records.read(NamedKeyRecord.self, checkedName(name, of: "P-256 key")).value else {
            throw Self.noNamedKey(name)
        }
        var remark: String?
        do {
            try destroy(record)
        } catch let error as CofferError where force {
            remark =
                "\(error.message); if the key lives on in its device, \(record.enclave.stepsToDestroyKey(label: record.id))"
        }
        try records.withdraw(record)
        try journal.recordChange([
            JournalDraft(.p256Delete, keyName: name, by: .operator, details: ["destroyed": .bool(remark == nil)])
        ])
        try detachUnusedDevices()
        return remark
    }

    private func destroy(_ record: NamedKeyRecord) throws {
        guard record.enclave.keepsKeys else { return }
        switch try location(of: record) {
        case .found(let enclave):
            guard try records.directory.isFolder(record.folder) else { throw record.madeElsewhere }
            // The item first says that there may be no key, so that a second run does not take it for a lost one.
            var unmade = record
            unmade.made = nil
            try records.edit { _, edit in
                let stored = try records.read(NamedKeyRecord.self, record.account)
                edit.expectations.append(stored.unchanged)
                if stored.value?.id == record.id { edit.changes = [try records.put(unmade)] }
            }
            try enclave.destroyKey(label: record.id)
        case .absent:
            guard try record.made == nil || records.snapshot().manifest.withdrawn.contains(record.id) else {
                throw record.lost(from: record.enclave)
            }
        case .unknown(let cause): throw record.outOfReach(cause)
        }
    }

    func namedKeyRecord(_ name: String) throws -> (key: NamedKey, record: NamedKeyRecord) {
        try checkedName(name, of: "P-256 key")
        guard let record = try records.withSnapshot({ try records.read(NamedKeyRecord.self, name, in: $0).value }),
            let key = record.key
        else {
            throw Self.noNamedKey(name)
        }
        return (key, record)
    }

    private static func noNamedKey(_ name: String) -> CofferError {
        CofferError(.notFound, "there is no P-256 key \(name.quoted)", advice: "\(.listNamedKeys)")
    }
}
