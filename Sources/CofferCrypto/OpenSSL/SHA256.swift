internal import COpenSSL
import CofferEncoding

/// A running SHA-256. A copy keeps the state so far, so a common prefix need be hashed only once.
package struct SHA256: Sendable {
    private var context: SHA256_CTX = SHA256_CTX()

    package init() {
        SHA256_Init(&context)
    }

    /// Begins BIP-340's tagged hash.
    package init(tag: String) {
        self.init()
        let prefix = SHA256.hash(Array(tag.utf8)).bytes
        update(prefix + prefix)
    }

    package mutating func update(_ bytes: UnsafeRawBufferPointer) {
        SHA256_Update(&context, bytes.baseAddress, bytes.count)
    }

    package mutating func update(_ bytes: [UInt8]) {
        SHA256_Update(&context, bytes, bytes.count)
    }

    package func finalized() -> Digest32 {
        var context = context
        return Digest32 { SHA256_Final($0, &context) }
    }

    /// Writes the hash into the caller's buffer of at least 32 bytes. Use this when the hash is itself a secret.
    package mutating func finalize(into output: UnsafeMutableRawBufferPointer) {
        precondition(output.count >= 32)
        SHA256_Final(output.bytePointer, &context)
    }

    package static func hash(_ bytes: [UInt8]) -> Digest32 {
        var hasher = SHA256()
        hasher.update(bytes)
        return hasher.finalized()
    }

    /// SHA-256 of SHA-256, as Bitcoin uses.
    package static func hashTwice(_ bytes: [UInt8]) -> Digest32 { hash(hash(bytes).bytes) }
}

/// RIPEMD-160 of SHA-256: the 20 bytes by which Bitcoin names a key or a script.
package func hash160(_ bytes: [UInt8]) -> [UInt8] {
    var hash = [UInt8](repeating: 0, count: 20)
    RIPEMD160(SHA256.hash(bytes).bytes, 32, &hash)
    return hash
}
