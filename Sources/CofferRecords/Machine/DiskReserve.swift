import CofferEncoding
import CofferSecrets
import CofferStorage
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A file of no content that keeps room on the wallet's disk, so that a client can be revoked once the disk is full.
///
/// Clients' work stops while as much room again is still free, so they cannot take what the file gives up.
package struct DiskReserve: Sendable {
    private static let leastSize: Int = 1 << 20
    /// The file grows in steps of this size, so that it takes what room there is.
    private static let step: Int = 64 << 10

    /// Nil for a wallet in memory.
    private let folder: String?
    private let size: Int

    /// A changed manifest is written twice to the keychain, and a part of it once to the journal.
    init(in folder: String?, manifestBytes: Int = 0) {
        (self.folder, size) = (folder, Self.leastSize + 3 * manifestBytes)
    }

    private var path: String? { folder.map { Path.join($0, WalletDirectory.reserveFile) } }
    private var heldBytes: Int { path.flatMap { try? Path.status(of: $0) }?.size ?? 0 }
    private var freeBytes: Int { folder.flatMap(Path.freeBytes) ?? .max }

    /// Whether the disk is too full for clients' work. It makes no difference whether the room is lent just now.
    package var isDiskLow: Bool {
        let free = freeBytes
        return free < 2 * size && free + min(heldBytes, size) < 2 * size
    }

    /// Makes the file whole, as far as there is room and leave to write. Nothing fails for the lack of it.
    package func refill() {
        guard let path, heldBytes < size, let file = try? File(path: path, flags: O_WRONLY | O_CREAT | O_APPEND),
            (try? FileLock.acquire(file, by: Deadline(after: .zero))) == true
        else { return }
        defer { FileLock.release(file) }
        fill(file, to: size)
    }

    /// Runs `body`, and if the disk is nearly full lends it the file's room. What it leaves is taken back.
    package func lendingIfNeeded<Value>(to body: () throws -> Value) throws -> Value {
        guard let path, freeBytes < size, let file = try? File(path: path, flags: O_WRONLY | O_APPEND) else {
            return try body()
        }
        return try FileLock.holding(file) {
            let held = file.size ?? 0
            try systemCall("empty \(file.name)") { ftruncate(file.descriptor, 0) }
            // Some file systems give freed blocks out again only once the freeing is durable.
            try? file.sync()
            defer { fill(file, to: held) }
            return try body()
        }
    }

    /// The bytes are random, since a file system may store zeros in no room at all.
    private func fill(_ file: File, to target: Int) {
        while let held = file.size, held < target, (try? file.write(randomBytes(min(Self.step, target - held)))) != nil
        {}
    }
}

extension RecordStore {
    package var reserve: DiskReserve { DiskReserve(in: directory.folder, manifestBytes: lastSnapshot?.data.count ?? 0) }

    /// Throws if clients must write no more, since the stores lie in the wallet's folder and its disk is nearly full.
    package func requireRoomForClients() throws {
        guard reserve.isDiskLow, try directory.machine().keychain.isForOneFolder else { return }
        throw CofferError(.failed, "the wallet's disk is full", hint: "the operator must free some space")
    }
}
