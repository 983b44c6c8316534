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

    func seeds() -> [[UInt8]] { [sample.backup, Array(original.indented.utf8)] }

    func accepts(_ input: [UInt8]) throws -> Bool {
        // Emptying a file before it is written makes some file systems flush it.
        let file = try File(path: path, flags: O_WRONLY | O_CREAT)
        try file.write(input)
        guard ftruncate(file.descriptor, off_t(input.count)) == 0 else { throw CofferError.system("cut \(path)") }

        let summary = try unlessRefused(as: [.damaged, .locked]) {
            try Vault.verifyBackup(path, recoveryFile: sample.recoveryFile)
        }
        guard summary != nil else { return false }
        try require(JSON(parsing: input).bytes == original.bytes, "a changed backup is refused")
        return true
    }
}
