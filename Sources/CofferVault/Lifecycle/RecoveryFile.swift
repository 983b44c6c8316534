import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferRecords
import CofferSecrets
import CofferSystem

/// The file that holds a recovery key: the one secret that Coffer writes in the clear.
enum RecoveryFile {
    static func read(_ path: String) throws -> NISTPrivateKey {
        let key = try locating("the recovery file") { try NISTPrivateKey(pem: .contents(ofFile: path)) }
        guard key.publicKey.curve == .p256 else {
            throw CofferError(
                .badInput, "the recovery file holds a \(key.publicKey.curve.rawValue) key",
                advice: "give the file that \(.creation)")
        }
        return key
    }

    /// Nil if the path is free. A file that an unfinished run wrote is taken up again, and any other is `exists`.
    static func unfinished(at path: String, on machine: Machine?) throws -> NISTPrivateKey? {
        guard try Path.status(of: path) != nil else { return nil }
        if let id = machine?.pendingRecoveryID, let key = try? read(path), key.publicKey.enclaveKeyID == id {
            // That run may have stopped before the file's name was on the disk.
            try File(path: Path.folder(of: path)).sync()
            return key
        }
        throw CofferError(
            .exists, "there is already a file \(Path.quoted(path))",
            hint: "choose another path: a recovery file is never overwritten")
    }

    /// Makes a recovery key, and returns it as it reads back from its file.
    static func create(at path: String, directory: WalletDirectory) throws -> NISTPrivateKey {
        // Callers have checked already, but a link to the wallet's folder leads nowhere until that folder is made.
        try requireOutside(directory, path)
        let key = try NISTPrivateKey(curve: .p256)
        try directory.update { $0.pendingRecoveryID = key.publicKey.enclaveKeyID }
        try AtomicFile.create(path) { file in try key.pem().withBytes(file.write) }
        do {
            guard try read(path).publicKey == key.publicKey else {
                throw CofferError(
                    .failed, "the recovery file did not read back as it was written", hint: "use another disk")
            }
        } catch {
            try? Path.remove(path)
            throw error
        }
        return key
    }

    /// Throws `refused` if the path, which need not exist yet, leads into the wallet's folder.
    static func requireOutside(_ directory: WalletDirectory, _ path: String) throws {
        guard let folder = directory.folder, try Path.isInside(path, folder: folder) else { return }
        throw insideFolder(path, hint: "name a file elsewhere, best on removable media")
    }

    /// The files in a folder, at any depth, that hold a P-256 private key, each with that key's id. Links are not
    /// followed, and what this user cannot read is passed over.
    static func candidates(in folder: String) -> [(path: String, keyID: String)] {
        let folder = Path.resolvingLinks(folder)
        // Closing one of SQLite's files here would drop the locks that this process holds on it.
        let names = ((try? Path.names(in: folder)) ?? []).filter { !$0.contains(".sqlite") }
        return names.map { Path.join(folder, $0) }.flatMap { path -> [(path: String, keyID: String)] in
            guard Path.resolvingLinks(path) == path, let status = try? Path.status(of: path) else { return [] }
            if status.isFolder { return candidates(in: path) }
            guard plausibleSizes.contains(status.size), let key = try? read(path) else { return [] }
            return [(path, key.publicKey.enclaveKeyID)]
        }
    }

    /// A recovery file has 241 bytes as it is written, and more if it is saved again as UTF-16 or with notes.
    private static let plausibleSizes: ClosedRange<Int> = 100...4096

    fileprivate static func insideFolder(_ path: String, hint: String) -> CofferError {
        CofferError(
            .refused,
            "the recovery file \(Path.quoted(path)) must not be inside the wallet's folder: a copy of the folder would "
                + "open every key, with no passphrase or device", hint: hint)
    }
}

extension Vault {
    /// Throws `refused` if a file in the wallet's folder holds its recovery key, or a retired one, which still opens
    /// the backups of its time. Other keys, such as that of a TLS certificate, may lie there.
    package func requireNoRecoveryFileInFolder() throws {
        let manifest = try records.snapshot().manifest
        guard let folder = records.directory.folder else { return }
        for (path, id) in RecoveryFile.candidates(in: folder)
        where manifest.enclaveKey(id) != nil || manifest.retired.contains(id) {
            throw RecoveryFile.insideFolder(path, hint: "move it offline, and out of every copy of the folder")
        }
    }
}

extension Vault {
    /// Throws unless the file holds one of the wallet's recovery keys, and returns its id.
    package func requireRecoveryKey(inFile path: String) throws -> String {
        let key = UnlockedKey(recoveryKey: try RecoveryFile.read(path))
        _ = try records.snapshot().manifest.authenticationKey(unsealedBy: key)
        return key.id
    }
}
