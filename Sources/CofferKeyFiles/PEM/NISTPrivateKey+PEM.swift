import CofferCrypto
import CofferEncoding
import CofferSecrets

extension NISTPrivateKey {
    /// Reads a SEC1 or PKCS#8 PEM file, in UTF-8 or UTF-16 and with any line ends.
    ///
    /// `password` opens an encrypted file, and is an error for any other.
    package init(pem: SecretBytes, password: SecretBytes? = nil) throws {
        self = try scrubbing(.deep) {
            let file = try ECKeyFile(pem: pem.plainText(), password: password)
            guard case .nist(let curve) = file.curve else {
                throw CofferError(
                    .badInput, "the file holds a secp256k1 key, which is on no NIST curve",
                    hint: "give a key on P-256, P-384 or P-521")
            }
            let key = try NISTPrivateKey(curve: curve, scalar: file.scalar)
            try file.check(against: key.publicKey.x963)
            return key
        }
    }

    /// Unencrypted PKCS#8 with the public key, byte for byte as OpenSSL writes it.
    package func pem() throws -> SecretBytes {
        let curveID = ECKeyFile.curveIDs.first { $0.value == .nist(publicKey.curve) }?.key
        let algorithm = [ECKeyFile.ecPublicKeyID, curveID].flatMap {
            DER.encode(.objectID, $0.flatMap(Hex.decode) ?? [])
        }
        let publicPart = DER.encode(.field1, DER.encode(.bitString, [0] + publicKey.x963))
        // The DER is built in ordinary memory with zeros in place of the scalar, which is filled in only in secret
        // memory.
        let blank = DER.encode(.octetString, [UInt8](repeating: 0, count: scalar.count))
        let sec1 = DER.encode(.sequence, DER.encode(.integer, [1]) + blank + publicPart)
        let layout = DER.encode(
            .sequence, DER.encode(.integer, [0]) + DER.encode(.sequence, algorithm) + DER.encode(.octetString, sec1))
        let der = try SecretBytes(count: layout.count) { der in
            der.copyBytes(from: layout)
            let place = UnsafeMutableRawBufferPointer(rebasing: der.suffix(scalar.count + publicPart.count))
            scalar.withBytes { place.copyMemory(from: $0) }
        }
        return try scrubbing(.deep) { try PEMBlock.text(label: "PRIVATE KEY", der: der) }
    }
}
