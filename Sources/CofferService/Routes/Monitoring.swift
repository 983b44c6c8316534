import CofferEncoding
import CofferEngine
import CofferHTTP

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

    var metricsPage: Response {
        let text = metrics.text(health: readiness.lastReport, workers: workers, log: log, version: version)
        return .text(text, type: Metrics.contentType)
    }
}
