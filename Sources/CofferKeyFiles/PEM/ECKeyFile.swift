import CofferCrypto
import CofferEncoding
import CofferSecrets

/// An elliptic-curve private key as SEC1 (RFC 5915) or PKCS#8 (RFC 5958) holds it.
struct ECKeyFile {
    enum Curve: Equatable {
        case secp256k1
        case nist(NISTCurve)

        var name: String { if case .nist(let curve) = self { curve.rawValue } else { "secp256k1" } }
        var byteCount: Int { if case .nist(let curve) = self { curve.byteCount } else { 32 } }
    }

    let curve: Curve
    /// Big-endian, in the curve's length. Its range is not checked yet.
    let scalar: SecretBytes
    /// For people, such as "PKCS#8 PEM".
    private(set) var format: String
    private let statedPublicKey: [UInt8]?

    static let ecPublicKeyID: String = "2a8648ce3d0201"
    static let curveIDs: KeyValuePairs<String, Curve> = [
        "2b8104000a": .secp256k1, "2a8648ce3d030107": .nist(.p256), "2b81040022": .nist(.p384),
        "2b81040023": .nist(.p521),
    ]

    init(pem text: SecretBytes, password: SecretBytes?) throws {
        let block = try text.withBytes(PEMBlock.init)
        try self.init(der: block.der, dekInfo: block.encryption, password: password, armor: "PEM")
    }

    init(der: SecretBytes, dekInfo: SecretBytes? = nil, password: SecretBytes?, armor: String = "DER") throws {
        let decrypted = try der.withBytes { der -> SecretBytes? in
            if let dekInfo {
                return try dekInfo.withBytes { try EncryptedKey.open(der, dekInfo: $0, password: password) }
            }
            var fields = try DER(sequence: der)
            guard try fields.readIfPresent(.sequence) != nil else { return nil }
            guard !fields.isNext(.bitString) else { throw CofferError.notPrivate("a public key") }
            return try EncryptedKey.open(pkcs8: der, password: password)
        }
        guard decrypted != nil || password?.isEmpty != false else {
            throw CofferError.unexpectedPassword(for: "an unencrypted \(armor) file")
        }
        self = try (decrypted ?? der).withBytes { try ECKeyFile(plain: $0) }
        format = "\(decrypted == nil ? "" : "encrypted ")\(format) \(armor)"
    }

    /// Whether a file is DER rather than text. Text can parse as one sequence by chance, but has no integer or object
    /// identifier tag among its first bytes.
    static func isDER(_ file: UnsafeRawBufferPointer) -> Bool {
        (try? DER(sequence: file)) != nil && file.prefix(10).contains { $0 == 0x02 || $0 == 0x06 }
    }

    /// Throws if the public key in the file is not the private key's. The format has no checksum, so nothing else would
    /// show that a character has changed.
    func check(against uncompressed: [UInt8]) throws {
        let compressed = [0x02 | uncompressed[uncompressed.count - 1] & 1] + uncompressed[1...curve.byteCount]
        guard let statedPublicKey, statedPublicKey != uncompressed, statedPublicKey != compressed else { return }
        throw CofferError(
            .badInput, "the private key does not match the public key beside it, so the file is damaged",
            hint: "use another copy of the file")
    }

    /// Reads SEC1 or PKCS#8. The structure decides which, because tools mix up the PEM labels.
    private init(plain der: UnsafeRawBufferPointer) throws {
        var fields = try DER(sequence: der)
        guard try fields.readInteger() <= 1 else { throw DER.malformed }
        guard var algorithm = try fields.readIfPresent(.sequence) else {
            try self.init(sec1: der, curve: nil, format: "SEC1")
            return
        }
        let kind = try algorithm.readID(among: Self.algorithms)
        guard kind == "EC" else {
            throw CofferError(
                .badInput, "the file holds \(kind.map { "an \($0) key" } ?? "a kind of key that Coffer does not know")",
                hint: "Coffer works with keys on secp256k1 and the NIST curves")
        }
        try self.init(sec1: fields.read(.octetString).bytes, curve: Self.curve(in: algorithm), format: "PKCS#8")
    }

    private init(sec1 der: UnsafeRawBufferPointer, curve outerCurve: Curve?, format: String) throws {
        var fields = try DER(sequence: der)
        guard try fields.readInteger() == 1 else { throw DER.malformed }
        let number = try fields.read(.octetString).bytes
        guard let curve = try fields.readIfPresent(.field0).map(Self.curve) ?? outerCurve else {
            throw CofferError(
                .badInput, "the key does not name its curve", hint: "export it again with the curve's name")
        }
        var publicKey = try fields.readIfPresent(.field1)
        guard curve == outerCurve ?? curve, fields.bytes.isEmpty,
            let scalar = try SecretBytes.number(number, count: curve.byteCount)
        else { throw DER.malformed }
        statedPublicKey = try publicKey?.read(.bitString).bytes.dropFirst().map { $0 }
        (self.curve, self.scalar, self.format) = (curve, scalar, format)
    }

    private static func curve(in parameters: DER) throws -> Curve {
        var parameters = parameters
        let curve: Curve?
        if var explicit = try parameters.readIfPresent(.sequence) {
            // Older tools spell the curve out: version, field, coefficients, generator, order.
            for tag in [DER.Tag.integer, .sequence, .sequence, .octetString] { try explicit.read(tag) }
            curve = try explicit.read(.integer).meaning(among: orders)
        } else {
            curve = try parameters.readID(among: curveIDs)
        }
        guard let curve else {
            throw CofferError(
                .badInput, "the key is on a curve that Coffer does not know",
                hint: "Coffer works with keys on secp256k1, P-256, P-384 and P-521")
        }
        return curve
    }

    private static let algorithms: KeyValuePairs<String, String> = [
        ecPublicKeyID: "EC", "2a864886f70d010101": "RSA", "2b656e": "X25519", "2b6570": "Ed25519", "2b6571": "Ed448",
    ]

    private static let orders: KeyValuePairs<String, Curve> = [
        "00fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141": .secp256k1,
        "00ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551": .nist(.p256),
    ]
}
