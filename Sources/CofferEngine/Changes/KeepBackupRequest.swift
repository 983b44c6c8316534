import CofferEncoding
import CofferVault

/// Chooses the folder in which this machine keeps a backup current, or none.
package struct KeepBackupRequest: ChangeRequest {
    let folder: String?
    let progress: ProgressHandler?

    package init(folder: String?, progress: ProgressHandler?) {
        (self.folder, self.progress) = (folder, progress)
    }

    /// Only the recovery key opens a backup, and no file is removed, so this grants nothing.
    package func grant(in context: RequestContext) -> JSON? { nil }

    package func apply(in context: RequestContext) throws -> BackupSummary? {
        try context.vault.keeper.keep(in: folder, by: context.principal, progress: progress)
    }
}
