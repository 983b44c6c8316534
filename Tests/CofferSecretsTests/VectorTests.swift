import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferTestSupport
import Testing

@Suite(.enabled(if: Vectors.areAvailable, "the public test vectors are not here"))
struct VectorTests {
    @Test func `ECDSA takes the nonces of RFC 6979`() throws {
        let records = try Vectors.json("keys/rfc6979-secp256k1.json").list("signatures")
        #expect(records.count == 18)
        for record in records {
            let key = try PrivateKey(SecretBytes(copying: record.hex("privateKey")))
            let digest = try Digest32(bytes: record.hex("digest"))
            let signature = try key.sign(digest, scheme: .recoverableECDSA)
            #expect(try signature.bytes == record.hex("r") + record.hex("s"))
            #expect(try signature.recoveryID == record.field("recoveryId").integer(UInt8.self))

            let request = DigestRequest(
                digest: digest, scheme: .recoverableECDSA, path: .root, publicKey: try key.publicKey())
            #expect(request.isAnswered(by: signature))
            #expect(
                !request.isAnswered(
                    by: try #require(Signature(bytes: signature.bytes, recoveryID: signature.recoveryID ^ 1))))
        }
    }

    /// Four of the 19 rows sign messages that are not 32 bytes long, which no transaction needs.
    @Test func `Schnorr signatures follow BIP-340`() throws {
        let lines = String(decoding: try Vectors.bytes("bitcoin/bip340.csv"), as: UTF8.self).split(
            whereSeparator: \.isNewline)
        let rows = lines.dropFirst().map { $0.split(separator: ",", omittingEmptySubsequences: false).map(String.init) }
        let usable = rows.filter { $0[4].count == 64 }
        #expect(rows.count == 19 && usable.count == 15)
        for row in usable {
            let digest = try Digest32(bytes: hex(row[4]))
            let signature = try #require(Signature(bytes: hex(row[5])))
            let isValid =
                (try? PublicKey(xOnly: hex(row[2]))).map { signature.isValidSchnorr(of: digest, by: $0) } ?? false
            #expect(isValid == (row[6] == "TRUE"), "row \(row[0])")
        }
        let key = try PrivateKey(SecretBytes(copying: hex(rows[0][1])))
        #expect(try key.sign(Digest32(bytes: hex(rows[0][4])), scheme: .schnorr(tweak: nil)).bytes == hex(rows[0][5]))
    }

    @Test func `private derivation follows BIP-32`() throws {
        var checked = 0
        for vector in try Vectors.json("bitcoin/bip32.json").list("valid") {
            let root = try ExtendedPrivateKey(seed: SecretBytes(copying: vector.hex("seed")))
            for chain in try vector.list("chains") {
                let path = try DerivationPath(parsing: chain.text("path"))
                let xprv = try #require(Base58Check.decode(chain.text("xprv")))
                #expect(try root.extendedPublicKey(at: path).encoded() == chain.text("xpub"))
                #expect(try KeySecret.hd(root).key(at: path).scalar.withBytes(Array.init) == xprv.suffix(32))
                checked += 1
            }
        }
        #expect(checked == 17)
    }

    /// The other records use P-192 or another hash, neither of which Coffer offers.
    @Test func `what Apple encrypted with SHA-256 decrypts`() throws {
        var curves: [NISTCurve] = []
        for record in try Vectors.json("ecies/apple.json").list() {
            guard try record.text("kdfHash").filter(\.isNumber) == "256",
                let curve = try NISTCurve(rawValue: record.text("curve"))
            else { continue }
            let scalar = try record.hex("privateScalar")
            let padded = Array(repeating: 0, count: curve.byteCount - scalar.count) + scalar
            let key = try NISTPrivateKey(curve: curve, scalar: SecretBytes(copying: padded))
            let algorithm: ECIESAlgorithm =
                try record.field("variableIV").bool() ? .cofactorVariableIV : .cofactorLegacy
            #expect(try key.publicKey.x963 == record.hex("publicKey"))
            #expect(
                try key.decrypt(record.hex("ciphertext"), using: algorithm) == record.hex("plaintext"))
            curves.append(curve)
        }
        #expect(curves.count { $0 == .p256 } == 4 && curves.contains(.p521))
    }
}
