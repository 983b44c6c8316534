internal import COpenSSL
import CofferEncoding

/// The curves of enclaves and of Apple's ECIES.
@nonexhaustive
public enum NISTCurve: String, Sendable, CaseIterable {
    /// The curve of every enclave key.
    case p256 = "P-256"
    /// For software keys only.
    case p384 = "P-384"
    /// For software keys only.
    case p521 = "P-521"

    /// The length of a scalar or a coordinate.
    package var byteCount: Int {
        switch self {
        case .p256: 32
        case .p384: 48
        case .p521: 66
        }
    }

    /// The length of a point in X9.63's uncompressed form.
    package var pointCount: Int { 1 + 2 * byteCount }

    /// The contents of the curve's ASN.1 object identifier.
    package var objectID: [UInt8] {
        switch self {
        case .p256: [0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x03, 0x01, 0x07]
        case .p384: [0x2B, 0x81, 0x04, 0x00, 0x22]
        case .p521: [0x2B, 0x81, 0x04, 0x00, 0x23]
        }
    }

    var notAPoint: CofferError {
        CofferError(.badInput, "the public key is not a point on \(rawValue)", hint: "check where it came from")
    }

    /// OpenSSL's `EC_GROUP` for the curve. Building one costs as much as a point multiplication, so each is built once
    /// and shared.
    package func group() throws -> OpaquePointer {
        let group =
            switch self {
            case .p256: Self.p256Group
            case .p384: Self.p384Group
            case .p521: Self.p521Group
            }
        guard let group else { throw CofferError.openSSL("load \(rawValue)") }
        return group
    }

    nonisolated(unsafe) private static let p256Group: OpaquePointer? = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1)
    nonisolated(unsafe) private static let p384Group: OpaquePointer? = EC_GROUP_new_by_curve_name(NID_secp384r1)
    nonisolated(unsafe) private static let p521Group: OpaquePointer? = EC_GROUP_new_by_curve_name(NID_secp521r1)
}
