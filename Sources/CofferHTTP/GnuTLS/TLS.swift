#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The paths of the PEM files that set up TLS. With `clientAuthorities`, every connection needs a certificate that one
/// of them issued.
package typealias TLSFiles = (certificate: String, key: String, clientAuthorities: String?)

#if Service
    internal import CMicroHTTPD
    import CofferEncoding
    import CofferSecrets
    import CofferSystem

    /// The server's certificate and key, and the authorities whose client certificates it accepts.
    package struct TLS {
        /// TLS 1.2 and 1.3, with forward secrecy and authenticated ciphers only.
        static let priorities: String = """
            NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-KX-ALL:+ECDHE-ECDSA:+ECDHE-RSA:\
            -CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305:-MAC-ALL:+AEAD:\
            -SIGN-RSA-SHA1:-SIGN-ECDSA-SHA1:%SERVER_PRECEDENCE
            """

        /// The certificates, the key and the authorities are each PEM with a final zero byte, as libmicrohttpd takes
        /// them.
        let certificates: [UInt8]
        let key: SecretBytes
        let clientAuthorities: [UInt8]?

        /// Reads the files and loads them into GnuTLS once, because libmicrohttpd would not say what is wrong with
        /// them.
        package init(_ files: TLSFiles) throws {
            func text(_ path: String) throws -> [UInt8] {
                try SavedText.utf8(File(path: path).readAll(limit: .keyFile)) + [0]
            }
            func reading<Value>(_ file: Remedy, _ body: () throws -> Value) throws -> Value {
                try Result(catching: body).mapError(CofferError.init).mapError {
                    CofferError($0.code, cause: "\(file): \($0.cause)", advice: $0.advice)
                }.get()
            }
            certificates = try reading(.tlsCertificate) { try text(files.certificate) }
            clientAuthorities = try reading(.clientAuthority) { try files.clientAuthorities.map(text) }
            let saved = try reading(.tlsKey) { try SecretBytes.contents(ofFile: files.key).asUTF8() }
            key = try SecretBytes(count: saved.count + 1) { buffer in saved.withBytes { buffer.copyMemory(from: $0) } }
            try scrubbing(.deep, check)
        }

        private func check() throws {
            var credentials: gnutls_certificate_credentials_t?
            guard gnutls_certificate_allocate_credentials(&credentials) == 0 else {
                throw CofferError.system("set up TLS", ENOMEM)
            }
            defer { gnutls_certificate_free_credentials(credentials) }
            let status = certificates.withUnsafeBytes { certificates in
                key.withBytes { key in
                    var (chain, key) = (Self.datum(certificates), Self.datum(key))
                    return gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM)
                }
            }
            guard status >= 0 else {
                throw CofferError(
                    .badInput,
                    cause:
                        "\(.tlsCertificate) and \(.tlsKey) cannot be used: \(String(cString: gnutls_strerror(status)))",
                    advice: "give the server's certificate, then its issuers, and its own key with no password, in PEM")
            }
            let count = clientAuthorities?.withUnsafeBytes { authorities in
                var authorities = Self.datum(authorities)
                return gnutls_certificate_set_x509_trust_mem(credentials, &authorities, GNUTLS_X509_FMT_PEM)
            }
            guard count ?? 1 > 0 else {
                throw CofferError(
                    .badInput, cause: "\(.clientAuthority) holds no certificate",
                    advice: "give the clients' authority, in PEM")
            }
        }

        private static func datum(_ text: UnsafeRawBufferPointer) -> gnutls_datum_t {
            gnutls_datum_t(
                data: UnsafeMutablePointer(mutating: text.baseAddress?.assumingMemoryBound(to: UInt8.self)),
                size: UInt32(text.count - 1))
        }
    }
#endif
