internal import CScrub
import CofferEncoding
import CofferSystem

/// Bytes in secret memory: never swapped, dumped or printed, and wiped when the last reference goes.
///
/// Programs hand secrets to Coffer in this form. No public API reads them back out.
public final class SecretBytes: @unchecked Sendable, CustomStringConvertible, CustomReflectable {
    // The block is written only during initialization, so threads may share it.
    private let block: UnsafeMutableRawBufferPointer

    /// How many bytes there are.
    public private(set) var count: Int = 0

    /// Lends `fill` zeroed secret memory, and keeps as many bytes of it as `fill` returns.
    package init(capacity: Int, filledBy fill: (UnsafeMutableRawBufferPointer) throws -> Int) throws {
        block = try SecretMemory.allocate(atLeast: capacity)
        count = try scrubbing { try fill(UnsafeMutableRawBufferPointer(rebasing: block[..<capacity])) }
        precondition((0...capacity).contains(count), "the count must lie within the capacity")
    }

    deinit {
        SecretMemory.release(block)
    }

    /// Lends `fill` exactly `count` zeroed bytes.
    package convenience init(count: Int, filledBy fill: (UnsafeMutableRawBufferPointer) throws -> Void) throws {
        try self.init(capacity: count) { buffer in
            try fill(buffer)
            return count
        }
    }

    /// Copies bytes in. The original stays where it is, out of Coffer's reach: prefer a file for a real secret.
    public convenience init(copying bytes: some Collection<UInt8>) throws {
        try self.init(count: bytes.count) { $0.copyBytes(from: bytes) }
    }

    /// Bytes from the system's generator.
    package static func random(count: Int) throws -> SecretBytes {
        try SecretBytes(count: count, filledBy: fillWithRandomBytes)
    }

    package var isEmpty: Bool { count == 0 }

    /// Lends the bytes to `body`, and afterwards wipes the registers and the stack. There is no other access to them.
    package func withBytes<Value>(_ body: (UnsafeRawBufferPointer) throws -> Value) rethrows -> Value {
        defer { withExtendedLifetime(self) {} }
        return try scrubbing { try body(UnsafeRawBufferPointer(rebasing: block[..<count])) }
    }

    package func copy(_ range: Range<Int>) throws -> SecretBytes {
        try withBytes { bytes in
            try SecretBytes(count: range.count) { $0.copyMemory(from: UnsafeRawBufferPointer(rebasing: bytes[range])) }
        }
    }

    /// Compares in a time that depends only on the lengths.
    package func equals(_ other: SecretBytes) -> Bool {
        withBytes { mine in other.withBytes { constantTimeEqual(mine, $0) } }
    }

    /// The length, and never the bytes.
    public var description: String { "(\(count.counted("secret byte")))" }
    /// Shows nothing to `dump` or a test framework.
    public var customMirror: Mirror { Mirror(self, children: []) }
}

/// Random bytes that need not stay secret, such as a salt.
package func randomBytes(_ count: Int) throws -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: count)
    try bytes.withUnsafeMutableBytes(fillWithRandomBytes)
    return bytes
}

/// Asks the kernel each time, so that the process holds no generator state that could leak or be duplicated by a fork.
private func fillWithRandomBytes(_ buffer: UnsafeMutableRawBufferPointer) throws {
    guard let start = buffer.baseAddress else { return }
    for offset in stride(from: 0, to: buffer.count, by: 256) {
        try systemCall("get random bytes") { coffer_get_entropy(start + offset, min(256, buffer.count - offset)) }
    }
}

extension SecretBytes {
    /// As `withBytes`, for a C function that takes `const unsigned char *`.
    package func withPointer<Value>(_ body: (UnsafePointer<UInt8>) throws -> Value) rethrows -> Value {
        // Even an empty secret has a block of memory, so the pointer is never null.
        try withBytes { try body($0.baseAddress.unsafelyUnwrapped.assumingMemoryBound(to: UInt8.self)) }
    }
}
