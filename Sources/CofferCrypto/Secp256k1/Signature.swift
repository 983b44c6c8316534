internal import CSecp256k1

/// A secp256k1 signature, ECDSA or Schnorr, before a chain gives it its own encoding.
package struct Signature: Hashable, Sendable {
    /// r and s, 32 bytes each.
    package let bytes: [UInt8]
    /// Which of the candidate keys made a recoverable ECDSA signature, from 0 to 3; zero for the other schemes.
    package let recoveryID: UInt8

    package init?(bytes: [UInt8], recoveryID: UInt8 = 0) {
        guard bytes.count == 64, recoveryID < 4 else { return nil }
        self.bytes = bytes
        self.recoveryID = recoveryID
    }

    /// Reads an ECDSA signature in strict DER.
    package init?(der: [UInt8]) {
        var signature = secp256k1_ecdsa_signature()
        var bytes = [UInt8](repeating: 0, count: 64)
        guard !der.isEmpty, secp256k1_ecdsa_signature_parse_der(publicContext, &signature, der, der.count) == 1 else {
            return nil
        }
        secp256k1_ecdsa_signature_serialize_compact(publicContext, &bytes, &signature)
        self.init(bytes: bytes)
    }

    package var r: ArraySlice<UInt8> { bytes[..<32] }
    package var s: ArraySlice<UInt8> { bytes[32...] }

    /// The DER form of an ECDSA signature.
    package var der: [UInt8] {
        var signature = ecdsa ?? secp256k1_ecdsa_signature()
        var der = [UInt8](repeating: 0, count: 72)
        var count = der.count
        secp256k1_ecdsa_signature_serialize_der(publicContext, &der, &count, &signature)
        return Array(der[..<count])
    }

    /// Whether s is in the lower half of its range, as both chains require of a transaction.
    package var hasLowS: Bool {
        guard var signature = ecdsa else { return false }
        return secp256k1_ecdsa_signature_normalize(publicContext, nil, &signature) == 0
    }

    /// The key that made this ECDSA signature of `digest`, whether s is low or high; nil if there is none.
    package func signer(of digest: Digest32) -> PublicKey? {
        var signature = secp256k1_ecdsa_recoverable_signature()
        var point = secp256k1_pubkey()
        guard
            secp256k1_ecdsa_recoverable_signature_parse_compact(publicContext, &signature, bytes, Int32(recoveryID))
                == 1,
            secp256k1_ecdsa_recover(publicContext, &point, &signature, digest.bytes) == 1
        else { return nil }
        return PublicKey(point)
    }

    /// Whether this is `key`'s ECDSA signature of `digest`, with a low s.
    package func isValidECDSA(of digest: Digest32, by key: PublicKey) -> Bool {
        var point = key.point
        guard var signature = ecdsa else { return false }
        return secp256k1_ecdsa_verify(publicContext, &signature, digest.bytes, &point) == 1
    }

    /// Whether this is the BIP-340 signature of `digest` by `key`, whose y does not matter.
    package func isValidSchnorr(of digest: Digest32, by key: PublicKey) -> Bool {
        guard var point = key.xOnlyPoint else { return false }
        return secp256k1_schnorrsig_verify(publicContext, bytes, digest.bytes, 32, &point) == 1
    }

    private var ecdsa: secp256k1_ecdsa_signature? {
        var signature = secp256k1_ecdsa_signature()
        return secp256k1_ecdsa_signature_parse_compact(publicContext, &signature, bytes) == 1 ? signature : nil
    }
}
