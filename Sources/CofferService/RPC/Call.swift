import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferEthereum

/// An error as JSON-RPC reports it.
struct CallFailure: Error {
    /// What the log and the metrics say.
    let cause: CofferError
    let json: JSON

    static let unparsable: Int = -32700
    static let invalidRequest: Int = -32600
    static let unknownMethod: Int = -32601

    /// Clients show only the message, so the hint is in it too.
    init(_ cause: CofferError, code: Int) {
        self.cause = cause
        json = ["code": .integer(code), "message": .string(cause.description), "data": cause.json["error"] ?? .null]
    }

    /// A node's own error goes on as it is, since clients read its wording and the data of a revert.
    init(_ error: any Error) {
        switch error {
        case let failure as CallFailure: self = failure
        case let failure as NodeFailure:
            self = failure.answer.map { CallFailure(cause: failure.error, json: $0) } ?? CallFailure(failure.error)
        case let doubt as EthereumSender.InDoubt: self.init(doubt.error)
        default:
            let cause = CofferError(error)
            switch cause.code {
            case _ where cause.throttleSeconds != nil: self.init(cause, code: -32005)
            case .usage, .badInput, .notFound, .exists, .conflict: self.init(cause, code: -32602)
            case .refused: self.init(cause, code: -32003)
            case .failed, .locked, .damaged: self.init(cause, code: -32603)
            }
        }
    }

    private init(cause: CofferError, json: JSON) {
        self.cause = cause
        self.json = json
    }
}

/// One call of JSON-RPC 2.0.
struct Call {
    let method: String
    let params: JSON?

    init(_ json: JSON) throws {
        func invalid(_ problem: String) -> CallFailure {
            let hint = #"send {"jsonrpc": "2.0", "id": 1, "method": …, "params": […]}"#
            return CallFailure(
                CofferError(.badInput, "the call \(problem)", hint: hint), code: CallFailure.invalidRequest)
        }
        guard case .object = json else { throw invalid("is not an object") }
        guard json["jsonrpc"] == "2.0" else { throw invalid("is not of JSON-RPC 2.0") }
        guard let method = json["method"]?.string else { throw invalid("names no method") }
        guard json["id"] == nil || json["id"] == Self.id(of: json) else {
            throw invalid("has an id that is no string or number")
        }
        self.method = method
        switch json["params"] {
        case nil, .null?: params = nil
        case .array?, .object?: params = json["params"]
        default: throw invalid("has params that are no array")
        }
    }

    /// The id to answer with, even if the call is otherwise malformed.
    static func id(of json: JSON) -> JSON {
        switch json["id"] {
        case .string(let text)?: .string(text)
        case .number(let digits)?: .number(digits)
        default: .null
        }
    }

    /// The parameters, each under its name. `optional` more may follow, and are given back if they are not null.
    func arguments(_ names: String..., optional: String? = nil) throws -> [JSONField] {
        let all = names + (optional.map { [$0] } ?? [])
        guard var values = params == nil ? [] : params?.array else { throw miscount(names) }
        while values.count > names.count, values.last == .null { values.removeLast() }
        guard (names.count...all.count).contains(values.count) else { throw miscount(names) }
        return zip(values, all).map { JSONField($0, path: $1) }
    }

    private func miscount(_ names: [String]) -> CofferError {
        CofferError(
            .badInput, "\(method) takes \(names.count.counted("parameter"))",
            hint: "give \"params\": [\(names.joined(separator: ", "))]")
    }
}
