import CofferEncoding

/// An HTTP response, with its whole body.
package struct Response: Sendable {
    package var status: Int = 200
    let type: String?
    /// The body, in pieces that need not be copied together.
    let parts: [ArraySlice<UInt8>]
    let length: Int
    var headers: [(name: String, value: String)] = []
    /// The error behind the response. It goes to the log, and is not sent.
    package var error: CofferError?

    package init(status: Int = 200, type: String?, body: [UInt8]) {
        self.init(status: status, type: type, parts: [body[...]])
    }

    package init(status: Int = 200, type: String?, parts: [ArraySlice<UInt8>]) {
        (self.status, self.type, self.parts, length) = (status, type, parts, parts.reduce(0) { $0 + $1.count })
    }

    package static let noContent: Response = Response(status: 204, type: nil, body: [])

    package static func json(_ value: JSON, status: Int = 200) -> Response {
        json(bytes: value.bytes, status: status)
    }

    package static func json(bytes: [UInt8], status: Int = 200) -> Response {
        Response(status: status, type: "application/json", body: bytes)
    }

    package static func text(_ text: String, type: String = "text/plain; charset=utf-8") -> Response {
        Response(type: type, body: Array(text.utf8))
    }

    /// The error as JSON, in the form that the command prints. The status follows from the error's code unless one is
    /// given.
    package static func failure(_ error: any Error, status: Int? = nil) -> Response {
        let error = CofferError(error)
        var response = json(error.json, status: status ?? error.status)
        response.error = error
        return response.throttled(by: error)
    }

    /// The same under status 429, if the error says that the caller has used up its share.
    package func throttled(by error: CofferError?) -> Response {
        guard let seconds = error?.throttleSeconds else { return self }
        var response = adding("Retry-After", String(seconds))
        response.status = 429
        return response
    }

    package func adding(_ name: String, _ value: String) -> Response {
        var response = self
        response.headers.append((name, value))
        return response
    }
}

extension CofferError {
    fileprivate var status: Int {
        switch code {
        case .usage, .badInput: isTooLarge ? 413 : 400
        case .refused: 403
        case .notFound: 404
        case .exists: 409
        case .conflict: 422
        case .failed, .locked, .damaged: 503
        }
    }
}
