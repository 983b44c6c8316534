#if Service
    internal import CCurl
    import CofferEncoding
    import CofferEngine
    import CofferSystem

    /// An Ethereum node behind a URL, through libcurl. Threads may call it at once.
    ///
    /// The URL's user, path and query often hold a key to the node, so messages give only its host.
    final class HTTPNode: UpstreamNode {
        /// It keeps its connection open between calls.
        private struct Handle: @unchecked Sendable {
            let curl: UnsafeMutableRawPointer
            let headers: UnsafeMutablePointer<curl_slist>?
        }

        /// An answer while it arrives.
        private struct Answer {
            var bytes: [UInt8] = []
            let shortLength: Int
            var makeRoom: (() throws -> Void)?
            var failure: (any Error)?

            /// Returns whether the piece was taken.
            mutating func take(_ piece: UnsafeRawBufferPointer) -> Bool {
                guard bytes.count + piece.count <= SizeLimit.nodeAnswer.bytes else { return false }
                if bytes.count + piece.count > shortLength, let makeRoom = makeRoom.take() {
                    do { try makeRoom() } catch { failure = error }
                    // Reserved memory costs nothing until it is written, whereas growing would copy the answer.
                    bytes.reserveCapacity(SizeLimit.nodeAnswer.bytes)
                }
                bytes += piece
                return failure == nil
            }
        }

        let timeout: Duration
        private let url: String
        private let name: String
        private let idle: Lock<[Handle]> = Lock([])

        init(url: String, timeout: Duration) throws {
            guard let parsed = try ParsedURL(url) else {
                throw CofferError(
                    .badInput, "the node's URL is not one of http or https", hint: "write it like http://127.0.0.1:8546"
                )
            }
            self.url = url
            self.timeout = timeout
            name = "the node at \(parsed.host.printable)\(parsed.port.map { ":" + $0 } ?? "")"
        }

        deinit {
            for handle in idle.withLock({ $0 }) {
                curl_easy_cleanup(handle.curl)
                curl_slist_free_all(handle.headers)
            }
        }

        func post(_ body: [UInt8], mayRepeat: Bool) throws -> [UInt8] {
            try post(body, mayRepeat: mayRepeat, shortAnswer: .max) {}
        }

        func post(_ body: [UInt8], mayRepeat: Bool, shortAnswer: Int, makeRoom: @escaping () throws -> Void) throws
            -> [UInt8]
        {
            guard let handle = idle.withLock({ $0.popLast() }) ?? Self.makeHandle() else {
                throw failure("cannot be called: libcurl is out of memory")
            }
            defer { idle.withLock { $0.append(handle) } }
            let receive: curl_write_callback = { data, _, count, context in
                let answer = context?.assumingMemoryBound(to: Answer.self)
                return answer?.pointee.take(UnsafeRawBufferPointer(start: data, count: count)) == true ? count : 0
            }
            var answer = Answer(shortLength: shortAnswer, makeRoom: makeRoom)
            let code = withUnsafeMutablePointer(to: &answer) {
                coffer_curl_post(
                    handle.curl, url, handle.headers, body, body.count, timeout.wholeMilliseconds, mayRepeat ? 5 : 1,
                    receive, $0)
            }
            guard code == CURLE_OK else { throw answer.failure ?? failure(problem(code)) }
            let status = coffer_curl_number(handle.curl, CURLINFO_RESPONSE_CODE)
            // Some nodes put their JSON-RPC errors under 400. Under 401 and 403 they may repeat the URL's key.
            guard
                status == 200
                    || status == 400 && (try? JSON(parsing: answer.bytes, limit: .nodeError))?["error"]?["code"] != nil
            else {
                throw failure("answered with HTTP status \(status)")
            }
            return answer.bytes
        }

        private func problem(_ code: CURLcode) -> String {
            switch code {
            case CURLE_OPERATION_TIMEDOUT: "did not answer in \(timeout)"
            case CURLE_WRITE_ERROR: "answered with more than \(SizeLimit.nodeAnswer.mebibytes) MiB"
            case CURLE_ABORTED_BY_CALLBACK: "closed the connection without an answer"
            default: "cannot be reached: \(String(cString: curl_easy_strerror(code)))"
            }
        }

        private func failure(_ problem: String) -> CofferError {
            CofferError(.failed, "\(name) \(problem)", hint: "check the node, and the URL that --upstream gives")
        }

        private static func makeHandle() -> Handle? {
            // An empty Expect keeps libcurl from waiting a second for leave to send a long body.
            let headers = [
                "Content-Type: application/json", "Accept: application/json", "User-Agent: coffer", "Expect:",
            ]
            return curl_easy_init().map { Handle(curl: $0, headers: headers.reduce(nil) { curl_slist_append($0, $1) }) }
        }
    }
#endif
