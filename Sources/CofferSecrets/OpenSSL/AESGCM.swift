internal import COpenSSL
import CofferCrypto
import CofferEncoding

/// AES-GCM for one message, over buffers that are lent for as long as this value lives.
struct AESGCM {
    static let tagCount: Int = 16

    /// 16 or 32 bytes.
    let key: UnsafeRawBufferPointer
    let nonce: UnsafeRawBufferPointer
    var associatedData: [UInt8] = []

    // Fetching a cipher costs more than using it once, so each is fetched once.
    nonisolated(unsafe) private static let aes128: OpaquePointer? = EVP_CIPHER_fetch(nil, "AES-128-GCM", nil)
    nonisolated(unsafe) private static let aes256: OpaquePointer? = EVP_CIPHER_fetch(nil, "AES-256-GCM", nil)

    /// Encrypts, and returns `prefix`, the ciphertext and the tag in one array.
    func seal(_ plaintext: UnsafeRawBufferPointer, after prefix: [UInt8]) throws -> [UInt8] {
        var sealed = [UInt8](repeating: 0, count: prefix.count + plaintext.count + Self.tagCount)
        try sealed.withUnsafeMutableBytes { sealed in
            sealed.copyBytes(from: prefix)
            let tag = UnsafeMutableRawBufferPointer(rebasing: sealed.suffix(Self.tagCount))
            try run(plaintext, into: .init(rebasing: sealed[prefix.count...]), encrypting: true) { context in
                var count: Int32 = 0
                guard EVP_CipherFinal_ex(context, tag.bytePointer, &count) == 1,
                    EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, Int32(tag.count), tag.baseAddress) == 1
                else { throw CofferError.openSSL("finish AES-GCM") }
            }
        }
        return sealed
    }

    /// Decrypts a ciphertext and its tag, and says whether they are authentic.
    ///
    /// GCM writes the plaintext before it checks the tag, so on any failure the plaintext is wiped.
    func open(_ sealed: UnsafeRawBufferPointer, into plaintext: UnsafeMutableRawBufferPointer) throws -> Bool {
        precondition(sealed.count == plaintext.count + Self.tagCount)
        var isAuthentic = false
        defer { if !isAuthentic { wipe(plaintext) } }
        var tag = Array(sealed.suffix(Self.tagCount))
        try run(.init(rebasing: sealed.dropLast(Self.tagCount)), into: plaintext, encrypting: false) { context in
            guard EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, Int32(tag.count), &tag) == 1 else {
                throw CofferError.openSSL("take an AES-GCM tag")
            }
            var count: Int32 = 0
            isAuthentic = EVP_CipherFinal_ex(context, &tag, &count) == 1
        }
        return isAuthentic
    }

    /// Runs the cipher in a context that is freed before this returns, since the context holds the key schedule.
    private func run(
        _ input: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer, encrypting: Bool,
        finish: (OpaquePointer) throws -> Void
    ) throws {
        precondition(key.count == 16 || key.count == 32)
        guard let context = EVP_CIPHER_CTX_new() else { throw CofferError.openSSL("start AES-GCM") }
        defer { EVP_CIPHER_CTX_free(context) }
        let direction: Int32 = encrypting ? 1 : 0
        var count: Int32 = 0
        guard let inputCount = Int32(exactly: input.count),
            EVP_CipherInit_ex(context, key.count == 16 ? Self.aes128 : Self.aes256, nil, nil, nil, direction) == 1,
            EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IVLEN, Int32(nonce.count), nil) == 1,
            EVP_CipherInit_ex(context, nil, nil, key.bytePointer, nonce.bytePointer, direction) == 1,
            associatedData.isEmpty
                || EVP_CipherUpdate(context, nil, &count, associatedData, Int32(associatedData.count)) == 1,
            input.isEmpty || EVP_CipherUpdate(context, output.bytePointer, &count, input.bytePointer, inputCount) == 1
        else { throw CofferError.openSSL("run AES-GCM") }
        try finish(context)
    }
}
