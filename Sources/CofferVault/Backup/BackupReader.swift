import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// Reads one file of a backup, of either format, in bounded memory. MACs cover the compact spelling, so a file that was
/// indented still checks.
struct BackupReader {
    /// As `BackupWriter` has it.
    let part: Int?
    private var stream: JSONStream
    private var hasher: SHA256 = SHA256()
    /// Nil in format 1, whose entries are in the clear.
    private let fileKey: SymmetricKey?
    private let wrappedKeys: JSON?
    private let subject: String

    private static let pageSize: Int = 2048

    /// Reads the header. `subject` is what errors call the file.
    init(_ type: BackupType, from file: File, called subject: String, recoveryKey: UnlockedKey) throws {
        var stream = JSONStream(file)
        let header = try Self.reading(subject) { try stream.members(before: "items") }
        if type == .full, header["type"] == .string(BackupType.changes.rawValue) {
            throw CofferError(
                .badInput, "the file holds only some changes to a backup", hint: "name the folder that it lies in")
        }
        let (part, isEncrypted) = try Self.reading(subject) { () -> (Int?, Bool) in
            guard header["type"] == .string(type.rawValue) else {
                throw CofferError.damaged("it is not a Coffer backup, or its members were put in another order")
            }
            return try StoredFormat.read("the backup", header) {
                (
                    try $0["part"].map { Int(try $0.integer(UInt32.self)) },
                    try $0.required("format").integer(Int.self) > 1
                )
            }
        }
        fileKey = try Self.reading(subject) {
            isEncrypted ? try Self.fileKey(in: header, before: &stream, recoveryKey: recoveryKey) : nil
        }
        (self.part, self.stream, self.subject, wrappedKeys) = (part, stream, subject, header["keys"])
        hasher.update(header.bytes)
    }

    /// Reads the manifest with which a full backup begins, and checks it with the recovery key.
    mutating func readManifest(with recoveryKey: UnlockedKey) throws -> (Manifest, AuthenticationKey) {
        let data = try Self.reading(subject) { () -> [UInt8] in
            guard let first = try nextEntries(1, checkedBy: nil).first?.item, first.name == Manifest.name else {
                throw CofferError.damaged("it does not begin with a manifest")
            }
            return first.data
        }
        let manifest = try Manifest.unverified(data)
        let authentication = try manifest.authenticationKey(unsealedBy: recoveryKey)
        try Self.reading(subject) { _ = try authentication.check(data, named: Manifest.name) }
        return (manifest, authentication)
    }

    /// Hands over the remaining entries, a checked page at a time. Only a return proves that they were all there.
    mutating func forEachPage(
        checkedBy authentication: AuthenticationKey, _ body: ([BackupEntry], _ bytesRead: Int) throws -> Void
    ) throws {
        while true {
            let page = try Self.reading(subject) { try nextEntries(Self.pageSize, checkedBy: authentication) }
            try body(page, stream.offset)
            if page.count < Self.pageSize { break }
        }
        try Self.reading(subject) {
            let mac = try authentication.mac(hasher.finalized().bytes[...], context: BackupType.macContext)
            guard try stream.remainingMembers() == .members(["spareKeys": wrappedKeys, "mac": .string(mac)]) else {
                throw CofferError.damaged("its closing MAC is wrong: something was changed, added or left out")
            }
        }
    }

    /// There are fewer than `count` only at the end.
    private mutating func nextEntries(_ count: Int, checkedBy authentication: AuthenticationKey?) throws
        -> [BackupEntry]
    {
        var elements: [JSON] = []
        while elements.count < count, let element = try stream.nextElement() { elements.append(element) }
        let opened = try Parallel.map(elements) { [fileKey] element -> (text: [UInt8], entry: BackupEntry) in
            let text = try fileKey.map { key in
                guard let text = try key.open(JSONField(element, path: "items").base64()) else {
                    throw CofferError.damaged("one of its items does not decrypt")
                }
                return text
            }
            let entry = try BackupEntry(text.map { try $0.withUnsafeBytes { try JSON(utf8: $0) } } ?? element)
            if let item = entry.item { try authentication?.check(item.data, named: item.name) }
            return (text ?? element.bytes, entry)
        }
        for (text, _) in opened { hasher.update(text) }
        return opened.map(\.entry)
    }

    /// The file does not say which recovery key it is for. So if none of its wrapped keys opens, their copies at the end
    /// tell a wrong recovery key from damage.
    private static func fileKey(in header: JSON, before stream: inout JSONStream, recoveryKey: UnlockedKey) throws
        -> SymmetricKey
    {
        let fields = try JSONField(header).object()
        let wrappedKeys = try fields.required("keys").map { try $0.base64() }
        for wrapped in wrappedKeys.prefix(16) {
            if let key = try Envelope.open(wrapped, with: recoveryKey.key).flatMap(SymmetricKey.init) { return key }
        }
        while try stream.nextElement() != nil {}
        guard try stream.remainingMembers()["spareKeys"] == header["keys"] else {
            throw CofferError.damaged("the two copies of its key differ")
        }
        let day = try String(fields.required("created").string().prefix(10)).printable
        throw CofferError(
            .locked, "the recovery key \(recoveryKey.id) does not open this backup",
            hint:
                "find the recovery key that the wallet \(try fields.required("walletId").hex(count: 16).hex) had on \(day)"
        )
    }

    /// Reports whatever is wrong with the text as damage to the backup.
    private static func reading<Value>(_ subject: String, _ body: () throws -> Value) throws -> Value {
        do {
            return try body()
        } catch let error as CofferError where [.badInput, .damaged].contains(error.code) && !error.isNewerFormat {
            throw CofferError(
                .damaged, "\(subject) is damaged: \(error.message)",
                hint: "use another copy of it, or an earlier backup")
        }
    }
}
