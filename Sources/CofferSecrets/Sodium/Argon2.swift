internal import CSodium
import CofferCrypto
import CofferEncoding

extension SymmetricKey {
    package static let argon2SaltCount: Int = 16

    /// Argon2id (version 1.3, one lane) of a passphrase, with a salt of `argon2SaltCount` bytes.
    package init(stretching passphrase: SecretBytes, salt: [UInt8], kibibytes: Int, passes: Int) throws {
        precondition(salt.count == Self.argon2SaltCount)
        try self.init { key in
            let status = passphrase.withPointer { text -> Int32 in
                guard isSodiumReady, let output = key.bytePointer else { return -1 }
                return crypto_pwhash(
                    output, UInt64(key.count), UnsafeRawPointer(text).assumingMemoryBound(to: CChar.self),
                    UInt64(passphrase.count), salt, UInt64(passes), kibibytes * 1024, crypto_pwhash_ALG_ARGON2ID13)
            }
            guard status == 0 else {
                throw CofferError(
                    .failed, "cannot get the \(kibibytes / 1024) MiB that hashing the passphrase takes",
                    hint: "free some memory, or raise the process's limit")
            }
        }
    }
}

/// Initializes libsodium on first use, which lets it choose the fastest code for this processor.
package let isSodiumReady: Bool = sodium_init() >= 0
