import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferRecords

/// A request from a known client or user, with its body.
struct RouteRequest: Sendable {
    let exchange: Exchange
    let principal: Principal
    let body: [UInt8]
    /// What stands in the path where the route's template has braces.
    let parameter: String

    /// The body of a REST request: one flat object.
    ///
    /// Its commas are counted before it is parsed, since a tree of many small values is far larger than its text.
    func fields(_ names: [String], limit: SizeLimit = .json) throws -> JSONFields {
        guard body.count(where: { $0 == UInt8(ascii: ",") }) < 1000 else {
            throw CofferError(.badInput, "the body has too many values", hint: "the fields are \(names.listed())")
        }
        return try JSONField(JSON(parsing: body, limit: limit)).object(allowing: names)
    }
}

/// One method on one path.
final class Route: Sendable {
    /// The code that answers, and on which thread.
    enum Handler {
        /// Anyone may ask. It runs on the server's thread, and must not wait.
        case open(@Sendable (Service, Exchange) -> Void)
        /// Anyone may ask, with a short body. It runs on a worker.
        case stranger(@Sendable (Service, RouteRequest) throws -> Response)
        /// It takes credentials, of those whom the route's `Audience` names, and runs on a worker of the lane. If it
        /// returns nil, it has arranged to answer later.
        case client(Lane, SizeLimit = .json, @Sendable (Service, RouteRequest) throws -> Response?)
    }

    /// Whose credentials a route takes. The engine checks again, for each request that the route makes of it.
    enum Audience {
        case clients
        /// Users who have at least this role.
        case users(User.Role)
        case everyone

        func admit(_ principal: Principal) throws {
            switch self {
            case .clients where principal.client == nil:
                throw CofferError(.refused, "a user's token gets no signature, key or address", hint: "use a client's")
            case .users(let role) where principal.role?.includes(role) != true: throw CofferError.needsRole(role)
            default: break
            }
        }
    }

    /// The OpenAPI document describes these, and a test holds the two together.
    static let all: [Route] =
        [
            Route("POST", "/", .client(.intake) { try $0.takeCalls($1, asGeth: false) }),
            Route("POST", "/geth", .client(.intake) { try $0.takeCalls($1, asGeth: true) }),
            Route("POST", "/v1/bitcoin/sign", .client(.wallet, Service.psbtRequestLimit) { try $0.signPSBT($1) }),
            Route("GET", "/v1/keys", .client(.listing) { try $0.listKeys($1) }),
            Route("POST", "/v1/keys", .client(.wallet) { try $0.makeKey($1) }),
            Route("POST", "/v1/keys/{name}/addresses", .client(.wallet) { try $0.giveAddresses($1) }),
            Route("PATCH", "/v1/lists/{name}", .client(.bulk, Service.listRequestLimit) { try $0.patchList($1) }),
            Route("GET", "/api/v1/eth1/publicKeys", .client(.listing) { try $0.listPublicKeys($1) }),
            Route("POST", "/api/v1/eth1/sign/{publicKey}", .client(.signing) { try $0.signData($1) }),
            Route("GET", "/upcheck", .open { $1.respond(.text("OK")) }),
            Route("GET", "/healthcheck", .open { $0.reportHealth(to: $1) }),
            Route("GET", "/openapi.json", .open { $1.respond(.json(bytes: OpenAPI.document(version: $0.version))) }),
            Route("GET", "/metrics", for: .everyone, .client(.intake) { $0.metricsPage(for: $1.principal) }),
        ] + forRequests + forUsers + forApprovals + forConsole

    let method: String
    let template: String
    let audience: Audience
    let handler: Handler
    /// The template before its braces, and after them if it has any.
    private let start: [UInt8]
    private let end: [UInt8]?

    init(_ method: String, _ template: String, for audience: Audience = .clients, _ handler: Handler) {
        self.audience = audience
        self.method = method
        self.template = template
        self.handler = handler
        let parts = template.utf8.split(omittingEmptySubsequences: false, whereSeparator: "{}".utf8.contains)
        start = Array(parts[0])
        end = parts.count == 3 ? Array(parts[2]) : nil
    }

    var isForEveryone: Bool { if case .everyone = audience { true } else { false } }

    /// Metrics matter most when the keychain is away, and no token can be checked against it.
    var outlivesKeychain: Bool { template == "/metrics" }

    func takes(_ method: String) -> Bool { method == self.method || method == "HEAD" && self.method == "GET" }

    /// Nil if the path is not this route's, and empty if the template has no braces.
    func parameter(in path: String) -> String? {
        let path = path.utf8
        guard let end else { return path.count == start.count && path.elementsEqual(start) ? "" : nil }
        guard path.count > start.count + end.count, path.starts(with: start), path.suffix(end.count).elementsEqual(end)
        else { return nil }
        let middle = path.dropFirst(start.count).dropLast(end.count)
        return middle.contains(UInt8(ascii: "/")) ? nil : String(decoding: middle, as: UTF8.self)
    }

    /// The answer to a request that no route takes, given those that have its path.
    static func miss(among routes: [Route]) -> Response {
        guard !routes.isEmpty else {
            return .failure(CofferError(.notFound, "there is no such route", hint: "see /openapi.json"))
        }
        let methods = routes.map(\.method)
        let error = CofferError(
            .usage, "the route does not take this method", hint: "use \(methods.listed(with: "or"))")
        return .failure(error, status: 405).adding("Allow", methods.joined(separator: ", "))
    }
}

extension RequestFields {
    /// A parameter that is `true` or `false`, and false if it is left out.
    func flag(_ name: String) throws -> Bool {
        guard let flag = try single(name).map(Bool.init) ?? false else {
            throw CofferError(.badInput, "\(name) is not true or false", hint: "give one of those")
        }
        return flag
    }
}
