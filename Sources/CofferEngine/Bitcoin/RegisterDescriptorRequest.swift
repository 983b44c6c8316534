import CofferBitcoin
import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferStorage
import CofferVault

/// Vouches for a descriptor that holds a key of ours, and gives the version of the key that it holds.
package struct RegisterDescriptorRequest: ChangeRequest {
    let descriptor: BitcoinDescriptor
    let label: String
    let reference: String

    /// Throws for xpubs with no steps after them, unless `allowsSingleAddress` says that they are meant as one address.
    package init(
        _ descriptor: BitcoinDescriptor, as label: String, for reference: String, allowsSingleAddress: Bool = false
    ) throws {
        guard allowsSingleAddress || !descriptor.isAmbiguous else {
            throw CofferError(
                .badInput,
                "the descriptor's xpubs have no steps after them: to Specter and Sparrow that is a whole wallet, and to "
                    + "Bitcoin Core a single address",
                advice: """
                    for the wallet, put /<0;1>/* after each xpub and drop the checksum; for one address, \
                    \(.singleAddress)
                    """)
        }
        (self.descriptor, self.label, self.reference) = (descriptor, label, reference)
    }

    package func grant(in context: RequestContext) throws -> JSON? {
        JournalAction.descriptorRegister.granting([
            "label": .string(try checkedName(label, of: "descriptor")), "key": .string(reference),
            "descriptor": .string(descriptor.description),
        ])
    }

    package func apply(in context: RequestContext) throws -> Key {
        let vault = context.vault
        try checkedName(label, of: "descriptor")
        _ = try self.descriptor.address(network: .testnet)
        let (descriptor, key, accounts) = try vault.records.withSnapshot { snapshot in
            // The search has a source of its own, so that the accounts that it tries in vain are not recorded.
            let descriptor = try self.descriptor.withOwnOrigins(in: BitcoinKeys(reference, of: vault, in: snapshot))
            let keys = try BitcoinKeys(reference, of: vault, in: snapshot)
            let version = try descriptor.version(heldIn: keys)
            return (descriptor, try keys.record(version: version.number).key, keys.unrecorded)
        }
        try vault.accounts.recordAccounts(accounts)
        let new = DescriptorRecord(descriptorLabel: label, key: key.reference, descriptor: descriptor)
        let isNew = try vault.records.edit { snapshot, edit in
            let stored = try vault.records.read(DescriptorRecord.self, new.account)
            if let old = stored.value {
                guard old.descriptor == descriptor, old.key == new.key else {
                    throw CofferError(
                        .exists, "the label \"\(label)\" is taken by another descriptor or key",
                        hint: "choose another label")
                }
                return false
            }
            // A label that is listed but has no descriptor is passed over, so the list goes first.
            let list = try vault.records.read(DescriptorList.self, DescriptorList.account(of: key))
            let labels = Set(list.value?.labels ?? []).union([label]).sorted()
            edit.expectations += [stored.unchanged, list.unchanged]
            // The descriptor had no addresses before its key was made. If the key came from a backup, it may have had
            // some that the backup does not know of.
            let made = try vault.catalog.record(of: key.reference, in: snapshot).generation
            if let restore = snapshot.manifest.restores.last(where: { $0.generation <= made }) {
                edit.changes = try [false, true].map { isChange in
                    let branch = AddressBranch(descriptorLabel: label, change: isChange)
                    return try vault.records.put(
                        RangeRecord(account: branch.account, next: 0, restore: restore.generation))
                }
            }
            edit.changes += [
                try vault.records.put(DescriptorList(account: list.name.account, labels: labels)),
                try vault.records.put(new),
            ]
            return true
        }
        if isNew {
            let details: JSON = [
                "label": .string(label), "checksum": .string(String(descriptor.description.suffix(8))),
            ]
            try vault.journal.recordChange([
                JournalDraft(.descriptorRegister, key: key, by: context.principal, details: details)
            ])
        }
        return key
    }
}

extension Vault {
    /// A registered descriptor, with the key that it holds.
    func registration(labelled label: String, in snapshot: Snapshot) throws -> (BitcoinDescriptor, KeyRecord) {
        let account = DescriptorRecord.account(label: try checkedName(label, of: "descriptor"))
        // To a client that does not see its key, a descriptor does not exist either.
        guard let stored = try records.read(DescriptorRecord.self, account).value,
            case let key = try KeyReference(parsing: stored.key),
            snapshot.shows(key: key.name, version: key.version ?? 1)
        else {
            throw CofferError(
                .notFound, "there is no descriptor \(label.quoted)", advice: "\(.registerDescriptor)")
        }
        return (
            stored.descriptor,
            try locating("the descriptor \"\(label)\"") { try catalog.record(of: stored.key, in: snapshot) }
        )
    }
}
