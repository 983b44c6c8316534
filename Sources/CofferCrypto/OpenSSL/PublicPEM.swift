internal import COpenSSL
import CofferEncoding

/// Reads PEM that holds no secret. Private keys have their own reader in CofferKeyFiles, which stays in secret memory.
package enum PublicPEM {
    /// The DER of each block with this label, up to the first block that is malformed.
    static func blocks(labelled label: String, in text: String) -> [[UInt8]] {
        // OpenSSL finds a block only if its lines are not indented, and end in line feeds.
        let lines = text.split(whereSeparator: \.isNewline).flatMap { String($0).trimmed.utf8 + [0x0A] }
        return lines.withUnsafeBytes { lines in
            guard let input = BIO_new_mem_buf(lines.baseAddress, Int32(clamping: lines.count)) else { return [] }
            defer { BIO_free(input) }
            var (blocks, der, count) = ([[UInt8]](), UnsafeMutablePointer<UInt8>?.none, 0)
            // Without a callback that declines, OpenSSL would ask at the terminal for an encrypted block's password.
            while PEM_bytes_read_bio(&der, &count, nil, label, input, { _, _, _, _ in -1 }, nil) == 1 {
                blocks.append(Array(UnsafeBufferPointer(start: der, count: count)))
                CRYPTO_free(der, nil, 0)
            }
            ERR_clear_error()
            return blocks
        }
    }

    /// The DER of the first X.509 certificate in a PEM or DER file, or nil if the file holds no whole certificate.
    package static func firstCertificate(in file: [UInt8]) throws -> [UInt8]? {
        if isCertificate(file) { return file }
        return blocks(labelled: "CERTIFICATE", in: try SavedText.string(file)).prefix(1).first(where: isCertificate)
    }

    private static func isCertificate(_ der: [UInt8]) -> Bool {
        der.withUnsafeBufferPointer { der in
            var end = der.baseAddress
            let certificate = d2i_X509(nil, &end, der.count)
            X509_free(certificate)
            ERR_clear_error()
            return certificate != nil && end == der.baseAddress?.advanced(by: der.count)
        }
    }
}
