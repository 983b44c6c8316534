internal import COpenSSL
import CofferCrypto
import CofferEncoding

/// A private key on a NIST curve, held in software: in secret memory, and wiped when the last reference goes.
public struct NISTPrivateKey: Sendable {
    /// The public half.
    public let publicKey: NISTPublicKey
    package let scalar: SecretBytes

    /// Makes a fresh key.
    public init(curve: NISTCurve) throws {
        while true {
            let random = try SecretBytes.random(count: curve.byteCount)
            let candidate = try SecretBytes(count: curve.byteCount) { scalar in
                random.withBytes { scalar.copyMemory(from: $0) }
                if curve == .p521 { scalar[0] &= 1 }
            }
            // Drawing again, rather than reducing, keeps the key uniform.
            guard let publicKey = try Self.publicKey(of: candidate, on: curve) else { continue }
            (self.publicKey, scalar) = (publicKey, candidate)
            return
        }
    }

    /// Takes a big-endian scalar of the curve's length.
    package init(curve: NISTCurve, scalar: SecretBytes) throws {
        guard scalar.count == curve.byteCount, let publicKey = try Self.publicKey(of: scalar, on: curve) else {
            throw CofferError(
                .badInput, "the number is no \(curve.rawValue) key",
                hint: "give \(curve.byteCount) bytes, not zero, and below the curve's order")
        }
        self.publicKey = publicKey
        self.scalar = scalar
    }

    /// The shared secret of ECDH with `peer`, which is an x coordinate. Its bits are not uniform, so pass it through a
    /// KDF before use.
    ///
    /// This multiplies the point itself: building `EVP_PKEY` objects for each call would double the cost.
    package func agree(with peer: NISTPublicKey) throws -> SecretBytes {
        let curve = publicKey.curve
        guard peer.curve == curve else {
            throw CofferError(
                .badInput, "the other key is on \(peer.curve.rawValue), not \(curve.rawValue)",
                hint: "use keys of one curve")
        }
        let group = try curve.group()
        return try SecretBytes(count: curve.byteCount) { secret in
            try Self.withNumber(scalar) { number, context in
                let product = try NISTPoint(on: curve)
                defer { withExtendedLifetime((product, peer)) {} }
                guard let x = BN_CTX_get(context),
                    EC_POINT_mul(group, product.pointer, nil, peer.point.pointer, number, context) == 1,
                    EC_POINT_get_affine_coordinates(group, product.pointer, x, nil, context) == 1,
                    BN_bn2binpad(x, secret.bytePointer, Int32(secret.count)) == secret.count
                else { throw CofferError.openSSL("agree on a secret") }
            }
        }
    }

    /// Signs by ECDSA with a random nonce. The key must be on P-256.
    package func sign(_ digest: Digest32) throws -> P256Signature {
        let group = try publicKey.curve.group()
        return try scrubbing(.deep) {
            try Self.withNumber(scalar) { number, _ in
                let key = EC_KEY_new()
                defer { EC_KEY_free(key) }
                var (der, count) = ([UInt8](repeating: 0, count: 72), UInt32(0))
                guard publicKey.curve == .p256, key != nil, EC_KEY_set_group(key, group) == 1,
                    EC_KEY_set_private_key(key, number) == 1, ECDSA_sign(0, digest.bytes, 32, &der, &count, key) == 1
                else { throw CofferError.openSSL("sign") }
                return try P256Signature(der: Array(der.prefix(Int(count))))
            }
        }
    }

    /// The scalar's public key, or nil if the scalar is out of range.
    private static func publicKey(of scalar: SecretBytes, on curve: NISTCurve) throws -> NISTPublicKey? {
        let group = try curve.group()
        return try withNumber(scalar) { number, context in
            guard BN_is_zero(number) == 0, BN_cmp(number, EC_GROUP_get0_order(group)) < 0 else { return nil }
            let point = try NISTPoint(on: curve)
            defer { withExtendedLifetime(point) {} }
            var bytes = [UInt8](repeating: 0, count: curve.pointCount)
            guard EC_POINT_mul(group, point.pointer, number, nil, nil, context) == 1,
                EC_POINT_point2oct(group, point.pointer, POINT_CONVERSION_UNCOMPRESSED, &bytes, bytes.count, context)
                    == bytes.count
            else { throw CofferError.openSSL("compute a public key") }
            return try NISTPublicKey(x963: bytes)
        }
    }

    /// Lends the scalar as a `BIGNUM`, with a `BN_CTX` that wipes all its numbers afterwards.
    private static func withNumber<Value>(
        _ scalar: SecretBytes, _ body: (_ number: OpaquePointer, _ context: OpaquePointer) throws -> Value
    ) throws -> Value {
        try scalar.withPointer { bytes in
            guard let context = BN_CTX_secure_new() else { throw CofferError.openSSL("allocate numbers") }
            BN_CTX_start(context)
            defer {
                BN_CTX_end(context)
                BN_CTX_free(context)
            }
            guard let number = BN_CTX_get(context), BN_bin2bn(bytes, Int32(scalar.count), number) != nil else {
                throw CofferError.openSSL("load a private key")
            }
            BN_set_flags(number, BN_FLG_CONSTTIME)
            return try body(number, context)
        }
    }
}
