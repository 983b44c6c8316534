import CofferEncoding
import CofferSecrets

/// The encrypted DER of a private key, with what it takes to open it. Its buffers are only lent.
struct EncryptedKey {
    private let kdf: PasswordKDF
    private let salt: UnsafeRawBufferPointer
    private let cipher: FileCipher
    private let iv: UnsafeRawBufferPointer
    private let ciphertext: UnsafeRawBufferPointer

    /// Decrypts a key in OpenSSL's traditional format, whose `DEK-Info` header names the cipher and the IV.
    static func open(_ der: UnsafeRawBufferPointer, dekInfo: UnsafeRawBufferPointer, password: SecretBytes?) throws
        -> SecretBytes
    {
        let comma = dekInfo.firstIndex(of: UInt8(ascii: ",")) ?? dekInfo.count
        guard let cipher = ciphers.first(where: { dekInfo.part(..<comma).equalsIgnoringCase($0.value.rawValue) })?.value
        else {
            throw unknown("cipher")
        }
        let digits = dekInfo.part(min(comma + 1, dekInfo.count)...)
        guard digits.count == 2 * cipher.ivCount, let iv = Hex.decode(digits), iv.count == cipher.ivCount else {
            throw CofferError(.badInput, "the DEK-Info line has no valid IV", hint: "copy the whole file again")
        }
        return try iv.withUnsafeBytes { iv in
            try EncryptedKey(kdf: .bytesToKey, salt: iv.part(..<8), cipher: cipher, iv: iv, ciphertext: der)
                .open(with: password)
        }
    }

    /// Decrypts PKCS#8's `EncryptedPrivateKeyInfo` under PBES2 (RFC 8018, and RFC 7914 for scrypt).
    static func open(pkcs8 der: UnsafeRawBufferPointer, password: SecretBytes?) throws -> SecretBytes {
        var fields = try DER(sequence: der)
        var algorithm = try fields.read(.sequence)
        guard try algorithm.readID(among: ["2a864886f70d01050d": "PBES2"]) != nil else { throw unknown("scheme") }
        var scheme = try algorithm.read(.sequence)
        let (kdf, salt) = try derivation(scheme.read(.sequence))
        var encryption = try scheme.read(.sequence)
        guard let cipher = try encryption.readID(among: ciphers) else { throw unknown("cipher") }
        let iv = try encryption.read(.octetString).bytes
        guard iv.count == cipher.ivCount else { throw DER.malformed }
        let ciphertext = try fields.read(.octetString).bytes
        return try EncryptedKey(kdf: kdf, salt: salt, cipher: cipher, iv: iv, ciphertext: ciphertext)
            .open(with: password)
    }

    private func open(with password: SecretBytes?) throws -> SecretBytes {
        guard !ciphertext.isEmpty, ciphertext.count.isMultiple(of: cipher.ivCount) else { throw DER.malformed }
        return try unlock("the key file", with: password) { password in
            let key = try kdf.derive(cipher.keyCount, from: password, salt: salt)
            // One wrong password in 256 gives valid padding, so the structure is the real check.
            let der = try cipher.decrypt(ciphertext, key: key, iv: iv)
            return der?.withBytes { (try? DER(sequence: $0))?.isNext(.integer) } == true ? der : nil
        }
    }

    private static func derivation(_ algorithm: DER) throws -> (PasswordKDF, salt: UnsafeRawBufferPointer) {
        var algorithm = algorithm
        guard let name = try algorithm.readID(among: ["2a864886f70d01050c": "PBKDF2", "2b06010401da47040b": "scrypt"])
        else { throw unknown("key derivation") }
        var fields = try algorithm.read(.sequence)
        let salt = try fields.read(.octetString).bytes
        let cost = try fields.readInteger()
        if name == "scrypt" {
            return (.scrypt(n: cost, r: try fields.readInteger(), p: try fields.readInteger()), salt)
        }
        _ = try fields.readIfPresent(.integer)  // The key's length, which the cipher fixes.
        guard var function = try fields.readIfPresent(.sequence) else {
            return (.pbkdf2(hash: "SHA1", rounds: cost), salt)
        }
        guard let hash = try function.readID(among: hashes) else { throw unknown("hash") }
        return (.pbkdf2(hash: hash, rounds: cost), salt)
    }

    private static func unknown(_ part: String) -> CofferError {
        CofferError(
            .badInput, "the key is encrypted with a \(part) that Coffer does not read",
            hint: "encrypt it again with `openssl pkcs8 -topk8 -v2 aes-256-cbc`")
    }

    private static let ciphers: KeyValuePairs<String, FileCipher> = [
        "608648016503040102": .aes128CBC, "608648016503040116": .aes192CBC, "60864801650304012a": .aes256CBC,
        "2a864886f70d0307": .tripleDES,
    ]

    private static let hashes: KeyValuePairs<String, String> = [
        "2a864886f70d0207": "SHA1", "2a864886f70d0208": "SHA224", "2a864886f70d0209": "SHA256",
        "2a864886f70d020a": "SHA384", "2a864886f70d020b": "SHA512",
    ]
}
