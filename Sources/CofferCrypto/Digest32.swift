import CofferEncoding

/// The 32 bytes of a hash.
public struct Digest32: Hashable, Sendable, CustomStringConvertible {
    /// Always 32 bytes.
    public let bytes: [UInt8]

    /// Takes 32 bytes as they are; any other count is `badInput`.
    public init(bytes: [UInt8]) throws {
        guard bytes.count == 32 else {
            throw CofferError(.badInput, "a digest has 32 bytes, not \(bytes.count)", hint: "give the hash itself")
        }
        self.bytes = bytes
    }

    init(filledBy fill: (UnsafeMutablePointer<UInt8>?) -> Void) {
        bytes = [UInt8](unsafeUninitializedCapacity: 32) { buffer, count in
            fill(buffer.baseAddress)
            count = 32
        }
    }

    /// Lower-case hex, with no prefix.
    public var description: String { bytes.hex }
}
