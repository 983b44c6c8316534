import CofferEncoding

/// Base58 with Bitcoin's four-byte checksum.
package enum Base58Check {
    package static func encode(_ payload: [UInt8]) -> String {
        Base58.encode(payload + SHA256.hashTwice(payload).bytes.prefix(4))
    }

    /// The payload, or nil if the text is not Base58 or its checksum is wrong.
    package static func decode(_ text: String) -> [UInt8]? {
        guard let bytes = Base58.decode(text), bytes.withUnsafeBytes(endsInChecksum) else { return nil }
        return bytes.dropLast(4)
    }

    /// Whether the last four bytes are the checksum of those before them. The bytes are not copied, so they may be
    /// secret.
    package static func endsInChecksum(_ bytes: UnsafeRawBufferPointer) -> Bool {
        guard bytes.count >= 4 else { return false }
        var hasher = SHA256()
        hasher.update(UnsafeRawBufferPointer(rebasing: bytes.dropLast(4)))
        return SHA256.hash(hasher.finalized().bytes).bytes.starts(with: bytes.suffix(4))
    }
}
