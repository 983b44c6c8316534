import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// Operations on names in the file system.
package enum Path {
    /// What `stat(2)` says of a path. Two equal values mean that the file was not replaced or written in between.
    package struct Status: Equatable, Sendable {
        package let isFolder: Bool
        package let permissions: Int
        package let size: Int
        private let inode: UInt64
        private let changedNanoseconds: Int

        fileprivate init(_ status: stat) {
            #if os(Linux)
                let changed = status.st_ctim
            #else
                let changed = status.st_ctimespec
            #endif
            isFolder = status.st_mode & S_IFMT == S_IFDIR
            permissions = Int(status.st_mode & 0o777)
            size = Int(status.st_size)
            inode = UInt64(status.st_ino)
            changedNanoseconds = changed.tv_sec &* 1_000_000_000 &+ changed.tv_nsec
        }
    }

    /// The status of a path, or nil if nothing is there. A path that cannot be examined is an error, and never nil.
    package static func status(of path: String) throws -> Status? {
        var status = stat()
        if stat(path, &status) == 0 { return Status(status) }
        let number = errno
        guard number == ENOENT || number == ENOTDIR else { throw CofferError.system("look at \(quoted(path))", number) }
        return nil
    }

    /// How much room a file system has left for ordinary users; nil if it does not tell.
    package static func freeBytes(at path: String) -> Int? {
        var status = statvfs()
        guard statvfs(path, &status) == 0, status.f_blocks > 0 else { return nil }
        return Int(min(Double(status.f_bavail) * Double(status.f_frsize), 0x1p62))
    }

    /// Quotes a path for a message. A path with a slash is shown whole, unless it looks like a file's content that was
    /// pasted in its place, which could be a secret.
    package static func quoted(_ path: String) -> String {
        let isPasted = path.utf8.contains(0x0A) || path.utf8.count > 1024 || path.hasPrefix("-----")
        return path.utf8.contains(UInt8(ascii: "/")) && !isPasted ? "\"\(path.printable)\"" : path.quoted
    }

    /// The path with its symbolic links resolved. Replacing that file leaves the links in place.
    package static func resolvingLinks(_ path: String) -> String {
        guard let resolved = realpath(path, nil) else { return path }
        defer { free(resolved) }
        return String(cString: resolved)
    }

    /// Whether a path leads into a folder, at any depth and through any links. Neither needs to exist yet.
    package static func isInside(_ path: String, folder: String) throws -> Bool {
        func canonical(_ path: String) throws -> String {
            try absolute(path).utf8.split(separator: UInt8(ascii: "/")).map { String(Substring($0)) }
                .filter { $0 != "." }
                .reduce("/") { $1 == ".." ? Self.folder(of: $0) : resolvingLinks(join($0, $1)) }
        }
        return try join(canonical(path), "").utf8.starts(with: join(canonical(folder), "").utf8)
    }

    package static func join(_ folder: String, _ name: String) -> String {
        folder.hasSuffix("/") ? folder + name : folder + "/" + name
    }

    /// The absolute path, which stays valid if the process changes its working folder.
    package static func absolute(_ path: String) throws -> String {
        if path.hasPrefix("/") { return path }
        guard let current = getcwd(nil, 0) else { throw CofferError.system("find the current folder") }
        defer { free(current) }
        return join(String(cString: current), path)
    }

    package static func folder(of path: String) -> String {
        let parent = path.utf8.split(separator: UInt8(ascii: "/")).dropLast().map { String(Substring($0)) }
        let joined = (path.hasPrefix("/") ? "/" : "") + parent.joined(separator: "/")
        return joined.isEmpty ? "." : joined
    }

    /// Makes the folder and any that are missing above it, durably and for their owner alone.
    package static func makeFolder(_ path: String) throws {
        if try status(of: path)?.isFolder == true { return }
        let parent = folder(of: path)
        if parent != path { try makeFolder(parent) }
        if mkdir(path, 0o700) != 0, case let number = errno, try status(of: path)?.isFolder != true {
            throw CofferError.system("make the folder \(quoted(path))", number)
        }
        try File(path: parent).sync()
    }

    /// Makes a folder with a new name, for its owner alone, where the system keeps temporary files.
    package static func makeTemporaryFolder() throws -> String {
        var template = Array(join(environmentValue("TMPDIR") ?? "/tmp", "coffer-XXXXXX").utf8CString)
        guard mkdtemp(&template) != nil else { throw CofferError.system("make a temporary folder") }
        return String(decoding: template.dropLast().map(UInt8.init(bitPattern:)), as: UTF8.self)
    }

    /// The names in a folder, sorted.
    package static func names(in path: String) throws -> [String] {
        guard let folder = opendir(path) else { throw CofferError.system("list \(quoted(path))") }
        defer { closedir(folder) }
        var names: [String] = []
        while true {
            errno = 0
            guard let entry = readdir(folder) else { break }
            let start = UnsafeRawPointer(entry) + (MemoryLayout<dirent>.offset(of: \.d_name) ?? 0)
            names.append(String(cString: start.assumingMemoryBound(to: CChar.self)))
        }
        guard errno == 0 else { throw CofferError.system("list \(quoted(path))") }
        return names.filter { $0 != "." && $0 != ".." }.sorted()
    }

    /// Removes a file, or a folder with all in it. Links are removed, not followed, and a missing path is no error.
    package static func remove(_ path: String) throws {
        var status = stat()
        if lstat(path, &status) != 0, errno == ENOENT { return }
        let isFolder = status.st_mode & S_IFMT == S_IFDIR
        for name in isFolder ? try names(in: path) : [] { try remove(join(path, name)) }
        try systemCall("remove \(quoted(path))") { isFolder ? rmdir(path) : unlink(path) }
    }
}
