import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferRecords

extension Service {
    /// Answers a health check, in Web3Signer's format. Anyone may ask, so the reason for a failure goes only to the
    /// log.
    func reportHealth(to exchange: Exchange) {
        readiness.ask { [self] report in
            let checks = report.map { (id: $0.check.rawValue, isUp: $0.isUp) } + [("listener", !isDraining)]
            func status(_ isUp: Bool) -> JSON { isUp ? "UP" : "DOWN" }
            let isReady = checks.allSatisfy(\.isUp)
            let body: JSON = [
                "status": status(isReady), "checks": .array(checks.map { ["id": .string($0), "status": status($1)] }),
                "outcome": status(isReady),
            ]
            exchange.respond(.json(body, status: isReady ? 200 : 503))
        }
    }

    /// The metrics page. `principal` is nil if the keychain is down and the caller cannot be identified; the page then
    /// has the service's own figures and none of the wallet's.
    func metricsPage(for principal: Principal?) -> Response {
        let gauges = principal.flatMap { try? engine.perform(GaugesRequest(), as: $0) }
        let text = metrics.text(
            health: readiness.lastReport, outbox: upstream?.sender.backlog ?? .empty, workers: workers, log: log,
            version: version)
        return .text(text + (gauges.map(Metrics.text) ?? ""), type: Metrics.contentType)
    }
}
