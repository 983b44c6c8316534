import CofferEncoding
import CofferEngine
import CofferSystem

#if Service
    internal import CCurl
#endif

/// Calls a running service, for a command that was given `--url`. An error in the service's answer is thrown with the
/// same code, message and hint.
package struct RemoteService {
    /// PEM files for TLS, by their paths.
    package struct Certificates {
        /// The authorities that may vouch for the service, in place of the system's.
        package var authorities: String?
        /// The user's own certificate with its key, for a service that asks every connection for one.
        package var own: String?

        package init() {}
    }

    private static let answerLimit: SizeLimit = SizeLimit("the service's answer", mebibytes: 256)
    private static let timeout: Duration = .seconds(60)

    private let url: String
    private let token: String
    private let certificates: Certificates

    /// A URL of plain HTTP is `refused` unless it names this machine, since the token would cross in the clear.
    package init(url: String, token: String, certificates: Certificates) throws {
        let (scheme, host) = try Self.schemeAndHost(of: url)
        let numbers = host.split(separator: ".", omittingEmptySubsequences: false).map { UInt8($0) }
        let isLoopback =
            ["localhost", "[::1]"].contains(host) || numbers.count == 4 && numbers[0] == 127 && !numbers.contains(nil)
        guard scheme == "https" || isLoopback else {
            throw CofferError(
                .refused, "\(host.quoted) is not this machine, and the token would cross to it in the clear",
                hint: "use an https:// URL")
        }
        self.url = url.hasSuffix("/") ? String(url.dropLast()) : url
        (self.token, self.certificates) = (token, certificates)
    }

    /// Parameters without a value are left out.
    package func get(_ path: String, query: [(name: String, value: String?)] = []) throws -> JSON {
        let pairs = query.compactMap { name, value in value.map { "\(name)=\(Self.escaped($0))" } }
        return try call("GET", path + (pairs.isEmpty ? "" : "?" + pairs.joined(separator: "&")), body: [])
    }

    /// Hands over the elements that each page of a listing has under `member`.
    package func forEach(
        _ member: String, of path: String, query: [(name: String, value: String?)], atMost limit: Int,
        _ body: (JSON) throws -> Void
    ) throws {
        var (left, cursor) = (limit, String?.none)
        repeat {
            let page = try get(path, query: query + [("limit", String(min(left, 1000))), ("cursor", cursor)])
            let elements = (page[member]?.array ?? []).prefix(left)
            try elements.forEach(body)
            (left, cursor) = (left - elements.count, page["next"]?.string)
        } while cursor != nil && left > 0
    }

    package func post(_ path: String, _ body: JSON) throws -> JSON { try call("POST", path, body: body.bytes) }

    /// The text as one segment of a path, or one value of a query.
    package static func escaped(_ text: String) -> String {
        text.utf8.map { byte in
            byte.isASCIILetter || byte.isASCIIDigit || byte == UInt8(ascii: "-")
                ? String(Unicode.Scalar(byte)) : "%" + [byte].hex
        }.joined()
    }

    private func call(_ method: String, _ target: String, body: [UInt8]) throws -> JSON {
        let (status, bytes) = try exchange(method, url + target, body: body)
        let json = try? JSON(parsing: bytes, limit: Self.answerLimit)
        if status == 200, let json { return json }
        throw (try? json?["error"].map { try CofferError(reported: JSONField($0)) })
            ?? CofferError(
                .failed, "the answer, of HTTP status \(status), is not one of Coffer's",
                hint: "check the URL, and any proxy before the service")
    }
}

extension CofferError {
    /// Reads the `error` member of what `json` gives.
    fileprivate init(reported field: JSONField) throws {
        let fields = try field.object()
        let (message, hint) = try (fields.required("message").string(), fields.required("hint").string())
        guard let reason: Refusal.Reason = try fields["reason"]?.choice() else {
            try self.init(fields.required("code").choice(), message, hint: hint)
            return
        }
        let refusal = try Refusal(
            reason, rule: fields["rule"]?.string(), remaining: fields["remaining"]?.quantity(),
            retryAfter: fields["retryAfter"].map { .seconds(try $0.integer(UInt32.self)) },
            request: fields["request"]?.string())
        // The service's hint is written for programs. A person at the command line gets one that names the command to
        // approve with.
        let advice: Phrase? = reason == .needsApproval ? refusal.request.map(CofferError.adviceToApprove) : nil
        self.init(refusal, message, advice: (refusal.retryAfter == nil ? advice : nil) ?? "\(hint)")
    }
}

#if Service
    extension RemoteService {
        private static func schemeAndHost(of url: String) throws -> (scheme: String, host: String) {
            guard let parsed = try ParsedURL(url), !parsed.hasExtras else {
                throw CofferError(
                    .usage, "that is not the URL of a service",
                    hint: "write it like https://coffer.example.com:8545, with no user, password or query")
            }
            return (parsed.scheme, parsed.host.lowercased())
        }

        private func exchange(_ method: String, _ target: String, body: [UInt8]) throws -> (Int, [UInt8]) {
            guard let curl = curl_easy_init() else {
                throw CofferError(.failed, "libcurl is out of memory", hint: "try again")
            }
            let lines: [String] = [
                "Authorization: Bearer \(token)", "Content-Type: application/json", "User-Agent: coffer", "Expect:",
            ]
            var headers: UnsafeMutablePointer<curl_slist>?
            for line in lines { headers = curl_slist_append(headers, line) }
            defer {
                curl_easy_cleanup(curl)
                curl_slist_free_all(headers)
            }
            let receive: curl_write_callback = { data, _, count, context in
                guard let answer = context?.assumingMemoryBound(to: [UInt8].self),
                    answer.pointee.count + count <= RemoteService.answerLimit.bytes
                else { return 0 }
                answer.pointee += UnsafeRawBufferPointer(start: data, count: count)
                return count
            }
            let options = [
                (CURLOPT_CUSTOMREQUEST, method), (CURLOPT_CAINFO, certificates.authorities),
                (CURLOPT_SSLCERT, certificates.own),
            ]
            var (code, answer) = (CURLE_OK, [UInt8]())
            for case (let name, let value?) in options where code == CURLE_OK {
                code = coffer_curl_set_text(curl, name, value)
            }
            if code == CURLE_OK {
                code = withUnsafeMutablePointer(to: &answer) {
                    coffer_curl_post(
                        curl, target, headers, body, body.count, Self.timeout.wholeMilliseconds, 1, receive, $0)
                }
            }
            guard code == CURLE_OK else {
                let wasSent = method != "GET" && coffer_curl_number(curl, CURLINFO_REQUEST_SIZE) > 0
                throw CofferError(
                    .failed, "the service did not answer: \(String(cString: curl_easy_strerror(code)))",
                    advice: wasSent
                        ? "it may have done what was asked: look before you ask again"
                        : code == CURLE_PEER_FAILED_VERIFICATION
                            ? "if its certificate is your own, \(.trustAuthority)"
                            : "check the URL, and that it is running")
            }
            return (coffer_curl_number(curl, CURLINFO_RESPONSE_CODE), answer)
        }
    }
#else
    extension RemoteService {
        private static let unavailable: CofferError = CofferError(
            .failed, "this build cannot call a service: the package trait Service was left out",
            hint: "build with `make`, or with `swift build --traits Service`")

        private static func schemeAndHost(of url: String) throws -> (scheme: String, host: String) { throw unavailable }

        private func exchange(_ method: String, _ target: String, body: [UInt8]) throws -> (Int, [UInt8]) {
            throw Self.unavailable
        }
    }
#endif
