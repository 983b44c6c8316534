internal import COpenSSL
import CofferCrypto
import CofferEncoding
import CofferSecrets

/// How a key file turns its password into a key.
enum PasswordKDF {
    /// `hash` is OpenSSL's name for the hash function.
    case pbkdf2(hash: String, rounds: Int)
    case scrypt(n: Int, r: Int, p: Int)
    /// One round of MD5, as in OpenSSL's traditional PEM files. The salt has eight bytes.
    case bytesToKey

    /// The most rounds that a file may ask for. The fuzz targets lower it, so that they spend their time on parsing.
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
                        try Scrypt.derive(into: key, from: password, salt: salt, n: n, r: r, p: p)
                    case .bytesToKey:
                        // OpenSSL uses the cipher only for its key length. A shorter key is a prefix of a longer one,
                        // so the longest is derived and cut.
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
            // The extra mebibyte is for the p blocks, so that a table of exactly 2 GiB is still allowed.
            guard Scrypt.memoryNeeded(n: n, r: r, p: p) <= Double(Scrypt.memoryLimit + 1 << 20) else {
                throw refuse("takes more than the limit of 2 GiB of memory")
            }
            // A round costs in proportion to r, and the limit assumes the usual r of 8.
            guard Double(n) * Double(p) * max(1, Double(r) / 8) <= Double(Self.roundLimit.get()) else { throw tooLong }
        case .bytesToKey: break
        }
    }
}
