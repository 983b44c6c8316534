import CofferEncoding
import CofferRecords
import CofferStorage

/// The items of each address list that a backup holds.
///
/// No such item ever changes: an edit of a list writes new ones and removes the old. So a copy that an edit interrupts
/// goes on with the new version and needs only the pages that differ, and so does the next copy to a kept folder.
struct CopiedLists {
    /// The accounts of each list's items, by the list's name.
    private var accounts: [String: Set<String>] = [:]

    /// Hands over the items that the backup lacks of a list as it is now. Returns what the backup's manifest must say of
    /// the list, which is nil if it was deleted.
    mutating func copy(_ name: String, from records: RecordStore, _ write: (Item) throws -> Void) throws -> ListHead? {
        let lists = AddressLists(in: records)
        var held = accounts[name] ?? []
        let (head, needed) = try records.withSnapshot { snapshot -> (ListHead?, [String]) in
            guard let head = snapshot.manifest.lists[name] else { return (nil, []) }
            let needed = try lists.accounts(of: name, head)
            for account in needed where !held.contains(account) {
                try write(lists.storedItem(account, of: name))
                held.insert(account)
            }
            return (head, needed)
        }
        accounts[name] = head == nil ? nil : Set(needed)
        return head
    }

    /// Copies every list, and makes `manifest` name the versions that were copied.
    mutating func copyAll(of manifest: inout Manifest, from records: RecordStore) throws -> [BackupEntry] {
        var entries: [BackupEntry] = []
        accounts = accounts.filter { manifest.lists[$0.key] != nil }
        for (name, head) in manifest.lists where accounts[name]?.contains("\(name)/\(head.id)") != true {
            manifest.lists[name] = try copy(name, from: records) { entries.append(BackupEntry($0, of: .list)) }
        }
        return entries
    }
}

extension CopiedLists {
    init(_ field: JSONField) throws {
        accounts = Dictionary(grouping: try field.map { try $0.string() }) { String($0.prefix { $0 != "/" }) }
            .mapValues(Set.init)
    }

    var json: JSON { .strings(accounts.values.joined().sorted()) }
}
