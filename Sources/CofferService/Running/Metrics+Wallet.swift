import CofferEncoding
import CofferEngine

extension Metrics {
    /// The figures of the wallet itself, which are the same on all its machines.
    static func text(of gauges: Gauges) -> String {
        func family(_ name: String, _ help: String, _ samples: [String]?) -> String {
            guard let samples else { return "" }
            let lines = samples.map { "coffer_\(name)\($0)\n" }.joined()
            return "# HELP coffer_\(name) \(help)\n# TYPE coffer_\(name) gauge\n" + lines
        }
        // Of limits that differ only in their size, the one with the least left speaks for all.
        let series = gauges.usage.map { usage in
            Dictionary(usage.filter { $0.partition == nil }.map { (labels(of: $0), $0) }) {
                $1.remaining < $0.remaining ? $1 : $0
            }
            .sorted { $0.key < $1.key }
        }
        func limits(_ value: (LimitUsage) -> UInt256) -> [String]? {
            series?.map { "{\($0.key)} \(value($0.value))" }
        }
        return [
            family("frozen", "Whether the wallet is frozen.", [gauges.isFrozen ? " 1" : " 0"]),
            family("waiting_requests", "Requests that wait for approval.", gauges.waitingRequests.map { [" \($0)"] }),
            family("keys_without_backup", "Keys that no backup holds.", gauges.keysWithoutBackup.map { [" \($0)"] }),
            family("limit_size", "What a limit allows in its window, in the smallest unit.", limits(\.limit)),
            family("limit_remaining", "What is left of a limit, in the smallest unit.", limits(\.remaining)),
        ].joined()
    }

    private static func labels(of usage: LimitUsage) -> String {
        var json = usage.json
        if usage.quantity == .amount { json["measure"] = nil }
        // JSON escapes a quote, a backslash and a line feed as Prometheus does, and nothing else is left to escape.
        return ["rule", "asset", "per", "measure", "path"].compactMap { name in
            json[name]?.string.map { "\(name)=\(JSON.string($0.printable))" }
        }.joined(separator: ",")
    }
}
