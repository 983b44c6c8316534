import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSecrets

/// Keeps users' own keys in the wallet's keychain. They are sealed on every keychain, since they go into backups too.
package struct StoredKeyManager: Sendable {
    let records: RecordStore
    let journal: Journal

    package func storeKey(_ key: some X963Key, label: String) throws {
        let bytes = try key.x963Representation()
        _ = try bytes.withBytes(NISTPrivateKey.init(x963Representation:))
        try store(bytes, type: StoredKeyRecord.x963Type, label: label)
    }

    package func storeKey<Value: GenericPasswordKey>(_ key: Value, label: String) throws {
        try store(key.rawRepresentation(), type: StoredKeyRecord.genericType(Value.storedTypeName), label: label)
    }

    package func storedKey<Value: X963Key>(_: Value.Type, label: String) throws -> Value? {
        try stored(StoredKeyRecord.x963Type, label: label)?.withBytes(Value.init(x963Representation:))
    }

    package func storedKey<Value: GenericPasswordKey>(_: Value.Type, label: String) throws -> Value? {
        try stored(StoredKeyRecord.genericType(Value.storedTypeName), label: label)?.withBytes(
            Value.init(rawRepresentation:))
    }

    @discardableResult
    package func deleteStoredKey(label: String) throws -> Bool {
        guard let record = try records.read(StoredKeyRecord.self, checkedName(label, of: "stored key")).value else {
            return false
        }
        try records.withdraw(record)
        try journal.recordChange([JournalDraft(.storedDelete, keyName: label, by: .operator)])
        return true
    }

    private func store(_ secret: SecretBytes, type: String, label: String) throws {
        try SizeLimit.keyFile.check(secret.count)
        let record = StoredKeyRecord(
            account: try checkedName(label, of: "stored key"), id: try randomBytes(16).hex, type: type,
            sealed: try records.authentication.derivedKey(for: "stored key").seal(secret))
        try records.edit { snapshot, edit in
            let stored = try records.read(StoredKeyRecord.self, label, in: snapshot)
            guard stored.value == nil else {
                throw CofferError(
                    .exists, "a key is already stored as \"\(label)\"", hint: "delete it first, or choose another label"
                )
            }
            edit.expectations.append(stored.unchanged)
            edit.changes = [try records.put(record)]
        }
        try journal.recordChange([JournalDraft(.storedAdd, keyName: label, by: .operator)])
    }

    private func stored(_ type: String, label: String) throws -> SecretBytes? {
        try checkedName(label, of: "stored key")
        guard let record = try records.withSnapshot({ try records.read(StoredKeyRecord.self, label, in: $0).value })
        else { return nil }
        guard record.type == type else {
            throw CofferError(
                .badInput, "the key stored as \"\(label)\" is of the type \(record.type.quoted), not \(type.quoted)",
                hint: "read it as the type that was stored")
        }
        guard let secret = try records.authentication.derivedKey(for: "stored key").openSecret(record.sealed) else {
            throw CofferError.sealBroken()
        }
        return secret
    }
}

struct StoredKeyRecord: Revocable {
    let account: String
    let id: String
    let type: String
    let sealed: [UInt8]

    static let kind: ItemKind = .stored
    static let x963Type: String = "x963"
    static func genericType(_ name: String) -> String { "generic:\(name)" }

    var content: JSON { ["id": .string(id), "type": .string(type), "sealed": .string(sealed.base64)] }
}

extension StoredKeyRecord {
    init(account: String, content: JSONFields) throws {
        self.init(
            account: account, id: try content.required("id").string(), type: try content.required("type").string(),
            sealed: try content.required("sealed").base64())
    }
}
