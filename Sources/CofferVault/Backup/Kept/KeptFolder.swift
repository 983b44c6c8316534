import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferSystem

/// A folder in which a backup is kept: full backups, numbered files of the changes since, and a head that counts them.
///
/// Only the head is ever rewritten, so a program that copies the folder elsewhere has little to do.
struct KeptFolder {
    /// What the machine that keeps the folder knows of it. It is sealed, as all else there is.
    struct Head {
        /// The enclave key that that machine had.
        var keeper: String
        /// The ids of the recovery keys that open the newest full backup; empty until that is written.
        var recoveryKeys: [String] = []
        /// The number of the newest full backup, and of the first change after it.
        var full: Int = 0
        var firstChange: Int = 1
        var nextChange: Int = 1
        /// Files with lower numbers than these may hold keys that the wallet no longer has, and are never removed.
        var oldestFull: Int = 1
        var oldestChange: Int = 1
        /// When the newest full backup was begun, and how many keys it holds.
        var began: Int = 0
        var keyCount: Int = 0
        /// The manifest's generation, and the journal's entry, up to which the folder has followed the wallet.
        var generation: Int = 0
        var sequence: Int = 0
        /// The journal's entry up to which the folder has what the limits counted, and when that was written.
        var spentThrough: Int = 0
        var spentAt: Int = 0
        var lists: CopiedLists = CopiedLists()
    }

    let path: String

    private static let headPurpose: String = "kept backup"
    private var headFile: String { Path.join(path, "head.json") }

    func file(_ type: BackupType, _ number: Int) -> String {
        let digits = String(number)
        return Path.join(
            path, Self.prefix(of: type) + String(repeating: "0", count: max(0, 8 - digits.count)) + digits + ".json")
    }

    /// The numbers of the files of a type, in order. Its cost grows with the folder.
    func numbers(of type: BackupType) throws -> [Int] {
        try Path.names(in: path).compactMap { name in
            let number = UInt32(name.dropFirst(Self.prefix(of: type).count).dropLast(".json".count)).map(Int.init)
            guard let number, Path.join(path, name) == file(type, number) else { return nil }
            // On a file system without links, a stop can leave an empty file.
            return try Path.status(of: file(type, number))?.size == 0 ? nil : number
        }.sorted()
    }

    /// The first number from `number` on that no file has. A stop can leave a file that the head does not count yet.
    func freeNumber(for type: BackupType, from number: Int) throws -> Int {
        var number = number
        while let status = try Path.status(of: file(type, number)) {
            if status.size == 0 { try Path.remove(file(type, number)) } else { number += 1 }
        }
        return number
    }

    private static func prefix(of type: BackupType) -> String { type == .full ? "full-" : "changes-" }

    // MARK: Restoring

    func newestFullBackup() throws -> String {
        guard let number = try numbers(of: .full).last else {
            throw CofferError(
                .notFound, "the folder \(Path.quoted(path)) holds no kept backup",
                hint: "name a backup's file, or the folder in which one is kept")
        }
        return file(.full, number)
    }

    /// The files of changes that follow a full backup. It throws if one is missing, the last included.
    func changes(from first: Int?, checkedBy authentication: AuthenticationKey) throws -> [(part: Int, path: String)] {
        func missing(_ file: String) -> CofferError {
            CofferError(
                .damaged, "the backup's file \(Path.quoted(file)) is missing, and may have held keys",
                hint: "use another copy; or to do without it, move head.json and all later files of its kind away")
        }
        let head = try head(openedBy: authentication)
        if let head, try numbers(of: .full).last ?? 0 < head.full { throw missing(file(.full, head.full)) }
        guard let first else { throw CofferError.damaged("the newest full backup in the folder was not made for it") }
        let found = try numbers(of: .changes).filter { $0 >= first }
        let gap = zip(first..., found).first { $0 != $1 }?.0 ?? first + found.count
        guard gap > found.last ?? 0, gap >= head?.nextChange ?? 0 else { throw missing(file(.changes, gap)) }
        return found.map { ($0, file(.changes, $0)) }
    }

    // MARK: The head

    /// Nil if there is none, as in a mount point with nothing mounted. That of another wallet is `exists`.
    func head(openedBy authentication: AuthenticationKey) throws -> Head? {
        guard try Path.status(of: headFile) != nil else { return nil }
        let subject = Path.quoted(headFile)
        return try StoredFormat.read(subject, JSON(parsing: File(path: headFile).readAll(limit: .json))) { fields in
            guard try fields.required("walletId").hex(count: 16) == authentication.walletID else {
                throw CofferError(
                    .exists, "the folder \(Path.quoted(path)) holds the backup of another wallet",
                    hint: "give each wallet a folder of its own")
            }
            let key = try authentication.derivedKey(for: Self.headPurpose)
            guard let text = try key.open(fields.required("sealed").base64()) else {
                throw CofferError(.damaged, "\(subject) is damaged", hint: "move it away, and try again")
            }
            return try Head(JSONField(JSON(parsing: text)).object())
        }
    }

    func write(_ head: Head, sealedBy authentication: AuthenticationKey) throws {
        let key = try authentication.derivedKey(for: Self.headPurpose)
        let sealed = try head.json.bytes.withUnsafeBytes { try key.seal($0) }
        let document = StoredFormat.stamp([
            "walletId": .string(authentication.walletID.hex), "sealed": .string(sealed.base64),
        ])
        try AtomicFile.replace(headFile) { try $0.write(document.bytes + "\n".utf8) }
    }
}

extension KeptFolder.Head {
    private static var numbers: KeyValuePairs<String, WritableKeyPath<Self, Int>> {
        [
            "full": \.full, "firstChange": \.firstChange, "nextChange": \.nextChange, "oldestFull": \.oldestFull,
            "oldestChange": \.oldestChange, "began": \.began, "keys": \.keyCount, "generation": \.generation,
            "sequence": \.sequence, "spentThrough": \.spentThrough, "spentAt": \.spentAt,
        ]
    }

    fileprivate init(_ fields: JSONFields) throws {
        self.init(keeper: try fields.required("keeper").string())
        recoveryKeys = try fields.required("recoveryKeys").map { try $0.string() }
        lists = try CopiedLists(fields.required("lists"))
        for (name, place) in Self.numbers { self[keyPath: place] = try fields.required(name).integer() }
    }

    fileprivate var json: JSON {
        var json: JSON = ["keeper": .string(keeper), "recoveryKeys": .strings(recoveryKeys), "lists": lists.json]
        for (name, place) in Self.numbers { json[name] = .integer(self[keyPath: place]) }
        return json
    }
}
