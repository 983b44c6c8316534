import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage

// What other machines change in a shared wallet shows only in the journal.
extension KeptBackup {
    var isShared: Bool { (try? records.directory.machine().keychain.isForOneFolder) != true }

    /// The items that the journal says have changed; nil if only a full backup can catch up.
    func itemsChangedElsewhere(since head: KeptFolder.Head) throws -> Set<ItemName>? {
        guard isShared else { return [] }
        var isBeyondReach =
            try journal.reader.start().sequence > head.sequence || journal.head().sequence < head.sequence
        let rare: [JournalAction] = [.descriptorRegister, .p256New, .p256Delete, .storedAdd, .storedDelete]
        try forEachSharedEntry(of: rare, after: head.sequence) { _ in isBeyondReach = true }
        var names: Set<ItemName> = []
        try forEachSharedEntry(of: JournalAction.makingKeys + [.deriveAddresses], after: head.sequence) { entry in
            isBeyondReach = isBeyondReach || names.count > 20_000
            if !isBeyondReach { names.formUnion(try items(changedBy: entry)) }
        }
        return isBeyondReach ? nil : names
    }

    func forEachSharedEntry(of actions: [JournalAction], after sequence: Int, _ body: (JournalEntry) throws -> Void)
        throws
    {
        for action in isShared ? actions : [] {
            var query = JournalQuery()
            (query.action, query.outcome, query.cursor) = (action.name, .done, sequence)
            try journal.forEachEntry(matching: query, body)
        }
    }

    private func items(changedBy entry: JournalEntry) throws -> [ItemName] {
        if let range = entry.content["range"]?.string { return [ItemKind.range.name(range)] }
        guard let name = entry.key, let version = entry.content["keyVersion"],
            let key = try records.read(KeyRecord.self, "\(name)@\(version)").value?.key
        else { return [] }
        var names = [
            ItemKind.key.name(key.reference), ItemKind.address.name(AddressRecord.account(of: key.ethereumAddress)),
        ]
        guard key.kind == .hd else { return names }
        try records.keychain.forEachPage(of: ItemKind.account.service, startingWith: Holder(key).text) {
            names += $0.map(\.name)
        }
        return names
    }
}

extension JournalAction {
    static let makingKeys: [JournalAction] = [.keyNew, .keyImport, .keyRotate]
}
