internal import COpenSSL
import CofferEncoding

/// A public key on a NIST curve: always a point on the curve, and never the point at infinity.
public struct NISTPublicKey: Hashable, Sendable {
    /// The key's curve.
    public let curve: NISTCurve
    /// The uncompressed X9.63 form: `04`, x and y.
    public let x963: [UInt8]
    package let point: NISTPoint

    /// Reads the uncompressed X9.63 form, whose length tells the curve.
    public init(x963 bytes: [UInt8]) throws {
        guard let curve = NISTCurve.allCases.first(where: { $0.pointCount == bytes.count }), bytes[0] == 0x04 else {
            throw CofferError(
                .badInput, "the public key is not an uncompressed point of P-256, P-384 or P-521",
                hint: "give 65, 97 or 133 bytes that begin with 04")
        }
        self.curve = curve
        x963 = bytes
        point = try NISTPoint(on: curve)
        guard EC_POINT_oct2point(try curve.group(), point.pointer, bytes, bytes.count, nil) == 1 else {
            ERR_clear_error()
            throw curve.notAPoint
        }
    }

    /// Whether two keys are the same point.
    public static func == (left: NISTPublicKey, right: NISTPublicKey) -> Bool { left.x963 == right.x963 }

    /// Hashes the point.
    public func hash(into hasher: inout Hasher) { hasher.combine(x963) }
}

/// Owns an `EC_POINT`, and wipes it at the end. Once set, a point is only read.
package final class NISTPoint: @unchecked Sendable {
    package let pointer: OpaquePointer

    package init(on curve: NISTCurve) throws {
        guard let pointer = EC_POINT_new(try curve.group()) else { throw CofferError.openSSL("make a point") }
        self.pointer = pointer
    }

    deinit {
        EC_POINT_clear_free(pointer)
    }
}
