import CofferEncoding
import CofferEngine
import CofferSystem

/// Counters in Prometheus's text format. Every label comes from a fixed list, never from a client.
final class Metrics: Sendable {
    static let contentType: String = "text/plain; version=0.0.4; charset=utf-8"

    private static let bucketMicroseconds: [Int] = [
        500, 1000, 2500, 5000, 10_000, 25_000, 50_000, 100_000, 250_000, 1_000_000, 5_000_000, 30_000_000,
    ]

    private struct RouteCounts {
        var statuses: [Int: Int] = [:]
        /// The histogram's counts. The extra bucket at the end is for requests that took longer than every bound.
        var buckets: [Int] = Array(repeating: 0, count: bucketMicroseconds.count + 1)
        var microseconds: Int = 0
    }

    private struct Counts {
        var routes: [String: RouteCounts] = [:]
        var calls: [String: [CofferError.Code?: Int]] = [:]
    }

    private let counts: Lock<Counts> = Lock(Counts())

    func countRequest(route: String, status: Int, duration: Duration) {
        let microseconds = duration.wholeMicroseconds
        let bucket = Self.bucketMicroseconds.firstIndex { microseconds <= $0 } ?? Self.bucketMicroseconds.count
        func add(to route: inout RouteCounts) {
            route.statuses[status, default: 0] += 1
            route.buckets[bucket] += 1
            route.microseconds += microseconds
        }
        counts.withLock { add(to: &$0.routes[route, default: RouteCounts()]) }
    }

    func countCall(method: String, failure: CofferError.Code?) {
        counts.withLock { $0.calls[method, default: [:]][failure, default: 0] += 1 }
    }

    func text(
        health: [(check: Component, isUp: Bool)], outbox: OutboxBacklog, workers: Workers, log: Log, version: String
    ) -> String {
        let counts = counts.withLock { $0 }
        let routes = counts.routes.sorted { $0.key < $1.key }
        var text = ""
        func family(_ name: String, _ type: String, _ help: String, _ samples: [String]) {
            text += "# HELP coffer_\(name) \(help)\n# TYPE coffer_\(name) \(type)\n"
            for sample in samples { text += "coffer_\(name)\(sample)\n" }
        }
        family("build_info", "gauge", "The version that is running.", [#"{version="\#(version)"} 1"#])
        family(
            "http_requests_total", "counter", "Requests that have ended.",
            routes.flatMap { route, counts in
                counts.statuses.map { #"{route="\#(route)",status="\#($0)"} \#($1)"# }.sorted()
            })
        family(
            "http_request_duration_seconds", "histogram", "From a request's first line to the end of its answer.",
            routes.flatMap(Self.histogram))
        family(
            "rpc_calls_total", "counter", "JSON-RPC calls, by their error's code.",
            counts.calls.flatMap { method, outcomes in
                outcomes.map { #"{method="\#(method)",outcome="\#($0?.rawValue ?? "ok")"} \#($1)"# }
            }.sorted())
        family(
            "ready", "gauge", "Whether a part passed its last check.",
            health.map { #"{check="\#($0.rawValue)"} \#($1 ? 1 : 0)"# })
        family(
            "waiting_jobs", "gauge", "Work that waits for a thread.",
            Lane.allCases.map { #"{lane="\#($0)"} \#(workers.waitingJobs(in: $0))"# })
        family("outbox_depth", "gauge", "Sends that are not mined.", [" \(outbox.depth)"])
        family("outbox_stuck", "gauge", "Sends that cannot be mined as they are.", [" \(outbox.stuck)"])
        family(
            "outbox_oldest_age_seconds", "gauge", "How long the oldest send that is not mined has waited.",
            [" \(Units.format(UInt256(UInt64(outbox.oldestMilliseconds)), decimals: 3))"])
        family("log_lines_dropped_total", "counter", "Lines that the log did not take.", [" \(log.droppedLines)"])
        return text
    }

    private static func histogram(route: String, counts: RouteCounts) -> [String] {
        func seconds(_ microseconds: Int) -> String { Units.format(UInt256(UInt64(microseconds)), decimals: 6) }
        var total = 0
        let buckets = zip(bucketMicroseconds.map(seconds) + ["+Inf"], counts.buckets).map { bound, count in
            total += count
            return #"_bucket{route="\#(route)",le="\#(bound)"} \#(total)"#
        }
        return buckets + [
            #"_sum{route="\#(route)"} \#(seconds(counts.microseconds))"#, #"_count{route="\#(route)"} \#(total)"#,
        ]
    }
}
