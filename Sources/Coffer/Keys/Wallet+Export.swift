extension Wallet {
    /// The key as the JSON of a version 3 keystore, encrypted under `password`.
    ///
    /// It is `refused` unless the key is a single key that is active and was made exportable, and the password has
    /// 12 characters or more. The export, or its refusal, is in the journal before this returns.
    public func exportKey(_ reference: String, password: SecretBytes) throws -> String {
        let (key, keystore) = try withSnapshot { snapshot in
            let record = try record(of: reference, in: snapshot)
            try Pipeline(self, as: .operator).journallingRefusal(of: .keyExport, key: record.key) {
                try record.key.requireExportable()
                try snapshot.manifest.requireActive(record.key)
                try home.machine().cost.requireLongEnough(password, named: "the keystore's password")
            }
            // The password is stretched first, so that the key is in the clear only for a moment.
            let keystore = try Keystore.json(password: password) {
                try record.prove(with: enclaveKey(for: snapshot), walletID: authentication.walletID).key
            }
            return (record.key, keystore)
        }
        try journal([JournalDraft(.keyExport, key: key, details: ["publicKey": .string(key.publicKey.description)])])
        return keystore.description
    }
}

extension Key {
    fileprivate func requireExportable() throws {
        guard isExportable else {
            throw CofferError(
                .refused, "the key \(reference) was not made exportable",
                hint: "that cannot be changed: move its funds to a key that was, or keep it with `coffer backup`")
        }
        guard kind == .single else {
            throw CofferError(
                .refused, "\(reference) is an hd key, and a keystore holds only a single key",
                hint: "keep it with `coffer backup`; its root alone would have none of its addresses")
        }
    }
}
