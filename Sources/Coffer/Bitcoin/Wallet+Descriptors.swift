extension Wallet {
    /// Vouches for a descriptor that holds a key of ours, such as a multisig. Its addresses can then be shown, and a
    /// PSBT that spends from it can have change go back to it. Returns the version of the key that it holds.
    ///
    /// A label never changes its meaning: another descriptor under the same label is `exists`.
    @discardableResult
    public func register(_ descriptor: BitcoinDescriptor, as label: String, for reference: String) throws -> Key {
        try checkedName(label, of: "descriptor")
        _ = try descriptor.address(network: .testnet)
        let (key, accounts) = try withSnapshot { snapshot in
            let keys = try BitcoinKeys(reference, of: self, in: snapshot)
            let version = try descriptor.version(heldIn: keys)
            return (try keys.record(version: version.number).key, keys.unrecorded)
        }
        try recordAccounts(accounts)
        let new = DescriptorRecord(descriptorLabel: label, key: key.reference, descriptor: descriptor)
        let isNew = try edit { snapshot, edit in
            let stored = try read(DescriptorRecord.self, new.account)
            if let old = stored.value {
                guard old.descriptor == descriptor, old.key == new.key else {
                    throw CofferError(
                        .exists, "the label \"\(label)\" is taken by another descriptor or key",
                        hint: "choose another label")
                }
                return false
            }
            // A label that is listed but has no descriptor is passed over, so the list goes first.
            let list = try read(DescriptorList.self, DescriptorList.account(of: key))
            let labels = Set(list.value?.labels ?? []).union([label]).sorted()
            edit.expectations += [stored.unchanged, list.unchanged]
            // A descriptor that is new since a restore had no addresses before it.
            if let restore = snapshot.manifest.restores.last {
                edit.changes = try [false, true].map { isChange in
                    let branch = AddressBranch(descriptorLabel: label, change: isChange)
                    return try put(RangeRecord(account: branch.account, next: 0, restore: restore.generation))
                }
            }
            edit.changes += [try put(DescriptorList(account: list.name.account, labels: labels)), try put(new)]
            return true
        }
        if isNew {
            let details: JSON = [
                "label": .string(label), "checksum": .string(String(descriptor.description.suffix(8))),
            ]
            try journalChange([JournalDraft(.descriptorRegister, key: key, details: details)])
        }
        return key
    }

    /// The descriptors that are registered for a key, by label. A bare name means all of its versions.
    public func bitcoinDescriptors(registeredFor reference: String) throws -> [String: BitcoinDescriptor] {
        try withSnapshot { try BitcoinKeys(reference, of: self, in: $0).descriptors() }
            .reduce(into: [:]) { $0[$1.label] = $1.descriptor }
    }

    /// A registered descriptor, with the key that it holds.
    func registration(labelled label: String, in snapshot: Snapshot) throws -> (BitcoinDescriptor, KeyRecord) {
        let account = DescriptorRecord.account(label: try checkedName(label, of: "descriptor"))
        // To a client that does not see its key, a descriptor does not exist either.
        guard let stored = try read(DescriptorRecord.self, account).value,
            case let key = try KeyReference(parsing: stored.key),
            snapshot.shows(key: key.name, version: key.version ?? 1)
        else {
            throw CofferError(
                .notFound, "there is no descriptor \(label.quoted)", hint: "add it with `coffer btc register`")
        }
        return (
            stored.descriptor, try locating("the descriptor \"\(label)\"") { try record(of: stored.key, in: snapshot) }
        )
    }
}

/// A registered descriptor.
struct DescriptorRecord: Record {
    let descriptorLabel: String
    /// The version of a key that it holds, as `NAME@VERSION`.
    let key: String
    let descriptor: BitcoinDescriptor

    static let kind: ItemKind = .descriptor

    static func account(label: String) -> String { "label:\(label)" }

    var account: String { Self.account(label: descriptorLabel) }
    var content: JSON {
        ["label": .string(descriptorLabel), "key": .string(key), "descriptor": .string(descriptor.description)]
    }
}

extension DescriptorRecord {
    init(account: String, content: JSONFields) throws {
        self.init(
            descriptorLabel: try content.required("label").string(), key: try content.required("key").string(),
            descriptor: try content.required("descriptor").parsed(by: BitcoinDescriptor.init(parsing:)))
    }
}

/// The labels of one key's descriptors, so that signing reads those and no others.
struct DescriptorList: Record {
    let account: String
    let labels: [String]

    static let kind: ItemKind = .descriptor

    static func account(of key: Key) -> String { "key:\(Holder(key).text)" }

    var content: JSON { ["labels": .strings(labels)] }
}

extension DescriptorList {
    init(account: String, content: JSONFields) throws {
        self.init(account: account, labels: try content.required("labels").map { try $0.string() })
    }
}
