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

    /// The sole right among this user's processes to keep handles in a TPM that has no resource manager.
    ///
    /// Such a TPM has a few slots for all programs, and keeps a handle after its owner has died. So the holder of the
    /// turn writes its handles into the file that it has locked, and whoever holds the turn next flushes what is listed.
    final class TPMTurn {
        private let file: File
        /// Locked by the next in line while it waits, which is how the holder knows to make way.
        private let queue: File

        /// What the holder has in the TPM, or had when it died.
        struct Record {
            var own: [UInt32] = []
            /// What other programs had when the turn began.
            var others: [UInt32] = []
            /// Set while a command runs whose new handle is not yet known.
            var awaited: TPMConnection.HandleType?
        }

        private static let version: UInt8 = 1

        init(at address: TPMAddress, patience: Duration = .seconds(30)) throws {
            let path = Path.join(try Self.folder(), SHA256.hash(Array(address.identity.utf8)).description)
            file = try File(path: path, flags: O_RDWR | O_CREAT)
            queue = try File(path: path + ".queue", flags: O_RDONLY | O_CREAT)
            let deadline = Deadline(after: patience)
            for lock in [queue, file] {
                while flock(lock.descriptor, LOCK_EX | LOCK_NB) != 0 {
                    guard errno == EWOULDBLOCK || errno == EINTR else { throw CofferError.system("lock \(lock.name)") }
                    guard deadline.pause() else {
                        throw CofferError(
                            .locked, "another process has kept the TPM at \(address.tcti) for too long",
                            hint: "look for a suspended coffer command, then try again")
                    }
                }
            }
            flock(queue.descriptor, LOCK_UN)
        }

        deinit {
            flock(file.descriptor, LOCK_UN)
        }

        var isWanted: Bool {
            defer { flock(queue.descriptor, LOCK_UN) }
            return flock(queue.descriptor, LOCK_EX | LOCK_NB) != 0
        }

        /// The file holds the version, the awaited type, the two counts, and then the handles.
        func write(_ record: Record) throws {
            let others = record.others.prefix(255)
            let bytes =
                [Self.version, record.awaited?.rawValue ?? 0, UInt8(record.own.count), UInt8(others.count)]
                + (record.own + others).flatMap(\.bigEndianBytes)
            try systemCall("write \(file.name)") { pwrite(file.descriptor, bytes, bytes.count, 0) }
        }

        /// Flushes the handles of the record, and of no other program.
        func sweep(_ tpm: TPMConnection) throws {
            let record = try read()
            guard !record.own.isEmpty || record.awaited != nil else { return }
            func leftovers(_ type: TPMConnection.HandleType) throws -> [UInt32] {
                let candidates = try tpm.handles(of: type).filter { !record.others.contains($0) }
                return try candidates.filter { handle in
                    let isListed = record.own.contains(handle)
                    return type == .object
                        ? try (isListed || record.awaited == type) && tpm.policy(of: handle) == TPM2B_PUBLIC.mark
                        : isListed || (record.awaited == type && candidates.count == 1)
                }
            }
            // A session bears no mark, but never outlives the holder's objects. If they are gone, the TPM has restarted
            // and the session's number is someone else's by now.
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
                awaited: TPMConnection.HandleType(rawValue: bytes[1]))
        }

        /// It ignores TMPDIR, on which a service and the commands beside it may not agree.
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
