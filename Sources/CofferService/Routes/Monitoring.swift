import CofferEncoding
import CofferEngine
import CofferHTTP
import CofferRecords

extension Service {
    /// In Web3Signer's form. It needs no token, so the reasons go to the log alone.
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

    /// With no principal, the keychain is away, and the page has only the service's own figures.
    func metricsPage(for principal: Principal?) -> Response {
        let gauges = principal.flatMap { try? engine.perform(GaugesRequest(), as: $0) }
        let text = metrics.text(
            health: readiness.lastReport, outbox: upstream?.sender.backlog ?? .empty, workers: workers, log: log,
            version: version)
        return .text(text + (gauges.map(Metrics.text) ?? ""), type: Metrics.contentType)
    }
}
