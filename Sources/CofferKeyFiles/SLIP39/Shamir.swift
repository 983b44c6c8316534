import CofferCrypto
import CofferEncoding
import CofferSecrets

/// Shamir's sharing over GF(256) as SLIP-39 lays it out: the secret lies at x = 255, and a digest of it at x = 254.
enum Shamir {
    typealias Point = (x: UInt8, y: SecretBytes)

    private static let secretPlace: UInt8 = 255
    private static let digestPlace: UInt8 = 254
    private static let digestCount: Int = 4

    /// The values at x = 0, 1 and so on. The threshold is at least two.
    static func split(_ secret: SecretBytes, threshold: Int, count: Int) throws -> [SecretBytes] {
        var points: [Point] = try (0..<threshold - 2).map { (UInt8($0), try .random(count: secret.count)) }
        let salt = try SecretBytes.random(count: secret.count - digestCount)
        points += [(digestPlace, try digest(of: secret, salt: salt)), (secretPlace, secret)]
        return try (0..<count).map { try interpolate(points, at: UInt8($0)) }
    }

    /// The secret; nil unless all the points are shares of one. There must be `threshold` or more, each with its own x.
    static func combine(_ points: [Point], threshold: Int) throws -> SecretBytes? {
        let needed = Array(points.prefix(threshold))
        guard try points.dropFirst(threshold).allSatisfy({ try interpolate(needed, at: $0.x).equals($0.y) }) else {
            return nil
        }
        guard threshold > 1 else { return needed[0].y }
        let (secret, found) = try (interpolate(needed, at: secretPlace), interpolate(needed, at: digestPlace))
        return try digest(of: secret, salt: found.copy(digestCount..<found.count)).equals(found) ? secret : nil
    }

    /// The start of the secret's HMAC under the salt, and then the salt.
    private static func digest(of secret: SecretBytes, salt: SecretBytes) throws -> SecretBytes {
        let mac = try SecretBytes(count: HMAC.sha256.count) { mac in
            try secret.withBytes { secret in
                try salt.withBytes { try HMAC.sha256.authenticate(secret, key: $0, into: mac) }
            }
        }
        return try mac.copy(0..<digestCount).appending(salt)
    }

    /// Lagrange's formula, for each byte.
    private static func interpolate(_ points: [Point], at x: UInt8) throws -> SecretBytes {
        try SecretBytes(count: points[0].y.count) { value in
            for point in points {
                let weight = points.filter { $0.x != point.x }.reduce(1) {
                    multiply($0, multiply(x ^ $1.x, inverse(of: point.x ^ $1.x)))
                }
                point.y.withBytes { y in for index in y.indices { value[index] ^= multiply(y[index], weight) } }
            }
        }
    }

    /// Multiplies in AES's field. It uses no table and no branch, so its time tells nothing of a share.
    private static func multiply(_ left: UInt8, _ right: UInt8) -> UInt8 {
        var (product, doubled): (UInt8, UInt8) = (0, left)
        for bit in 0..<8 {
            product ^= doubled & (0 &- (right >> bit & 1))
            doubled = doubled << 1 ^ 0x1B & (0 &- (doubled >> 7))
        }
        return product
    }

    /// The 254th power, since the 255th of anything but zero is one.
    private static func inverse(of value: UInt8) -> UInt8 {
        let power127 = (0..<6).reduce(value) { power, _ in multiply(multiply(power, power), value) }
        return multiply(power127, power127)
    }
}
