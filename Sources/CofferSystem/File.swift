import CofferEncoding

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// An open file. Nothing is buffered, so a secret read through it lands only where the caller says.
package final class File: Sendable {
    package let descriptor: Int32
    /// What errors call the file.
    package let name: String
    private let closesDescriptor: Bool

    package static let standardInput: File = File(descriptor: 0, name: "standard input", closes: false)
    package static let standardOutput: File = File(descriptor: 1, name: "standard output", closes: false)
    package static let standardError: File = File(descriptor: 2, name: "standard error", closes: false)

    package init(descriptor: Int32, name: String, closes: Bool) {
        self.descriptor = descriptor
        self.name = name
        self.closesDescriptor = closes
    }

    /// Opens `path` with the flags of `open(2)`. A file that this makes is its owner's alone.
    package convenience init(path: String, flags: Int32 = O_RDONLY) throws {
        let name = Path.quoted(path)
        let descriptor = try systemCall("open \(name)") { open(path, flags | O_CLOEXEC, 0o600) }
        self.init(descriptor: descriptor, name: name, closes: true)
    }

    /// A file where the system keeps temporary ones. It has no name, and is gone once it is closed.
    package static func temporary() throws -> File {
        let folder = try Path.makeTemporaryFolder()
        defer { try? Path.remove(folder) }
        return try File(path: Path.join(folder, "spool"), flags: O_RDWR | O_CREAT | O_EXCL)
    }

    deinit {
        if closesDescriptor { close(descriptor) }
    }

    package var isTerminal: Bool { isatty(descriptor) == 1 }

    /// The size of a regular file; nil for a pipe or a device.
    package var size: Int? {
        var status = stat()
        return fstat(descriptor, &status) == 0 && status.st_mode & S_IFMT == S_IFREG ? Int(status.st_size) : nil
    }

    /// Reads what is ready, and returns its length: zero at the end of the file.
    package func read(into buffer: UnsafeMutableRawBufferPointer) throws -> Int {
        try systemCall("read \(name)") { systemRead(descriptor, buffer.baseAddress, buffer.count) }
    }

    /// Reads a stretch of a regular file. It is shorter than `count` only if the file ends.
    package func read(_ count: Int, at offset: Int) throws -> [UInt8] {
        try Array(unsafeUninitializedCapacity: count) { bytes, length in
            length = try systemCall("read \(name)") { pread(descriptor, bytes.baseAddress, count, off_t(offset)) }
        }
    }

    /// Reads to the end, and stops as soon as the limit is passed.
    package func readAll(limit: SizeLimit) throws -> [UInt8] {
        var bytes: [UInt8] = []
        if let size {
            try limit.check(size)
            bytes.reserveCapacity(size)
        }
        try withUnsafeTemporaryAllocation(byteCount: 1 << 16, alignment: 1) { chunk in
            while case let count = try read(into: chunk), count > 0 {
                try limit.check(bytes.count + count)
                // Reserved memory costs nothing until it is written, whereas growing by doubling would briefly hold a
                // long input three times over.
                if bytes.count + count > max(bytes.capacity, 1 << 20) { bytes.reserveCapacity(limit.bytes) }
                bytes += UnsafeRawBufferPointer(rebasing: chunk[..<count])
            }
        }
        return bytes
    }

    package func write(_ bytes: UnsafeRawBufferPointer) throws {
        guard let start = bytes.baseAddress else { return }
        var written = 0
        while written < bytes.count {
            written += try systemCall("write \(name)") {
                systemWrite(descriptor, start + written, bytes.count - written)
            }
        }
    }

    package func write(_ bytes: [UInt8]) throws {
        try bytes.withUnsafeBytes { try write($0) }
    }

    /// Returns once all that was written is on the disk.
    package func sync() throws {
        #if os(Linux)
            try systemCall("sync \(name)") { fsync(descriptor) }
        #else
            try systemCall("sync \(name)") { fcntl(descriptor, F_FULLFSYNC) }
        #endif
    }
}

// These wrappers are needed because, inside `File`, its own `read` and `write` hide the system's.
private func systemRead(_ descriptor: Int32, _ buffer: UnsafeMutableRawPointer?, _ count: Int) -> Int {
    read(descriptor, buffer, count)
}

private func systemWrite(_ descriptor: Int32, _ buffer: UnsafeRawPointer, _ count: Int) -> Int {
    write(descriptor, buffer, count)
}
