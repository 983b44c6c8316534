/// A TLS certificate that proves a client. It is known by its hash, so a renewed one is another.
public struct ClientCertificate: Hashable, Sendable {
    /// The SHA-256 of the DER, as `openssl x509 -fingerprint -sha256` prints it.
    public let fingerprint: Digest32

    /// Reads a file in PEM or DER. Of a chain, the first certificate is the client's own.
    public init(parsing saved: [UInt8]) throws {
        guard let der = try Self.isCertificate(saved) ? saved : Self.firstBlock(in: saved), Self.isCertificate(der)
        else {
            throw CofferError(
                .badInput, "the file holds no whole certificate",
                hint: "give the client's own, from its BEGIN CERTIFICATE line to its END CERTIFICATE line")
        }
        fingerprint = SHA256.hash(der)
    }

    private static func firstBlock(in saved: [UInt8]) throws -> [UInt8]? {
        let text = String(decoding: try SavedText.utf8(saved), as: UTF8.self)
        return PublicPEM.blocks(labelled: "CERTIFICATE", in: text).first ?? nil
    }

    /// Whether the bytes have a certificate's outline: a sequence of its content, an algorithm and a signature.
    private static func isCertificate(_ der: [UInt8]) -> Bool {
        var whole = der[...]
        guard var body = element(tagged: 0x30, from: &whole), whole.isEmpty else { return false }
        return [0x30, 0x30, 0x03].allSatisfy { element(tagged: $0, from: &body) != nil } && body.isEmpty
    }

    private static func element(tagged tag: UInt8, from bytes: inout ArraySlice<UInt8>) -> ArraySlice<UInt8>? {
        guard bytes.popFirst() == tag, var count = bytes.popFirst().map(Int.init), count <= 0x83 else { return nil }
        if count >= 0x80 {
            let digits = bytes.prefix(count - 0x80)
            (count, bytes) = (digits.reduce(0) { $0 << 8 | Int($1) }, bytes.dropFirst(digits.count))
        }
        guard count <= bytes.count else { return nil }
        defer { bytes = bytes.dropFirst(count) }
        return bytes.prefix(count)
    }
}
