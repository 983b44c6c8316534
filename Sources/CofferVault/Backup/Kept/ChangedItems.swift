import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The names of the items that this machine has changed and its kept backup may lack, as lines of a file in the wallet's
/// folder. So any process can write them to the backup later, also after the one that changed them was killed.
struct ChangedItems {
    /// The names that the file held at one moment.
    struct Reading {
        /// Nil if there are so many that a full backup is the better way.
        let names: Set<ItemName>?
        fileprivate let length: Int
    }

    private static let mostBytes: Int = 4 << 20

    private let path: String

    init(in walletFolder: String) {
        path = Path.join(walletFolder, "backup.pending")
    }

    var isEmpty: Bool { ((try? Path.status(of: path))?.size ?? 0) == 0 }

    func add(_ names: [ItemName], durably: Bool = false) throws {
        guard !names.isEmpty else { return }
        let file = try File(path: path, flags: O_WRONLY | O_CREAT | O_APPEND)
        let lines = names.map { "\n\($0.service) \($0.account)" }.joined()
        try FileLock.holding(file) { try file.write(Array(lines.utf8)) }
        guard durably else { return }
        try file.sync()
        try File(path: Path.folder(of: path)).sync()
    }

    func read() throws -> Reading {
        let file = try File(path: path, flags: O_RDONLY | O_CREAT)
        return try FileLock.holding(file) {
            let length = file.size ?? 0
            guard length <= Self.mostBytes else { return Reading(names: nil, length: length) }
            let names = try file.readAll(limit: .json).split(separator: 0x0A).compactMap { line -> ItemName? in
                let parts = String(decoding: line, as: UTF8.self).split(separator: " ", maxSplits: 1).map(String.init)
                return parts.count == 2 && line.allSatisfy { (0x20..<0x7F).contains($0) }
                    ? ItemName(service: parts[0], account: parts[1]) : nil
            }
            return Reading(names: Set(names), length: length)
        }
    }

    /// Forgets what a reading gave, and keeps what has been added since. No other reading may be under way.
    func remove(_ reading: Reading) throws {
        guard reading.length > 0 else { return }
        let file = try File(path: path, flags: O_RDWR)
        try FileLock.holding(file) {
            try systemCall("read \(file.name)") { lseek(file.descriptor, off_t(reading.length), SEEK_SET) }
            let later = try [UInt8](unsafeUninitializedCapacity: max(0, (file.size ?? 0) - reading.length)) {
                $1 = try file.read(into: UnsafeMutableRawBufferPointer($0))
            }
            try systemCall("write \(file.name)") { pwrite(file.descriptor, later, later.count, 0) }
            try systemCall("shorten \(file.name)") { ftruncate(file.descriptor, off_t(later.count)) }
        }
    }
}
