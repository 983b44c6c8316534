internal import CScrub
import CofferEncoding
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The allocator behind `SecretBytes`. Blocks are zero when handed out, and wiped when taken back.
package enum SecretMemory {
    package struct Protection: Sendable {
        /// Whether the pages are removed from the kernel's own mapping, so that even root cannot read them through
        /// `/proc/PID/mem`.
        package let isHidden: Bool
        /// Whether OpenSSL wipes the memory that it frees. It does unless the process used OpenSSL before it loaded
        /// Coffer.
        package let wipesOpenSSLHeap: Bool
        /// The process's limit on locked memory, which secret pages count against.
        package let lockableBytes: Int
    }

    /// Mapping pages costs more than a signature does. So small blocks are cut from slabs, which are reused and never
    /// unmapped.
    private struct Pool {
        var unused: UnsafeMutableRawBufferPointer = UnsafeMutableRawBufferPointer(start: nil, count: 0)
        /// Freed blocks, by the logarithm of their size.
        var free: [[UnsafeMutableRawBufferPointer]] = Array(repeating: [], count: slabSize.trailingZeroBitCount + 1)
    }

    private static let slabSize: Int = 16384
    private static let pool: Lock<Pool> = Lock(Pool())

    package static func protection() throws -> Protection {
        let (pages, isHidden) = try map(1)
        munmap(pages.baseAddress, pages.count)
        return Protection(
            isHidden: isHidden, wipesOpenSSLHeap: coffer_openssl_wipes_its_heap(),
            lockableBytes: Int(clamping: coffer_lockable_bytes()))
    }

    package static func allocate(atLeast count: Int) throws -> UnsafeMutableRawBufferPointer {
        guard count <= slabSize else { return try map(count).pages }
        let order = Int.bitWidth - (max(count, 64) - 1).leadingZeroBitCount
        return try pool.withLock { pool in
            if let block = pool.free[order].popLast() { return block }
            if pool.unused.count < 1 << order { pool.unused = try map(slabSize).pages }
            defer { pool.unused = UnsafeMutableRawBufferPointer(rebasing: pool.unused[(1 << order)...]) }
            return UnsafeMutableRawBufferPointer(rebasing: pool.unused[..<(1 << order)])
        }
    }

    package static func release(_ block: UnsafeMutableRawBufferPointer) {
        wipe(block)
        if block.count <= slabSize {
            pool.withLock { $0.free[block.count.trailingZeroBitCount].append(block) }
        } else {
            munmap(block.baseAddress, block.count)
        }
    }

    private static func map(_ count: Int) throws -> (pages: UnsafeMutableRawBufferPointer, isHidden: Bool) {
        let page = sysconf(Int32(_SC_PAGESIZE))
        let size = (count + page - 1) / page * page
        var isHidden = false
        guard let start = coffer_map_secret_pages(size, &isHidden) else {
            let reason = String(cString: strerror(errno))
            throw CofferError.outOfSecretMemory("cannot lock \(size / 1024) KiB of memory for secrets: \(reason)")
        }
        return (UnsafeMutableRawBufferPointer(start: start, count: size), isHidden)
    }
}
