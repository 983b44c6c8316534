import CofferCrypto
import CofferEncoding
import CofferSecrets

/// A private key on a NIST curve that can be kept in a wallet's keychain, in its X9.63 form: `04`, x, y and the scalar.
public protocol X963Key {
    /// Makes the key from bytes that are lent for this call alone.
    init(x963Representation: UnsafeRawBufferPointer) throws
    /// The X9.63 form.
    func x963Representation() throws -> SecretBytes
}

/// Anything else that can be kept in a wallet's keychain: a symmetric key, a raw 32-byte key, an enclave key's handle.
public protocol GenericPasswordKey {
    /// Stored beside the value, so that it is never read as another type. It must not change between releases.
    static var storedTypeName: String { get }
    /// Makes the key from bytes that are lent for this call alone.
    init(rawRepresentation: UnsafeRawBufferPointer) throws
    /// The bytes to store.
    func rawRepresentation() throws -> SecretBytes
}

extension NISTPrivateKey: X963Key {
    /// Reads `04`, x, y and the scalar, and checks that they belong together.
    public init(x963Representation bytes: UnsafeRawBufferPointer) throws {
        let mismatch = CofferError(
            .badInput, "the bytes are not a NIST private key in X9.63 form", hint: "give 04, x, y and the scalar")
        guard let curve = NISTCurve.allCases.first(where: { $0.pointCount + $0.byteCount == bytes.count }) else {
            throw mismatch
        }
        try self.init(curve: curve, scalar: SecretBytes(copying: bytes[curve.pointCount...]))
        guard bytes.starts(with: publicKey.x963) else { throw mismatch }
    }

    /// `04`, x, y and the scalar, in secret memory.
    public func x963Representation() throws -> SecretBytes {
        try SecretBytes(count: publicKey.x963.count + scalar.count) { output in
            output.copyBytes(from: publicKey.x963)
            scalar.withBytes { UnsafeMutableRawBufferPointer(rebasing: output.suffix($0.count)).copyMemory(from: $0) }
        }
    }
}

extension SecretBytes: GenericPasswordKey {
    /// `secret`.
    public static var storedTypeName: String { "secret" }

    /// Copies the bytes into secret memory.
    public convenience init(rawRepresentation: UnsafeRawBufferPointer) throws {
        try self.init(copying: rawRepresentation)
    }

    /// The secret itself.
    public func rawRepresentation() -> SecretBytes { self }
}
