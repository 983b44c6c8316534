import CofferCrypto
import CofferEncoding

/// 32 uniform bytes in secret memory, for sealing, for MACs, and for deriving more keys.
package struct SymmetricKey: Sendable {
    package let bytes: SecretBytes

    private static let nonceCount: Int = 12
    /// How much longer sealed bytes are than their plaintext.
    package static let overhead: Int = nonceCount + AESGCM.tagCount

    package init?(_ bytes: SecretBytes) {
        guard bytes.count == 32 else { return nil }
        self.bytes = bytes
    }

    /// A fresh key.
    package init() throws {
        bytes = try .random(count: 32)
    }

    init(filledBy fill: (UnsafeMutableRawBufferPointer) throws -> Void) throws {
        bytes = try scrubbing(.deep) { try SecretBytes(count: 32, filledBy: fill) }
    }

    /// HMAC-SHA256 of `header` followed by `message`.
    package func mac(header: [UInt8], message: UnsafeRawBufferPointer) throws -> [UInt8] {
        var mac = [UInt8](repeating: 0, count: 32)
        try header.withUnsafeBytes { header in
            try mac.withUnsafeMutableBytes { mac in
                try bytes.withBytes { try HMAC.sha256.authenticate(header, suffix: message, key: $0, into: mac) }
            }
        }
        return mac
    }

    /// `header`, and then AES-256-GCM in CryptoKit's combined form: a random nonce, the ciphertext and the tag.
    /// The header is the associated data.
    package func seal(_ plaintext: UnsafeRawBufferPointer, header: [UInt8] = []) throws -> [UInt8] {
        let nonce = try randomBytes(Self.nonceCount)
        return try withCipher(nonce: nonce[...], header: header) { try $0.seal(plaintext, after: header + nonce) }
    }

    package func seal(_ secret: SecretBytes, header: [UInt8] = []) throws -> [UInt8] {
        try secret.withBytes { try seal($0, header: header) }
    }

    /// Opens what `seal` made with a header of this length, into secret memory; nil if it is not authentic.
    package func openSecret(_ sealed: [UInt8], headerCount: Int = 0) throws -> SecretBytes? {
        guard case let count = sealed.count - headerCount - Self.overhead, count >= 0 else { return nil }
        var isAuthentic = false
        let secret = try SecretBytes(count: count) {
            isAuthentic = try open(sealed, headerCount: headerCount, into: $0)
        }
        return isAuthentic ? secret : nil
    }

    /// Opens what `seal` made into ordinary memory, for users' own data. Nil if it is not authentic.
    package func open(_ sealed: [UInt8], headerCount: Int = 0) throws -> [UInt8]? {
        guard case let count = sealed.count - headerCount - Self.overhead, count >= 0 else { return nil }
        var plaintext = [UInt8](repeating: 0, count: count)
        return try plaintext.withUnsafeMutableBytes { try open(sealed, headerCount: headerCount, into: $0) }
            ? plaintext : nil
    }

    private func open(_ sealed: [UInt8], headerCount: Int, into plaintext: UnsafeMutableRawBufferPointer) throws -> Bool
    {
        let body = headerCount + Self.nonceCount
        return try withCipher(nonce: sealed[headerCount..<body], header: Array(sealed[..<headerCount])) { cipher in
            try sealed[body...].withUnsafeBytes { try cipher.open($0, into: plaintext) }
        }
    }

    private func withCipher<Value>(nonce: ArraySlice<UInt8>, header: [UInt8], _ body: (AESGCM) throws -> Value) throws
        -> Value
    {
        try nonce.withUnsafeBytes { nonce in
            try bytes.withBytes { try body(AESGCM(key: $0, nonce: nonce, associatedData: header)) }
        }
    }
}
