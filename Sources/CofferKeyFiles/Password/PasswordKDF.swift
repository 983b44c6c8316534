internal import COpenSSL
internal import CSodium
import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferSystem

/// How a key file turns its password into a key.
enum PasswordKDF {
    /// `hash` is OpenSSL's name for it.
    case pbkdf2(hash: String, rounds: Int)
    case scrypt(n: Int, r: Int, p: Int)
    /// One round of MD5, as in OpenSSL's traditional PEM files. The salt has eight bytes.
    case bytesToKey

    private static let memoryLimit: Int = 2 << 30
    /// The fuzz targets lower it, so that their time goes to parsing.
    static let roundLimit: TaskLocal<Int> = TaskLocal(wrappedValue: 20_000_000)

    /// Refuses parameters that are invalid or past the limits before it does any work.
    func derive(_ count: Int, from password: SecretBytes, salt: UnsafeRawBufferPointer) throws -> SecretBytes {
        try check()
        return try SecretBytes(count: count) { key in
            try scrubbing(.deep) {
                try password.withPointer { text in
                    switch self {
                    case .pbkdf2(let hash, let rounds):
                        let status = PKCS5_PBKDF2_HMAC(
                            UnsafeRawPointer(text).assumingMemoryBound(to: CChar.self), Int32(password.count),
                            salt.bytePointer, Int32(salt.count), Int32(rounds), EVP_get_digestbyname(hash),
                            Int32(count), key.bytePointer)
                        guard status == 1 else { throw CofferError.openSSL("run PBKDF2") }
                    case .scrypt(let n, let r, let p):
                        // OpenSSL's scrypt refuses n = 262144 with r = 1, which real keystores use.
                        try Self.withMemory(Int(Self.scryptBytes(n: Double(n), r: Double(r), p: Double(p)))) {
                            guard isSodiumReady, let output = key.bytePointer else { return false }
                            return crypto_pwhash_scryptsalsa208sha256_ll(
                                text, password.count, salt.bytePointer ?? text, salt.count, UInt64(n), UInt32(r),
                                UInt32(p), output, count) == 0
                        }
                    case .bytesToKey:
                        // The cipher only sets the length, and a shorter key is the start of a longer one.
                        let longest = try SecretBytes(capacity: 32) {
                            Int(
                                EVP_BytesToKey(
                                    EVP_aes_256_cbc(), EVP_md5(), salt.bytePointer, text, Int32(password.count), 1,
                                    $0.bytePointer, nil))
                        }
                        guard longest.count >= count else { throw CofferError.openSSL("run MD5") }
                        longest.withBytes { key.copyMemory(from: $0.part(..<count)) }
                    }
                }
            }
        }
    }

    private func check() throws {
        func refuse(_ problem: String) -> CofferError {
            CofferError(
                .badInput, "the file's key derivation \(problem)",
                hint: "check that the file is unchanged, or have its wallet encrypt it again with the usual settings")
        }
        let tooLong = refuse("takes more than the limit of 20 million rounds")
        switch self {
        case .pbkdf2(_, let rounds):
            guard rounds > 0 else { throw refuse("has no rounds") }
            guard rounds <= Self.roundLimit.get() else { throw tooLong }
        case .scrypt(let n, let r, let p):
            guard n > 1, n.nonzeroBitCount == 1, r > 0, p > 0 else {
                throw refuse("is invalid: scrypt needs a power of two for n, and r and p from 1")
            }
            // A mebibyte of slack for the p blocks keeps a table of exactly 2 GiB within the limit.
            let (n, r, p) = (Double(n), Double(r), Double(p))
            guard Self.scryptBytes(n: n, r: r, p: p) <= Double(Self.memoryLimit + 1 << 20) else {
                throw refuse("takes more than the limit of 2 GiB of memory")
            }
            // A round with more than the usual r of 8 costs that much more.
            guard n * p * max(1, r / 8) <= Double(Self.roundLimit.get()) else { throw tooLong }
        case .bytesToKey: break
        }
    }

    /// libsodium takes the table, the p blocks, and two blocks to work in.
    private static func scryptBytes(n: Double, r: Double, p: Double) -> Double { 128 * r * (n + p + 2) }

    /// What all threads together may give to scrypt. One that needs more runs alone.
    private static let memoryBudget: Int = min(
        memoryLimit + 16 << 20, sysconf(Int32(_SC_PHYS_PAGES)) / 4 * sysconf(Int32(_SC_PAGESIZE)))
    private static let memoryInUse: Lock<Int> = Lock(0)

    private static func withMemory(_ bytes: Int, _ work: () -> Bool) throws {
        memoryInUse.wait { inUse -> Void? in
            guard inUse == 0 || inUse + bytes <= memoryBudget else { return nil }
            inUse += bytes
            return ()
        }
        defer {
            memoryInUse.withLock { $0 -= bytes }
            memoryInUse.wakeAll()
        }
        guard work() else {
            throw CofferError(
                .failed, "cannot get the \(bytes >> 20) MiB that scrypt takes",
                hint: "free some memory, or raise the process's limit")
        }
    }
}
