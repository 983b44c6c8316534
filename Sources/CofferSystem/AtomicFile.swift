import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Writes a file that appears whole and durable, or not at all.
package enum AtomicFile {
    /// Makes a file, or throws `exists` and leaves the one that is there untouched.
    package static func create(_ path: String, _ fill: (File) throws -> Void) throws {
        let action = "create \(Path.quoted(path))"
        guard try Path.status(of: path) == nil else { throw CofferError.system(action, EEXIST) }
        if let file = namelessFile(for: path) {
            try fill(file)
            try file.sync()
            try systemCall(action) {
                linkat(AT_FDCWD, "/proc/self/fd/\(file.descriptor)", AT_FDCWD, path, AT_SYMLINK_FOLLOW)
            }
        } else {
            try writeDraft("\(path).\(getpid()).draft", of: path, fill) { draft in
                if link(draft, path) == 0 { return }
                // A FAT file system, as on a memory stick, has no hard links. There an empty file claims the name, and
                // the draft then replaces it.
                _ = try File(path: path, flags: O_WRONLY | O_CREAT | O_EXCL)
                try systemCall(action) { rename(draft, path) }
            }
        }
        do {
            try File(path: Path.folder(of: path)).sync()
        } catch {
            unlink(path)
            throw error
        }
    }

    /// Makes or replaces a file. The caller must keep two writers of one path apart, since both would use the same
    /// temporary file.
    package static func replace(_ path: String, _ fill: (File) throws -> Void) throws {
        try writeDraft("\(path).draft", of: path, fill) { draft in
            try systemCall("replace \(Path.quoted(path))") { rename(draft, path) }
        }
        try File(path: Path.folder(of: path)).sync()
    }

    /// Errors name `path`, since the draft's own name would mean nothing to whoever reads them.
    private static func writeDraft(
        _ draft: String, of path: String, _ fill: (File) throws -> Void, publish: (String) throws -> Void
    ) throws {
        unlink(draft)
        defer { unlink(draft) }
        let descriptor = try systemCall("create \(Path.quoted(path))") {
            open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
        }
        let file = File(descriptor: descriptor, name: Path.quoted(path), closes: true)
        try fill(file)
        try file.sync()
        try publish(draft)
    }

    /// Opens a file that has no name yet, so that a process that is killed leaves no partial copy. Nil if the system
    /// cannot make one.
    private static func namelessFile(for path: String) -> File? {
        #if os(Linux)
            let temporaryFileFlag = 0o20000000 | O_DIRECTORY  // O_TMPFILE, which Swift does not import.
            guard access("/proc/self/fd", X_OK) == 0 else { return nil }
            let descriptor = open(Path.folder(of: path), temporaryFileFlag | O_WRONLY | O_CLOEXEC, 0o600)
            return descriptor < 0 ? nil : File(descriptor: descriptor, name: Path.quoted(path), closes: true)
        #else
            return nil
        #endif
    }
}
