internal import COpenSSL
import CofferCrypto
import CofferEncoding

extension SymmetricKey {
    /// HKDF-SHA256 (RFC 5869) of a secret that is not empty.
    package init(derivedFrom secret: SecretBytes, salt: [UInt8] = [], info: String) throws {
        try self.init { key in
            let context = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, nil)
            defer { EVP_PKEY_CTX_free(context) }
            var count = key.count
            guard context != nil, EVP_PKEY_derive_init(context) == 1,
                EVP_PKEY_CTX_set_hkdf_md(context, EVP_sha256()) == 1,
                salt.isEmpty || EVP_PKEY_CTX_set1_hkdf_salt(context, salt, Int32(salt.count)) == 1,
                info.isEmpty || EVP_PKEY_CTX_add1_hkdf_info(context, Array(info.utf8), Int32(info.utf8.count)) == 1,
                secret.withPointer({ EVP_PKEY_CTX_set1_hkdf_key(context, $0, Int32(secret.count)) }) == 1,
                EVP_PKEY_derive(context, key.bytePointer, &count) == 1, count == key.count
            else { throw CofferError.openSSL("derive a key") }
        }
    }
}
