import CofferCrypto
import CofferEnclave
import CofferEncoding
import CofferJournal
import CofferKeyFiles
import CofferRecords
import CofferSecrets

extension KeyManager {
    /// The key as the JSON of a version 3 keystore, encrypted under `password`.
    package func export(_ reference: String, password: SecretBytes) throws -> String {
        let (key, keystore) = try records.withSnapshot { snapshot in
            let record = try exportable(reference, password: password, in: snapshot)
            // The password is stretched first, so that the key is in the clear only for a moment.
            let keystore = try Keystore.json(password: password) {
                try record.prove(with: access.enclaveKey(for: snapshot), walletID: records.authentication.walletID).key
            }
            return (record.key, keystore)
        }
        try journal.append([
            JournalDraft(
                .keyExport, key: key, by: principal, details: ["publicKey": .string(key.publicKey.description)])
        ])
        return keystore.description
    }

    /// Throws what `export` would refuse, and unwraps nothing. Returns the key as `NAME@VERSION`.
    package func checkExport(of reference: String, password: SecretBytes) throws -> String {
        let key = try records.withSnapshot { try exportable(reference, password: password, in: $0) }.key
        return "\(key.name)@\(key.version)"
    }

    private func exportable(_ reference: String, password: SecretBytes, in snapshot: Snapshot) throws -> KeyRecord {
        let record = try catalog.record(of: reference, in: snapshot)
        try RequestOperation(.keyExport, key: record.key).refusing(principal) {
            try record.key.requireExportable()
            try snapshot.manifest.requireActive(record.key)
            try records.directory.machine().cost.requireLongEnough(password, named: "the keystore's password")
        }
        return record
    }
}

extension Key {
    fileprivate func requireExportable() throws {
        guard isExportable else {
            throw CofferError(
                .refused, "the key \(reference) was not made exportable",
                advice: "that cannot be changed: move its funds to a key that was, or keep it \(.inBackup)")
        }
        guard kind == .single else {
            throw CofferError(
                .refused, "\(reference) is an hd key, and a keystore holds only a single key",
                advice: "keep it \(.inBackup); its root alone would have none of its addresses")
        }
    }
}
