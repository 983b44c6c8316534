import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSystem

/// What a backup holds.
public struct BackupSummary: Sendable {
    /// The id of the wallet that it was made from.
    public let walletID: String
    /// How many keys, counting each version.
    public internal(set) var keyCount: Int = 0
    /// How many items of all kinds.
    public internal(set) var itemCount: Int = 0
    /// The named P-256 keys that stay in their hardware, and that no restore can bring back.
    public internal(set) var lostNamedKeys: [String] = []

    /// What a backup that was told to skip damage has left out, up to the first hundred things.
    public internal(set) var skipped: [CofferError] = []
    /// Why the wallet could not record that the backup was made. The file is whole all the same.
    public internal(set) var recordingFailure: CofferError?

    package var json: JSON {
        [
            "walletId": .string(walletID), "keys": .integer(keyCount), "items": .integer(itemCount),
            "lostP256Keys": .strings(lostNamedKeys), "skipped": .strings(skipped.map(\.message)),
        ]
    }
}

extension Vault {
    /// Writes the wallet's items to a new file, encrypted to the recovery key.
    /// `carried` gives the entries that a wallet restored from it begins its journal with.
    package func backUp(
        to path: String, skippingDamage: Bool, progress: ProgressHandler?,
        carried: (Manifest) throws -> UnjournalledChange?
    ) throws -> BackupSummary {
        var attempts = 0
        while true {
            var run = try BackupRun(records: records, catalog: catalog)
            do {
                try AtomicFile.create(path) {
                    try run.write(
                        to: $0, carrying: carried(run.manifest), skippingDamage: skippingDamage, progress: progress)
                }
            } catch let error as CofferError where error == BackupRun.recoveryKeyReplaced && attempts < 4 {
                attempts += 1
                continue
            }
            // A rescue is no full backup, and must not need the journal.
            guard run.summary.skipped.isEmpty else { return run.summary }
            var summary = run.summary
            do {
                try run.record(in: journal, by: .operator)
            } catch {
                summary.recordingFailure = CofferError(error)
            }
            return summary
        }
    }
}
