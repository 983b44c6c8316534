import CofferEnclave
import CofferEncoding
import CofferRecords
import CofferSecrets
import CofferStorage
import CofferSystem

/// One pass over a backup, which opens each of its keys. For a kept folder it goes on through the later changes.
struct Restoration {
    typealias Rewrap = @Sendable (KeyRecord, KeySecret) throws -> Item?

    let authentication: AuthenticationKey
    /// The newest manifest that has been read.
    private(set) var manifest: Manifest
    private let recoveryKey: UnlockedKey
    private let folder: KeptFolder?
    private let full: BackupReader
    private let size: Int?
    private let progress: ProgressHandler?
    /// The keys that have been opened, each with the generation in which it was stored.
    private var held: [String: Int] = [:]
    private var lostNamedKeys: Set<String> = []
    private var itemCount: Int = 1

    init(_ path: String, recoveryKey: RecoveryKey, progress: ProgressHandler?) throws {
        let folder = try path != "-" && Path.status(of: path)?.isFolder == true ? KeptFolder(path: path) : nil
        let file = try path == "-" ? .standardInput : File(path: folder?.newestFullBackup() ?? path)
        let unlocked = UnlockedKey(recoveryKey: recoveryKey.key)
        var full = try BackupReader(.full, from: file, called: "the backup", recoveryKey: unlocked)
        (manifest, authentication) = try full.readManifest(with: unlocked)
        (self.recoveryKey, self.folder, self.full, size, self.progress) = (unlocked, folder, full, file.size, progress)
    }

    /// The newest generation that the manifest or any key has seen.
    var newestGeneration: Int { max(manifest.generation, held.values.max() ?? 0) }

    /// `rewrap` gives the item that takes a key's place, and `store` gets the changes to make, a page at a time.
    mutating func run(rewrap: Rewrap, store: ([ItemChange]) throws -> Void) throws -> BackupSummary {
        var reader = full
        let first = manifest
        try reader.forEachPage(checkedBy: authentication) { page, bytesRead in
            try store(changes(for: page, heldTo: first, rewrap: rewrap))
            if let size { progress?(min(bytesRead, size), size) }
        }
        // These files are small, so several share a write.
        var gathered: [BackupEntry] = []
        for (part, path) in try folder?.changes(from: full.part, checkedBy: authentication) ?? [] {
            let subject = "the backup's file \(Path.quoted(path))"
            reader = try BackupReader(.changes, from: File(path: path), called: subject, recoveryKey: recoveryKey)
            guard reader.part == part else { throw CofferError.damaged("\(subject) was renamed") }
            try reader.forEachPage(checkedBy: authentication) { page, _ in
                gathered += page
                guard gathered.count >= 1024 else { return }
                try store(changes(for: gathered, heldTo: nil, rewrap: rewrap))
                gathered = []
            }
        }
        try store(changes(for: gathered, heldTo: nil, rewrap: rewrap))
        try store(settleKeys())
        return BackupSummary(
            walletID: manifest.walletID, keyCount: held.count, itemCount: itemCount,
            lostNamedKeys: lostNamedKeys.sorted())
    }

    /// A full backup's keys are held to its own manifest. Later keys can be judged only at the end.
    private mutating func changes(for page: [BackupEntry], heldTo first: Manifest?, rewrap: Rewrap) throws
        -> [ItemChange]
    {
        let keys = try Parallel.map(page) { [authentication, recoveryKey] entry -> (generation: Int, item: Item?)? in
            guard entry.kind == .key, let item = entry.item else { return nil }
            let record = try authentication.record(KeyRecord.self, account: item.name.account, data: item.data)
            // A key that a stopped command left half made or half deleted was never, or is no longer, the wallet's.
            if let first, try first.applied(to: record) == nil { return nil }
            let secret = try record.prove(with: recoveryKey, walletID: authentication.walletID)
            return (record.generation, try rewrap(record, secret))
        }
        itemCount += page.count
        // A keychain takes each name once in a write.
        var changes: [ItemName: ItemChange] = [:]
        for (entry, key) in zip(page, keys) {
            switch entry.kind {
            case .key:
                guard let key else { continue }
                held[entry.name.account] = key.generation
                changes[entry.name] = key.item.map(ItemChange.put)
            case .manifest:
                let later: Manifest = try read(entry) ?? manifest
                if later.generation >= manifest.generation { manifest = later }
            case .p256:
                let record: NamedKeyRecord? = try read(entry)
                let isLost = record.map { $0.enclave != .software } ?? false
                lostNamedKeys.remove(entry.name.account)
                if isLost, let key = record?.key { lostNamedKeys.insert(key.name) }
                changes[entry.name] = (isLost ? nil : entry.item).map(ItemChange.put) ?? .remove(entry.name)
            default: changes[entry.name] = entry.item.map(ItemChange.put) ?? .remove(entry.name)
            }
        }
        return page.compactMap { changes.removeValue(forKey: $0.name) }
    }

    private func read<Value: Record>(_ entry: BackupEntry) throws -> Value? {
        try entry.item.map { try authentication.record(account: $0.name.account, data: $0.data) }
    }

    /// Adds to the manifest the versions that were made after it, and removes the keys that it has deleted.
    private mutating func settleKeys() throws -> [ItemChange] {
        let newest = manifest
        var removals: [ItemChange] = []
        for (account, generation) in held {
            let reference = try KeyReference(parsing: account)
            let (history, version) = (newest.history(of: reference.name), reference.version ?? 1)
            if history.has(version) { continue }
            if version > history.last, generation >= newest.generation {
                let last = max(version, manifest.history(of: reference.name).last)
                manifest.histories[reference.name, default: history].last = last
            } else {
                held[account] = nil
                removals.append(.remove(ItemKind.key.name(account)))
            }
        }
        return removals
    }
}
