import CofferPolicy
import CofferRecords
import CofferVault

/// The figures of a wallet that monitoring watches. One that cannot be read now is nil, and hides none of the others.
package struct Gauges: Sendable {
    package let isFrozen: Bool
    package let keysWithoutBackup: Int?
    /// For a client, only the limits of its own rules.
    package let usage: [LimitUsage]?
    package let waitingRequests: Int?
}

package struct GaugesRequest: Request {
    package init() {}

    package func perform(in context: RequestContext) throws -> Gauges {
        Gauges(
            isFrozen: try context.records.snapshot().manifest.freeze != nil,
            keysWithoutBackup: try? context.vault.status().keysSinceBackup, usage: try? context.perform(UsageRequest()),
            waitingRequests: try? context.engine.openRequests().count(where: \.isWaiting))
    }
}

/// What is used of each limit: for a client, those of its own rules.
package struct UsageRequest: Request {
    /// Picks the window of each limit that has one for each key, client, recipient or subject.
    let values: [Policy.Partition: String]
    /// Whether to find out when room returns.
    let forecasting: Bool

    package init(values: [Policy.Partition: String] = [:], forecasting: Bool = false) {
        (self.values, self.forecasting) = (values, forecasting)
    }

    package func perform(in context: RequestContext) throws -> [LimitUsage] {
        let (snapshot, principal) = (try context.records.snapshot(), context.principal)
        let view = try principal.user == nil ? snapshot.seen(by: principal) : snapshot.overseen(by: principal)
        var values = values
        values[.client] = principal.client ?? values[.client]
        values[.subject] = values[.subject] ?? principal.subject
        return try context.engine.limits.usage(
            under: view.manifest.policy, client: principal.client, values: values, forecasting: forecasting)
    }
}
