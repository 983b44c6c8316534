import Coffer
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A backup passes its check only if it is the one that was written, in whatever spelling of its JSON.
struct BackupTarget: FuzzTarget {
    static let name = "backup"

    private let sample: SampleWallet
    private let original: JSON
    private let path: String

    init(folder: String) throws {
        sample = try SampleWallet(folder: folder)
        original = try JSON(parsing: sample.backup)
        path = Path.join(folder, "input.json")
    }

    /// The last has its items in the clear, as format 1 does, so that changes reach their parser too.
    func seeds() throws -> [[UInt8]] {
        var clear = original
        (clear["format"], clear["items"]) = (JSON.integer(1), .array(try sample.items()))
        return [sample.backup, Array(original.indented.utf8), clear.bytes]
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        // Emptying a file before it is written makes some file systems flush it.
        let file = try File(path: path, flags: O_WRONLY | O_CREAT)
        try file.write(input)
        guard ftruncate(file.descriptor, off_t(input.count)) == 0 else { throw CofferError.system("cut \(path)") }

        let summary = try unlessRefused(as: [.damaged, .locked, .badInput]) {
            try Vault.verifyBackup(path, recoveryKey: sample.recoveryKey)
        }
        guard summary != nil else { return false }
        try require(JSON(parsing: input).bytes == original.bytes, "a changed backup is refused")
        return true
    }
}
