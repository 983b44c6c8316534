import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferRecords
import CofferSecrets
import CofferSystem

/// Where a new recovery key goes: whole into one file, or as shares into a folder. Nothing there is ever overwritten,
/// but for the shares of a stopped run, which open nothing.
struct RecoveryOutput {
    let path: String
    let scheme: ShareScheme?
    let directory: WalletDirectory

    init(_ path: String, scheme: ShareScheme?, directory: WalletDirectory) throws {
        (self.path, self.scheme, self.directory) = (path, scheme, directory)
        try RecoveryFile.requireOutside(directory, path)
    }

    /// The key that an unfinished run wrote here, if this one is to go on with it. Any other file is `exists`.
    ///
    /// `isKnown` says whether a key is or was in force. If so, its shares must stay.
    func unfinished(on machine: Machine?, isKnown: (_ id: String) -> Bool) throws -> RecoveryKey? {
        let (found, pending) = (try existingFiles(), machine?.pendingRecoveryID)
        guard let first = found.first else { return nil }
        if let pending, scheme != nil, !isKnown(pending), try found.allSatisfy({ try isLeftOver($0, of: pending) }) {
            return nil
        }
        if found == files, let key = try? RecoveryKey(files: found), key.id == pending, try hasAskedThreshold(first) {
            // That run may have stopped before the file's name was on the disk.
            try File(path: Path.folder(of: first)).sync()
            return key
        }
        throw CofferError(
            .exists, "there is already a file \(Path.quoted(first))",
            hint: "choose another path: a recovery file is never overwritten")
    }

    /// Makes a recovery key, and writes it. Call `unfinished` first.
    func create(walletID: String) throws -> RecoveryKey {
        // This was checked already, but a link to the wallet's folder leads nowhere until that folder is made.
        try RecoveryFile.requireOutside(directory, path)
        if scheme != nil {
            try Path.makeFolder(path)
            try removeShares()
        }
        let key = RecoveryKey(try NISTPrivateKey(curve: .p256))
        try directory.update { $0.pendingRecoveryID = key.id }
        var written: [String] = []
        do {
            for (file, text) in try zip(files, texts(of: key, walletID: walletID)) {
                try AtomicFile.create(file) { try text.withBytes($0.write) }
                written.append(file)
            }
            // Combining checks every share against the others, so each choice of enough of them gives this key.
            guard try RecoveryKey(files: files).id == key.id else {
                throw CofferError(
                    .failed, "the recovery file did not read back as it was written", hint: "use another disk")
            }
        } catch {
            for file in written { try? Path.remove(file) }
            throw error
        }
        return key
    }

    /// The files that a finished run leaves.
    var files: [String] { scheme.map { (1...$0.count).map(shareFile) } ?? [path] }

    private func shareFile(_ number: Int) -> String { Path.join(path, "share-\(number).txt") }

    private func existingFiles() throws -> [String] {
        guard let status = try Path.status(of: path) else { return [] }
        guard scheme != nil, status.isFolder else { return [path] }
        return try (1...16).map(shareFile).filter { try Path.status(of: $0) != nil }
    }

    /// A run that asks for 2-of-5 must not end with the shares of one that asked for 3-of-5.
    private func hasAskedThreshold(_ file: String) throws -> Bool {
        guard case .share(let page) = try RecoveryFile(reading: file) else { return scheme == nil }
        return page.share.threshold == scheme?.threshold
    }

    /// On a file system without links, a stop can leave an empty file.
    private func isLeftOver(_ file: String, of keyID: String) throws -> Bool {
        try file != path && (Path.status(of: file)?.size == 0 || (try? RecoveryFile(reading: file))?.keyID == keyID)
    }

    private func removeShares() throws {
        guard let pending = try directory.load()?.pendingRecoveryID else { return }
        for file in try existingFiles() where try isLeftOver(file, of: pending) { try Path.remove(file) }
        try File(path: path).sync()
    }

    private func texts(of key: RecoveryKey, walletID: String) throws -> [SecretBytes] {
        guard let scheme else { return [try key.key.pem()] }
        let day = String(WallClock.timestamp(WallClock.milliseconds).prefix(10))
        return try Share.split(key.key.scalar, as: scheme).map {
            try SharePage.text(of: $0, among: scheme.count, walletID: walletID, recoveryKeyID: key.id, made: day)
        }
    }
}
