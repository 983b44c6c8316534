import CofferEnclave
import CofferEncoding
import CofferStorage
import CofferSystem

/// Where a machine keeps its own file: the wallet's folder, or memory for a wallet that touches no disk.
package final class WalletDirectory: Sendable {
    package static let machineFile: String = "machine.json"
    package static let journalPinFile: String = "journal.pin"
    static let reserveFile: String = "reserve"

    package let folder: String?
    private let machinePath: String?
    /// The file as it was last read, and how it looked then.
    private let cache: Lock<(machine: Machine?, status: Path.Status?)> = Lock((nil, nil))
    private let memoryTurn: Lock<Void> = Lock(())

    package init(folder: String?) {
        (self.folder, machinePath) = (folder, folder.map { Path.join($0, Self.machineFile) })
    }

    /// What the file says now, at the cost of one `stat` if it has not changed; nil only if there is none.
    package func load() throws -> Machine? {
        guard let folder, let path = machinePath else { return cache.withLock { $0.machine } }
        guard let status = try Path.status(of: path) else { return nil }
        if let machine = cache.withLock({ $0.status == status ? $0.machine : nil }) { return machine }
        for path in [folder, path] { try Self.requireOnlyOwnerWrites(to: path) }
        let machine = try Self.read(path)
        cache.withLock { $0 = (machine, status) }
        return machine
    }

    /// The file of a wallet that was finished.
    package func machine() throws -> Machine {
        let machine = try load()
        if let machine, !machine.isUnfinished { return machine }
        let place = Path.quoted(folder ?? "")
        if machine == nil, try !databaseFiles().isEmpty {
            throw CofferError(
                .damaged, "the wallet in \(place) has lost \(Self.machineFile)",
                advice:
                    "\(.recover) with the recovery file; unless its keychain is SQLite, \(.join) first"
            )
        }
        throw machine == nil
            ? CofferError(
                .notFound, "there is no wallet in \(place)", advice: "\(.create), or \(.inAnotherFolder)")
            : CofferError(
                .notFound, "the wallet in \(place) was never finished",
                advice: "\(.createAgain)")
    }

    /// What to record beside a key that is made in `spec`; nil where no device keeps the key.
    package func identity(forKeyIn spec: EnclaveSpec) throws -> FolderIdentity? {
        spec.keepsKeys ? try folder.map(FolderIdentity.init(of:)) : nil
    }

    /// Whether this is the folder that made a device's key, and so may destroy it. A copy of the folder must not, since
    /// the original still uses that key. Where no folder was recorded, this one may be such a copy.
    package func isFolder(_ recorded: FolderIdentity?) throws -> Bool {
        guard let folder, let recorded else { return false }
        return try FolderIdentity(of: folder).isSameFolder(as: recorded)
    }

    /// The names of the SQLite files in the folder.
    package func databaseFiles() throws -> [String] {
        guard let folder, try Path.status(of: folder)?.isFolder == true else { return [] }
        return try Path.names(in: folder).filter { $0.hasPrefix("keychain.sqlite") || $0.hasPrefix("journal.sqlite") }
    }

    package func holdsEmbeddedKeychain() throws -> Bool { try databaseFiles().contains("keychain.sqlite") }

    package func storage(for machine: Machine, create: Bool = false) throws -> Storage {
        guard let folder else { return try .inMemory() }
        let open = { try machine.keychain.open(folder: folder, walletID: machine.walletID, create: create) }
        // Even to read, SQLite makes small files beside a database.
        return try machine.keychain.isForOneFolder ? DiskReserve(in: folder).lendingIfNeeded(to: open) : open()
    }

    /// As `storage`, with an empty journal in place of one that is wholly gone from the folder. It makes no keychain.
    package func storageToRecover(for machine: Machine) throws -> Storage {
        let hasJournal = try databaseFiles().contains { ["journal.sqlite", "journal.sqlite-wal"].contains($0) }
        let hasKeychain = try machine.keychain.kind != .sqlite || holdsEmbeddedKeychain()
        return try storage(for: machine, create: machine.keychain.isForOneFolder && hasKeychain && !hasJournal)
    }

    /// Changes the file in one durable step, which no other writer can come into.
    package func update(_ change: (inout Machine) -> Void) throws {
        try replace { machine in
            guard var machine else { return try self.machine() }
            change(&machine)
            return machine
        }
    }

    package func replace(_ make: (Machine?) throws -> Machine) throws {
        guard let folder else { return try cache.withLock { $0.machine = try make($0.machine) } }
        try FileLock.holding(Path.join(folder, "machine.lock")) {
            let path = Path.join(folder, Self.machineFile)
            let old = try Path.status(of: path) == nil ? nil : Self.read(path)
            let new = try make(old)
            guard new != old else { return }
            defer { cache.withLock { $0 = (nil, nil) } }
            try AtomicFile.replace(path) { try $0.write(Array((new.json.indented + "\n").utf8)) }
        }
    }

    /// Remembers a manifest, unless a newer one has been seen.
    func pin(_ pin: ManifestPin) throws {
        try update {
            if pin.generation > $0.generation { ($0.generation, $0.manifestHash) = (pin.generation, pin.hash) }
        }
    }

    /// Runs work that makes or switches this machine's enclave key, of which only one may be under way.
    package func exclusively<Value>(_ work: () throws -> Value) throws -> Value {
        guard let folder else { return try memoryTurn.withLock { _ in try work() } }
        return try FileLock.holding(Path.join(folder, "enclave.lock"), work)
    }

    /// Whoever can replace the machine's file can name a PKCS#11 module in it, which Coffer would load and give the
    /// passphrase to.
    package static func requireOnlyOwnerWrites(to path: String) throws {
        guard let status = try Path.status(of: path), status.permissions & 0o022 != 0 else { return }
        throw CofferError(
            .refused, "other users can write to \(Path.quoted(path)), and so could take over a wallet there",
            hint: status.isFolder
                ? "run chmod 700 on it, or give the wallet a folder of its own" : "run chmod 600 on it")
    }

    private static func read(_ path: String) throws -> Machine {
        do {
            return try StoredFormat.read(
                Path.quoted(path), JSON(parsing: File(path: path).readAll(limit: .json)), Machine.init)
        } catch let error as CofferError where error.code == .damaged && !error.isNewerFormat {
            throw CofferError(
                .damaged, error.message, advice: "move the file aside, and \(.recover) with the recovery file")
        }
    }
}
