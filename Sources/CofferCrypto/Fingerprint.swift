import CofferEncoding

/// BIP-32's short identifier of a key: the first four bytes of its HASH160. Two keys can share one, so a match proves
/// nothing.
public struct Fingerprint: Hashable, Sendable, CustomStringConvertible {
    /// The four bytes, read most significant first.
    package let value: UInt32

    /// Makes a fingerprint from its four bytes, read most significant first.
    package init(_ value: UInt32) {
        self.value = value
    }

    package init(bytes: ArraySlice<UInt8>) {
        value = UInt32(bigEndianBytes: bytes)
    }

    package var bytes: [UInt8] { value.bigEndianBytes }

    /// Eight hex digits.
    public var description: String { bytes.hex }
}

extension UInt32 {
    package init(bigEndianBytes bytes: ArraySlice<UInt8>) {
        self = bytes.reduce(0) { $0 << 8 | UInt32($1) }
    }

    package var bigEndianBytes: [UInt8] { withUnsafeBytes(of: bigEndian) { Array($0) } }
}
