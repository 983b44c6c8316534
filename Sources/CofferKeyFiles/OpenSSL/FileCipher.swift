internal import COpenSSL
import CofferCrypto
import CofferEncoding
import CofferSecrets

/// The ciphers of keystores and encrypted PEM files, by OpenSSL's names. None of them authenticates.
enum FileCipher: String, CaseIterable {
    case aes128CTR = "aes-128-ctr"
    case aes128CBC = "aes-128-cbc"
    case aes192CBC = "aes-192-cbc"
    case aes256CBC = "aes-256-cbc"
    case tripleDES = "des-ede3-cbc"

    var keyCount: Int {
        switch self {
        case .aes128CTR, .aes128CBC: 16
        case .aes192CBC, .tripleDES: 24
        case .aes256CBC: 32
        }
    }

    var ivCount: Int { self == .tripleDES ? 8 : 16 }

    /// Decrypts with the first `keyCount` bytes of the key, and returns nil if the padding is wrong. In CTR mode
    /// encrypting is the same operation.
    func decrypt(_ input: UnsafeRawBufferPointer, key: SecretBytes, iv: UnsafeRawBufferPointer) throws -> SecretBytes? {
        precondition(key.count >= keyCount && iv.count == ivCount)
        guard let context = EVP_CIPHER_CTX_new() else { throw CofferError.openSSL("start \(rawValue)") }
        defer { EVP_CIPHER_CTX_free(context) }
        var isPadded = false
        let output = try SecretBytes(capacity: input.count + ivCount) { output in
            var (count, finalCount): (Int32, Int32) = (0, 0)
            guard let start = output.bytePointer, let cipher = EVP_get_cipherbyname(rawValue),
                key.withPointer({ EVP_DecryptInit_ex(context, cipher, nil, $0, iv.bytePointer) }) == 1,
                EVP_DecryptUpdate(context, start, &count, input.bytePointer, Int32(input.count)) == 1
            else { throw CofferError.openSSL("run \(rawValue)") }
            isPadded = EVP_DecryptFinal_ex(context, start + Int(count), &finalCount) == 1
            ERR_clear_error()
            return Int(count + finalCount)
        }
        return isPadded ? output : nil
    }
}
