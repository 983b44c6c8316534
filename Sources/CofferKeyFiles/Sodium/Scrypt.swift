internal import CSodium
import CofferEncoding
import CofferSecrets
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// scrypt from libsodium. OpenSSL's refuses n = 262144 with r = 1, which real keystores use.
enum Scrypt {
    static let memoryLimit: Int = 2 << 30

    /// The memory that all threads together may give to scrypt. A derivation that needs more runs alone.
    private static let memoryBudget: Int = min(
        memoryLimit + 16 << 20, sysconf(Int32(_SC_PHYS_PAGES)) / 4 * sysconf(Int32(_SC_PAGESIZE)))
    private static let memoryInUse: Lock<Int> = Lock(0)

    /// The bytes that libsodium allocates: the table, the p blocks, and two blocks to work in. The result is a `Double`
    /// because a file's parameters could overflow an integer.
    static func memoryNeeded(n: Int, r: Int, p: Int) -> Double { 128 * Double(r) * (Double(n) + Double(p) + 2) }

    /// Fills `key`, after waiting until the memory budget has room. The caller has checked the parameters.
    static func derive(
        into key: UnsafeMutableRawBufferPointer, from password: SecretBytes, salt: UnsafeRawBufferPointer, n: Int,
        r: Int, p: Int
    ) throws {
        let bytes = Int(memoryNeeded(n: n, r: r, p: p))
        memoryInUse.wait { inUse -> Void? in
            guard inUse == 0 || inUse + bytes <= memoryBudget else { return nil }
            inUse += bytes
            return ()
        }
        defer {
            memoryInUse.withLock { $0 -= bytes }
            memoryInUse.wakeAll()
        }
        let status = password.withPointer { text -> Int32 in
            guard isSodiumReady, let output = key.bytePointer else { return -1 }
            return crypto_pwhash_scryptsalsa208sha256_ll(
                text, password.count, salt.bytePointer ?? text, salt.count, UInt64(n), UInt32(r), UInt32(p), output,
                key.count)
        }
        guard status == 0 else {
            throw CofferError(
                .failed, "cannot get the \(bytes >> 20) MiB that scrypt takes",
                hint: "free some memory, or raise the process's limit")
        }
    }
}
