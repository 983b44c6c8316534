import CofferCrypto
import CofferEncoding
import CofferEngine
import CofferEthereum
import CofferHTTP
import CofferRecords
import CofferSystem

/// Takes each request from its head to its route: finds the route, checks who asks, and has a worker run it.
final class Service: RequestHandler {
    /// A longer JSON-RPC body is parsed in the narrow lane, since its tree can be many times its size.
    private static let shortBody: Int = 64 << 10
    /// While the journal stalls, signatures gather in memory.
    private static let mostUncommitted: Int = 16384

    let engine: any RequestEngine
    /// The only chain that is signed for, if there is one.
    let chainID: UInt256?
    let upstream: Upstream?
    /// Where people reach the console, which passkeys are bound to.
    let publicOrigin: WebOrigin?
    let version: String
    let log: Log
    let workers: Workers
    let metrics: Metrics = Metrics()
    let readiness: Readiness
    private let draining: Lock<Bool> = Lock(false)
    private let uncommitted: Lock<Quota> = Lock(Quota(capacity: Service.mostUncommitted))

    init(
        engine: any RequestEngine, chainID: UInt256?, node: (any UpstreamNode)?, sending: EthereumSender.Options,
        publicOrigin: WebOrigin?, version: String, log: Log
    ) throws {
        self.engine = engine
        self.chainID = chainID
        self.publicOrigin = publicOrigin
        self.version = version
        self.log = log
        workers = Workers(named: "coffer.worker") { $0.width(signsInProcess: engine.signsInProcess) }
        if let node, let chainID {
            let sender = try engine.sender(
                to: node, chainID: chainID, guards: .leftToPolicy(onlyChain: chainID), options: sending
            ) {
                log.event(
                    $0 == nil ? "up" : "down",
                    .members(["check": "outbox", "message": $0.map { .string($0.description) }]))
            }
            upstream = Upstream(node: node, sender: sender, workers: workers)
        } else {
            upstream = nil
        }
        readiness = try Readiness(of: engine, log: log)
        for warning in engine.warnings.map({ $0.worded(log.wording) }) {
            log.event(
                "warning", .members(["message": .string(warning.message), "hint": warning.hint.map(JSON.string)]))
        }
    }

    var isDraining: Bool { draining.withLock { $0 } }

    func beginDraining() {
        draining.withLock { $0 = true }
        log.event("draining")
    }

    /// Every request begins here, on the server's thread, once its head has been read. `Route.all` says where it goes.
    func begin(_ exchange: Exchange) {
        let head = exchange.head
        let candidates = Route.all.filter { $0.parameter(in: head.path) != nil }
        exchange.note { $0.route = candidates.first?.template }
        guard let route = candidates.first(where: { $0.takes(head.method) }) else {
            return exchange.respond(Route.miss(among: candidates))
        }
        switch route.handler {
        case .open(let answer): answer(self, exchange)
        case .stranger(let handle): begin(exchange, asStranger: handle)
        case .client(let lane, let limit, let handle):
            admit(exchange) { [self] credentials in
                if route.outlivesKeychain, readiness.lastReport.contains(where: { $0 == (.keychain, false) }) {
                    return exchange.respond(metricsPage(for: nil))
                }
                exchange.readBody(limit: limit) { [self] body in
                    // A user never queues behind clients on a route that both may use.
                    let isUsers = route.isForEveryone && exchange.notes.user != nil
                    let isLong = lane == .intake && body.count > Self.shortBody
                    // From here on a worker has the request, and may wait for the stores.
                    run(exchange, in: isUsers ? .oversight : isLong ? .bulk : lane) { [self] in
                        guard let principal = try identify(credentials, for: exchange) else { return }
                        try route.audience.admit(principal)
                        let request = RouteRequest(
                            exchange: exchange, principal: principal, body: body,
                            parameter: route.parameter(in: head.path) ?? "")
                        if let response = try handle(self, request) { exchange.respond(response) }
                    }
                }
            }
        }
    }

    func end(_ outcome: RequestOutcome) {
        let notes = outcome.exchange?.notes
        metrics.countRequest(route: notes?.route ?? "none", status: outcome.status, duration: outcome.duration)
        log.request(outcome, notes: notes)
    }

    /// Signs on this thread, and leaves the result to `completion` once its journal entry is durable. No thread waits
    /// for that, so all that is signed during one commit shares the next. With a key, `id` names the request's record.
    func sign<Payload>(
        _ request: EthereumRequest<Payload>, key: IdempotencyKey?, as principal: Principal,
        completion: @escaping @Sendable (Result<Payload.Signed, any Error>, _ id: String?) -> Void
    ) {
        let tenant = Tenant.current
        do {
            try uncommitted.withLock { try $0.take(1, for: tenant, of: "queue for the journal") }
        } catch {
            return completion(.failure(error), nil)
        }
        @Sendable func finish(_ result: Result<Payload.Signed, any Error>, id: String?) {
            uncommitted.withLock { $0.add(-1, for: tenant) }
            completion(result, id)
        }
        guard let key else { return engine.submit(request, as: principal) { finish($0, id: nil) } }
        let once = Idempotent(request, key: key)
        @Sendable func answerRepeat() {
            let result = Result { try engine.perform(once, as: principal) }
            finish(result.map { $0.value }, id: try? result.get().id)
        }
        engine.submit(once, as: principal) { [workers] result in
            do {
                guard let first = try result.get() else {
                    return try workers.submit(to: .repeats, for: tenant) { answerRepeat() }
                }
                finish(.success(first.value), id: first.id)
            } catch {
                finish(.failure(error), id: nil)
            }
        }
    }

    /// Has a worker do `work`, unless the request has run out of time by then. An error becomes the answer.
    func run(_ exchange: Exchange, in lane: Lane, _ work: @escaping @Sendable () throws -> Void) {
        do {
            try workers.submit(to: lane, for: exchange.tenant) {
                guard !exchange.isAnswered else { return }
                do { try work() } catch {
                    exchange.respond(Response.failure(error).naming(request: CofferError(error).refusal?.request))
                }
            }
        } catch {
            exchange.respond(.failure(error))
        }
    }
}
