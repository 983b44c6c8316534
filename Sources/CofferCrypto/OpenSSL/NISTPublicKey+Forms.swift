internal import COpenSSL
import CofferEncoding

// The other ways in which a public key is written.
extension NISTPublicKey {
    /// Reads the compressed form: `02` or `03`, and x.
    package init(compressed bytes: [UInt8]) throws {
        guard let curve = NISTCurve.allCases.first(where: { $0.byteCount + 1 == bytes.count }) else {
            throw CofferError(
                .badInput, "the public key is not a compressed point of P-256, P-384 or P-521",
                hint: "give 33, 49 or 67 bytes that begin with 02 or 03")
        }
        let (group, point) = (try curve.group(), try NISTPoint(on: curve))
        defer { withExtendedLifetime(point) { ERR_clear_error() } }
        var x963 = [UInt8](repeating: 0, count: curve.pointCount)
        guard EC_POINT_oct2point(group, point.pointer, bytes, bytes.count, nil) == 1,
            EC_POINT_point2oct(group, point.pointer, POINT_CONVERSION_UNCOMPRESSED, &x963, x963.count, nil)
                == x963.count
        else { throw curve.notAPoint }
        try self.init(x963: x963)
    }

    /// Reads a SubjectPublicKeyInfo in PEM, as `openssl pkey -pubout` and CryptoKit's `pemRepresentation` write it.
    package init(pem text: String) throws {
        let blocks = PublicPEM.blocks(labelled: "PUBLIC KEY", in: text)
        guard !blocks.isEmpty else {
            let found =
                text.contains("PRIVATE KEY")
                ? "a private key" : text.contains("CERTIFICATE") ? "a certificate" : "no whole PUBLIC KEY block"
            throw CofferError(
                .badInput, "the PEM text holds \(found)", hint: "give a public key, as `openssl pkey -pubout` writes it"
            )
        }
        guard blocks.count == 1 else {
            throw CofferError(
                .badInput, "the PEM text holds more than one public key", hint: "put each in a file of its own")
        }
        try self.init(subjectPublicKeyInfo: blocks[0])
    }

    /// Reads a SubjectPublicKeyInfo in DER.
    package init(subjectPublicKeyInfo der: [UInt8]) throws {
        // DER encodes a value in only one way, so a key on a named curve is a fixed header followed by the point.
        for curve in NISTCurve.allCases {
            for count in [curve.pointCount, curve.byteCount + 1] {
                let header = Self.subjectPublicKeyInfoHeader(curve, pointCount: count)
                guard der.count == header.count + count, der.starts(with: header) else { continue }
                let point = Array(der[header.count...])
                self = try count == curve.pointCount ? Self(x963: point) : Self(compressed: point)
                return
            }
        }
        let isSecp256k1 = der.contains([0x06, 0x05, 0x2B, 0x81, 0x04, 0x00, 0x0A])
        throw CofferError(
            .badInput,
            isSecp256k1 ? "the public key is on secp256k1" : "the public key is not a point on a named NIST curve",
            hint: "use a key on P-256, P-384 or P-521")
    }

    /// The compressed form.
    package var compressed: [UInt8] { [0x02 | x963[x963.count - 1] & 1] + x963[1...curve.byteCount] }

    /// A SubjectPublicKeyInfo in PEM, with a final line end.
    package var pem: String {
        let der = Self.subjectPublicKeyInfoHeader(curve, pointCount: x963.count) + x963
        let lines = stride(from: 0, to: der.count, by: 48).map { Array(der[$0...].prefix(48)).base64 }
        return (["-----BEGIN PUBLIC KEY-----"] + lines + ["-----END PUBLIC KEY-----\n"]).joined(separator: "\n")
    }

    /// The bytes of RFC 5480's SubjectPublicKeyInfo that come before the point.
    private static func subjectPublicKeyInfoHeader(_ curve: NISTCurve, pointCount: Int) -> [UInt8] {
        func opening(_ tag: UInt8, _ count: Int) -> [UInt8] { [tag] + (count < 0x80 ? [] : [0x81]) + [UInt8(count)] }
        let ecPublicKey: [UInt8] = [0x06, 0x07, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x02, 0x01]
        let identifiers = ecPublicKey + opening(0x06, curve.objectID.count) + curve.objectID
        let contents = opening(0x30, identifiers.count) + identifiers + opening(0x03, pointCount + 1) + [0]
        return opening(0x30, contents.count + pointCount) + contents
    }
}
