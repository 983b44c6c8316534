import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// What the file system records about a folder, such as its inode. A copy of the folder has another identity, which is
/// how Coffer tells the two apart.
package struct FolderIdentity: Hashable, Sendable {
    private let fileSystem: String
    private let inode: String
    private let device: String
    private let path: String

    package init(of folder: String) throws {
        var (status, volume) = (stat(), statvfs())
        try systemCall("look at \(Path.quoted(folder))") { stat(folder, &status) }
        try systemCall("look at the file system of \(Path.quoted(folder))") { statvfs(folder, &volume) }
        (fileSystem, inode, device) = ("\(volume.f_fsid)", "\(status.st_ino)", "\(status.st_dev)")
        path = Path.resolvingLinks(folder)
    }

    /// Whether the two are one folder, which may have been renamed within its file system.
    ///
    /// A disk's snapshot that is mounted beside the disk has the same inodes, but both another device number and
    /// another path. The same folder can differ in one of the two: a reboot can renumber devices, and a rename changes
    /// the path.
    package func isSameFolder(as other: FolderIdentity) -> Bool {
        fileSystem == other.fileSystem && inode == other.inode && (device == other.device || path == other.path)
    }

    package var json: JSON {
        ["fileSystem": .string(fileSystem), "inode": .string(inode), "device": .string(device), "path": .string(path)]
    }

    package init(_ field: JSONField) throws {
        let fields = try field.object()
        fileSystem = try fields.required("fileSystem").string()
        inode = try fields.required("inode").string()
        device = try fields.required("device").string()
        path = try fields.required("path").string()
    }
}
