#if Service
    internal import CCurl
    import CofferEncoding

    /// An `http` or `https` URL as libcurl reads it, so that what is checked is what libcurl will connect to.
    struct ParsedURL {
        let scheme: String
        let host: String
        let port: String?
        /// Whether it has a user, a query or a fragment.
        let hasExtras: Bool

        /// Nil for any other text. This also starts libcurl.
        init?(_ url: String) throws {
            guard curl_global_init(Int(CURL_GLOBAL_DEFAULT)) == CURLE_OK, let parts = curl_url() else {
                throw CofferError(.failed, "libcurl did not start", hint: "check its installation")
            }
            defer { curl_url_cleanup(parts) }
            func part(_ name: CURLUPart) -> String? {
                var text: UnsafeMutablePointer<CChar>?
                defer { curl_free(text) }
                return curl_url_get(parts, name, &text, 0) == CURLUE_OK ? text.map { String(cString: $0) } : nil
            }
            guard !url.utf8.contains(0), curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK,
                let scheme = part(CURLUPART_SCHEME), ["http", "https"].contains(scheme), let host = part(CURLUPART_HOST)
            else { return nil }
            (self.scheme, self.host, port) = (scheme, host, part(CURLUPART_PORT))
            hasExtras = [CURLUPART_USER, CURLUPART_QUERY, CURLUPART_FRAGMENT].contains { part($0) != nil }
        }
    }
#endif
