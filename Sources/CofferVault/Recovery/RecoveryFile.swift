import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferRecords
import CofferSecrets
import CofferSystem

/// What a recovery file holds: the one kind of secret that Coffer writes in the clear.
package enum RecoveryFile: Sendable {
    case key(RecoveryKey)
    case share(SharePage)

    package init(reading path: String) throws {
        guard try Path.status(of: path)?.isFolder != true else {
            throw CofferError(
                .badInput, "\(Path.quoted(path)) is a folder, and not a recovery file",
                hint: "name the file of each share")
        }
        let saved = try locating("the recovery file") { try SecretBytes.contents(ofFile: path) }
        self = try locating("the recovery file \(Path.quoted(path))") {
            if try SharePage.isMeant(by: saved) { return .share(try SharePage(parsing: saved)) }
            let key = try NISTPrivateKey(pem: saved)
            guard key.publicKey.curve == .p256 else {
                throw CofferError(
                    .badInput, "it holds a \(key.publicKey.curve.rawValue) key",
                    advice: "give the file that \(.creation)")
            }
            return .key(RecoveryKey(key))
        }
    }

    /// The id of the recovery key. For a share it is only what its notes say, if it has any.
    var keyID: String? {
        switch self {
        case .key(let key): key.id
        case .share(let page): page.recoveryKeyID
        }
    }

    /// Throws `refused` if the path, which need not exist yet, leads into the wallet's folder or its kept backup.
    static func requireOutside(_ directory: WalletDirectory, _ path: String) throws {
        let hint = "name a file elsewhere, best on removable media"
        // A recovery must go on when the machine's file is damaged.
        if let kept = (try? directory.load())?.backupFolder, (try? Path.isInside(path, folder: kept)) == true {
            throw besideBackup(path, hint: hint)
        }
        guard let folder = directory.folder, try Path.isInside(path, folder: folder) else { return }
        throw insideFolder(path, hint: hint)
    }

    /// The files in a folder, at any depth, that hold a P-256 private key or a share, each with its `keyID`. Links are not
    /// followed, and what this user cannot read is passed over.
    static func candidates(in folder: String) -> [(path: String, keyID: String?)] {
        let folder = Path.resolvingLinks(folder)
        // Closing one of SQLite's files here would drop the locks that this process holds on it.
        let names = ((try? Path.names(in: folder)) ?? []).filter { !$0.contains(".sqlite") }
        return names.map { Path.join(folder, $0) }.flatMap { path -> [(path: String, keyID: String?)] in
            guard Path.resolvingLinks(path) == path, let status = try? Path.status(of: path) else { return [] }
            if status.isFolder { return candidates(in: path) }
            guard plausibleSizes.contains(status.size), let file = try? RecoveryFile(reading: path) else { return [] }
            return [(path, file.keyID)]
        }
    }

    /// A whole key has 241 bytes and a share about 850, or more if they are saved again as UTF-16 or with notes.
    private static let plausibleSizes: ClosedRange<Int> = 100...4096

    static func besideBackup(_ path: String, hint: String) -> CofferError {
        CofferError(
            .refused,
            "the recovery file \(Path.quoted(path)) must not be inside the folder where a backup is kept: a copy of the "
                + "folder would open every key", hint: hint)
    }

    fileprivate static func insideFolder(_ path: String, hint: String) -> CofferError {
        CofferError(
            .refused,
            "the recovery file \(Path.quoted(path)) must not be inside the wallet's folder: a copy of the folder would "
                + "open every key, with no passphrase or device", hint: hint)
    }
}

extension Manifest {
    /// A file in the folder that holds the recovery key or a share, or a retired key, which still opens the backups of its
    /// time. Other keys, such as that of a TLS certificate, do not count.
    func recoveryFile(in folder: String) -> String? {
        RecoveryFile.candidates(in: folder).first { _, id in
            id.map { enclaveKey($0) != nil || retired.contains($0) } ?? true
        }?.path
    }
}

extension Vault {
    /// Throws `refused` if there is a recovery file in the wallet's folder.
    package func requireNoRecoveryFileInFolder() throws {
        let manifest = try records.snapshot().manifest
        guard let path = records.directory.folder.flatMap(manifest.recoveryFile(in:)) else { return }
        throw RecoveryFile.insideFolder(path, hint: "move it offline, and out of every copy of the folder")
    }
}
