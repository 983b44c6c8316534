#if Service
    internal import CMicroHTTPD

    /// A TLS connection on which the client must present a valid certificate.
    struct MutualTLSSession {
        /// How often the certificate is verified again, since it can expire while its connection stays open.
        private static let recheck: Duration = .seconds(60)

        private let session: gnutls_session_t?
        private var verified: (certificate: [UInt8], until: ContinuousClock.Instant)?

        /// Makes the handshake fail without a valid certificate. By itself libmicrohttpd asks for one, but goes on with
        /// a bad one or none.
        init(_ session: gnutls_session_t?) {
            self.session = session
            guard let session else { return }
            gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE)
            gnutls_session_set_verify_function(session) { coffer_tls_verifies_client($0) != 0 ? 0 : -1 }
        }

        /// The client's certificate in DER, or nil if it is no longer valid.
        mutating func certificate() -> [UInt8]? {
            if let verified, .now < verified.until { return verified.certificate }
            var count: UInt32 = 0
            guard let session, coffer_tls_verifies_client(session) != 0,
                let first = gnutls_certificate_get_peers(session, &count)?.pointee
            else { return nil }
            let certificate = Array(UnsafeBufferPointer(start: first.data, count: Int(first.size)))
            verified = (certificate, .now + Self.recheck)
            return certificate
        }
    }
#endif
