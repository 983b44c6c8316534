#if TPM
    internal import CTPM
    import CofferCrypto
    import CofferEncoding
    import CofferSystem

    #if canImport(Glibc)
        import Glibc
    #else
        import Darwin
    #endif

    /// The lock that lets one of this user's processes at a time keep handles in a TPM that has no resource manager.
    ///
    /// Such a TPM has only a few slots for all programs, and keeps a handle after the process that made it has died. So
    /// the holder of the lock writes its handles into the lock file, and the next holder flushes any that are still
    /// listed.
    final class TPMProcessLock {
        private let file: File
        /// A waiting process locks this file, which tells the holder to give up the TPM.
        private let queue: File

        /// The handles that the holder has in the TPM, or had when it died.
        struct Record {
            var own: [UInt32] = []
            /// The handles that other programs had when the lock was taken.
            var others: [UInt32] = []
            /// The type of the handle that a running command is making, whose number is not yet known.
            var pending: TPMConnection.HandleType?
        }

        private static let version: UInt8 = 1

        /// The wait ends before the call that it is part of times out, so that the error names the real cause.
        init(at address: TPMAddress, timeout: Duration = EnclaveSpec.deviceTimeout * 0.8) throws {
            let path = Path.join(try Self.folder(), SHA256.hash(Array(address.identity.utf8)).description)
            file = try File(path: path, flags: O_RDWR | O_CREAT)
            queue = try File(path: path + ".queue", flags: O_RDONLY | O_CREAT)
            let deadline = Deadline(after: timeout)
            guard try FileLock.acquire(queue, by: deadline), try FileLock.acquire(file, by: deadline) else {
                throw CofferError.away(
                    "another process has kept the TPM at \(address.tcti) for too long",
                    advice: "look for a suspended coffer command, then try again")
            }
            FileLock.release(queue)
        }

        deinit {
            FileLock.release(file)
        }

        var hasWaiter: Bool {
            defer { FileLock.release(queue) }
            return (try? FileLock.acquire(queue, by: Deadline(after: .zero))) != true
        }

        /// Writes the version, the pending type, the two counts, and then the handles.
        func write(_ record: Record) throws {
            let others = record.others.prefix(255)
            let bytes =
                [Self.version, record.pending?.rawValue ?? 0, UInt8(record.own.count), UInt8(others.count)]
                + (record.own + others).flatMap(\.bigEndianBytes)
            try systemCall("write \(file.name)") { pwrite(file.descriptor, bytes, bytes.count, 0) }
        }

        /// Flushes the handles that the lock file lists, and leaves those of other programs alone.
        func flushLeftovers(_ tpm: TPMConnection) throws {
            let record = try read()
            guard !record.own.isEmpty || record.pending != nil else { return }
            func leftovers(_ type: TPMConnection.HandleType) throws -> [UInt32] {
                let candidates = try tpm.handles(of: type).filter { !record.others.contains($0) }
                return try candidates.filter { handle in
                    let isListed = record.own.contains(handle)
                    return type == .object
                        ? try (isListed || record.pending == type) && tpm.policy(of: handle) == TPM2B_PUBLIC.marker
                        : isListed || (record.pending == type && candidates.count == 1)
                }
            }
            // A session has no marker that shows it is Coffer's, so it is flushed only if Coffer's objects are still
            // loaded. If they are gone, the TPM has restarted and the session's number may belong to another program.
            let objects = try leftovers(.object)
            for handle in objects.isEmpty ? [] : try leftovers(.session) + objects { try tpm.flush(handle) }
            try write(Record())
        }

        private func read() throws -> Record {
            var bytes = [UInt8](repeating: 0, count: 4 + 8 * 255)
            try systemCall("read \(file.name)") { pread(file.descriptor, &bytes, bytes.count, 0) }
            guard bytes[0] == Self.version else { return Record() }
            let handles = (0..<Int(bytes[2]) + Int(bytes[3])).map {
                UInt32(bigEndianBytes: bytes[4 * $0 + 4..<4 * $0 + 8])
            }
            return Record(
                own: Array(handles.prefix(Int(bytes[2]))), others: Array(handles.suffix(Int(bytes[3]))),
                pending: TPMConnection.HandleType(rawValue: bytes[1]))
        }

        /// The folder of the lock files. It ignores TMPDIR, which may differ between a service and the commands that
        /// run beside it.
        private static func folder() throws -> String {
            let path = "/tmp/coffer-tpm-\(geteuid())"
            try Path.makeFolder(path)
            var status = stat()
            guard lstat(path, &status) == 0, status.st_uid == geteuid(), status.st_mode & 0o077 == 0 else {
                throw CofferError(
                    .failed, "the folder \(path), where processes take turns with the TPM, is not this user's alone",
                    hint: "remove it, or use the kernel's resource manager, tpm:device:/dev/tpmrm0")
            }
            return path
        }
    }
#endif
