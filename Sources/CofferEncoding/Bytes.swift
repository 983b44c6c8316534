#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

extension UInt8 {
    /// Space, tab, line feed or carriage return.
    package var isASCIISpace: Bool { self == 0x20 || self == 0x0A || self == 0x0D || self == 0x09 }
    package var isASCIIDigit: Bool { self &- 0x30 < 10 }
    package var isASCIILetter: Bool { (self | 0x20) &- 0x61 < 26 }
}

extension [UInt8] {
    /// The same as `==`, which compares one byte at a time and so takes a hundred times as long. It is not for secrets.
    package func hasSameBytes(as other: [UInt8]) -> Bool { count == other.count && memcmp(self, other, count) == 0 }
}

extension UnsafeRawBufferPointer {
    /// The start, as C's `const unsigned char *`.
    package var bytePointer: UnsafePointer<UInt8>? { baseAddress?.assumingMemoryBound(to: UInt8.self) }
}

extension UnsafeMutableRawBufferPointer {
    /// The start, as C's `unsigned char *`.
    package var bytePointer: UnsafeMutablePointer<UInt8>? { baseAddress?.assumingMemoryBound(to: UInt8.self) }
}
