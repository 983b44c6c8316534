import CofferCrypto
import CofferEncoding

/// A TLS certificate that identifies a client. Coffer knows it by its hash, so a renewed certificate must be registered
/// anew.
public struct ClientCertificate: Hashable, Sendable {
    /// The SHA-256 of the DER, as `openssl x509 -fingerprint -sha256` prints it.
    public let fingerprint: Digest32

    /// Reads a file in PEM or DER. Of a chain, the first certificate is the client's own.
    public init(parsing saved: [UInt8]) throws {
        guard let der = try PublicPEM.firstCertificate(in: saved) else {
            throw CofferError(
                .badInput, "the file holds no whole certificate",
                hint: "give the client's own, from its BEGIN CERTIFICATE line to its END CERTIFICATE line")
        }
        fingerprint = SHA256.hash(der)
    }
}
