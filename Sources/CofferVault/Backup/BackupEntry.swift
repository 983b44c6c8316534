import CofferEncoding
import CofferRecords
import CofferStorage

/// One element of a backup: an item, or the news that one was removed. A later entry replaces an earlier of its name.
struct BackupEntry: Sendable {
    let kind: ItemKind
    let name: ItemName
    /// Nil for a removal.
    let item: Item?

    init(_ item: Item, of kind: ItemKind) {
        (self.kind, name, self.item) = (kind, item.name, item)
    }

    init(removing name: ItemName, of kind: ItemKind) {
        (self.kind, self.name, item) = (kind, name, nil)
    }

    /// Reads what `text` gives. It does not check the item's MAC.
    init(_ json: JSON) throws {
        let fields = try JSONField(json, path: "items").object()
        kind = try fields.required("kind").choice()
        let name = kind.name(try fields.required("account").string())
        self.name = name
        item = try fields["content"].map { content in
            let data = AuthenticatedDocument.data(
                mac: try fields.required("mac").string(), content: content.value.bytes[...])
            return Item(name: name, label: try fields.required("label").string(), data: data)
        }
    }

    /// The entry as compact JSON, with the item's bytes as they are stored.
    var text: [UInt8] {
        let names = JSON.members([
            "kind": .string(kind.rawValue), "account": .string(name.account), "label": item.map { .string($0.label) },
        ])
        var text = names.bytes
        guard let item else { return text }
        text[text.count - 1] = UInt8(ascii: ",")
        text += item.data.dropFirst()
        return text
    }
}

/// What a backup's file holds. The values are stored.
enum BackupType: String {
    /// A whole wallet, beginning with its manifest.
    case full = "coffer-backup"
    /// What has changed in a wallet since the file before, in a folder where a backup is kept.
    case changes = "coffer-backup-changes"

    static let macContext: String = "coffer backup\0"
}
