import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

// A backup is one JSON document: {"format", "type", "walletId", "created", "items": […], "mac"}. Each item keeps its own
// MAC. The last one covers all that comes before it, so that nothing can be left out or brought in from another backup.
private let backupType: String = "coffer-backup"
private let backupContext: String = "coffer backup\0"

struct BackupWriter {
    private let file: File
    private let authentication: AuthenticationKey
    private var hasher: SHA256 = SHA256()
    private var pending: [UInt8]
    private var separator: String = "\n"

    init(file: File, authentication: AuthenticationKey) {
        self.file = file
        self.authentication = authentication
        let header = StoredFormat.stamp([
            "type": .string(backupType), "walletId": .string(authentication.walletID.hex),
            "created": .string(WallClock.timestamp(WallClock.milliseconds)),
        ]).bytes
        hasher.update(header)
        pending = header.dropLast() + #","items":["#.utf8
    }

    /// Writes items that were checked, each on a line.
    mutating func write(_ items: [Item], of kind: ItemKind) throws {
        for item in items {
            let name: JSON = [
                "kind": .string(kind.rawValue), "account": .string(item.name.account), "label": .string(item.label),
            ]
            let line = name.bytes.dropLast() + ",".utf8 + item.data.dropFirst()
            line.withUnsafeBytes { hasher.update($0) }
            pending += separator.utf8
            pending += line
            separator = ",\n"
        }
        try file.write(pending)
        pending.removeAll(keepingCapacity: true)
    }

    mutating func finish() throws {
        let mac = try authentication.mac(hasher.finalized().bytes[...], context: backupContext)
        try file.write(Array("\n],\"mac\":\"\(mac)\"}\n".utf8))
    }
}

/// Reads a backup in bounded memory. MACs cover the compact spelling, so a backup that was indented still checks.
struct BackupReader {
    let manifest: Manifest
    let authentication: AuthenticationKey
    private var stream: JSONStream
    private var hasher: SHA256

    /// Reads as far as the manifest, and checks it with the recovery key.
    init(file: File, recoveryKey: UnlockedKey) throws {
        var stream = JSONStream(file)
        var hasher = SHA256()
        let data = try Self.reading {
            let header = try stream.members(before: "items")
            guard header["type"] == .string(backupType) else {
                throw JSONField(header).reject(
                    "is not a Coffer backup, or its members were put in another order", hint: "")
            }
            try StoredFormat.read("the backup", header) { _ in }
            hasher.update(header.bytes)
            guard let first = try Self.nextItem(from: &stream, hasher: &hasher), first.item.name == Manifest.name else {
                throw JSONField(header).reject("does not begin with a manifest", hint: "")
            }
            return first.item.data
        }
        (self.stream, self.hasher) = (stream, hasher)
        manifest = try Manifest.unverified(data)
        authentication = try manifest.authenticationKey(unsealedBy: recoveryKey)
        try Self.reading { [authentication] in _ = try authentication.check(data, named: Manifest.name) }
    }

    /// Hands over the other items, a checked page at a time. Only a return proves that they were all there.
    mutating func forEachPage(_ body: ([(kind: ItemKind, item: Item)], _ bytesRead: Int) throws -> Void) throws {
        var isFinished = false
        while !isFinished {
            var page: [(kind: ItemKind, item: Item)] = []
            try Self.reading {
                while page.count < 2048, !isFinished {
                    guard let next = try Self.nextItem(from: &stream, hasher: &hasher) else {
                        isFinished = true
                        break
                    }
                    guard next.kind != .manifest else { throw CofferError.damaged("it has two manifests") }
                    try authentication.check(next.item.data, named: next.item.name)
                    page.append(next)
                }
            }
            try body(page, stream.offset)
        }
        try Self.reading {
            let mac = try authentication.mac(hasher.finalized().bytes[...], context: backupContext)
            guard try stream.remainingMembers() == ["mac": .string(mac)] else {
                throw CofferError.damaged("its closing MAC is wrong: something was changed, added or left out")
            }
        }
    }

    private static func nextItem(from stream: inout JSONStream, hasher: inout SHA256) throws -> (
        kind: ItemKind, item: Item
    )? {
        guard let element = try stream.nextElement() else { return nil }
        hasher.update(element.bytes)
        let fields = try JSONField(element, path: "items").object()
        let kind = try fields.required("kind").choice(ItemKind.self)
        let data = AuthenticatedDocument.data(
            mac: try fields.required("mac").string(), content: try fields.required("content").value.bytes[...])
        return (
            kind,
            Item(
                name: kind.name(try fields.required("account").string()), label: try fields.required("label").string(),
                data: data)
        )
    }

    /// Reports whatever is wrong with the text as damage to the backup.
    private static func reading<Value>(_ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let error as CofferError where [.badInput, .damaged].contains(error.code) && !error.isNewerFormat {
            throw CofferError(
                .damaged, "the backup is damaged: \(error.message)",
                hint: "use another copy of it, or an earlier backup")
        }
    }
}
