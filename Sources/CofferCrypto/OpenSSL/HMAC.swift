internal import COpenSSL
import CofferEncoding

/// HMAC over the caller's buffers, so that it serves public BIP-32 derivation and secret keys alike.
package enum HMAC: Sendable {
    case sha256, sha512

    // Fetching an algorithm costs more than hashing a block, so each is fetched once. They are never changed.
    nonisolated(unsafe) private static let sha256Method: OpaquePointer? = EVP_MD_fetch(nil, "SHA256", nil)
    nonisolated(unsafe) private static let sha512Method: OpaquePointer? = EVP_MD_fetch(nil, "SHA512", nil)

    package var count: Int { self == .sha256 ? 32 : 64 }

    /// Writes the `count` bytes that authenticate `message` followed by `suffix`. The key must not be empty.
    package func authenticate(
        _ message: UnsafeRawBufferPointer,
        suffix: UnsafeRawBufferPointer = UnsafeRawBufferPointer(start: nil, count: 0),
        key: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer
    ) throws {
        precondition(output.count >= count && !key.isEmpty)
        let context = HMAC_CTX_new()
        defer { HMAC_CTX_free(context) }
        let method = self == .sha256 ? Self.sha256Method : Self.sha512Method
        guard context != nil, HMAC_Init_ex(context, key.baseAddress, Int32(key.count), method, nil) == 1,
            HMAC_Update(context, message.bytePointer, message.count) == 1,
            HMAC_Update(context, suffix.bytePointer, suffix.count) == 1,
            HMAC_Final(context, output.bytePointer, nil) == 1
        else { throw CofferError.openSSL("compute an HMAC") }
    }
}
