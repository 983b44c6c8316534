import Coffer

/// An answer to an HTTP request.
struct Response: Sendable {
    var status: Int = 200
    let type: String?
    let body: [UInt8]
    var headers: [(name: String, value: String)] = []
    /// What went wrong, for the log.
    var error: CofferError?

    static let noContent: Response = Response(status: 204, type: nil, body: [])

    static func json(_ value: JSON, status: Int = 200) -> Response {
        json(bytes: value.bytes, status: status)
    }

    static func json(bytes: [UInt8], status: Int = 200) -> Response {
        Response(status: status, type: "application/json", body: bytes)
    }

    static func text(_ text: String, type: String = "text/plain; charset=utf-8") -> Response {
        Response(type: type, body: Array(text.utf8))
    }

    /// The command's error object, by default under the status that its code stands for.
    static func failure(_ error: any Error, status: Int? = nil) -> Response {
        let error = CofferError(error)
        var response = json(error.json, status: status ?? error.status)
        response.error = error
        return response
    }

    func adding(_ name: String, _ value: String) -> Response {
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
        case .failed, .locked, .damaged: 503
        }
    }
}
