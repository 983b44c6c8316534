import CofferEncoding

/// Something scarce that tenants share, such as threads or bytes of memory.
///
/// A tenant may hold at most twice what it leaves free. So one that is alone gets two thirds, a share shrinks as others
/// take theirs, and something is left for a newcomer, all without knowing how many tenants there are. A tenant that
/// holds nothing may always take one last unit.
package struct Quota: Sendable {
    /// A capacity or share that is never reached.
    package static let unlimited: Int = .max / 4

    private var free: Int
    private var held: [Tenant: Int] = [:]

    package init(capacity: Int) {
        free = capacity
    }

    /// The least capacity of which a tenant that is alone gets `share`.
    package init(share: Int) {
        self.init(capacity: share + (share + 1) / 2)
    }

    package var isExhausted: Bool { free <= 0 }

    package func allows(_ count: Int, for tenant: Tenant) -> Bool {
        count <= free && held[tenant, default: 0] + count <= max(2 * (free - count), 1)
    }

    /// Throws a throttled error if the tenant has had its share, and `busy` if others have left it none.
    package mutating func take(_ count: Int, for tenant: Tenant, of resource: StaticString) throws {
        guard allows(count, for: tenant) else {
            guard count <= free || held[tenant, default: 0] > free else { throw CofferError.busy }
            throw CofferError(
                .failed, "this caller's share of the service's \(resource) is used up",
                hint: "ask for less at once, or try again in a moment"
            ).throttled(for: .seconds(1))
        }
        add(count, for: tenant)
    }

    /// Counts what was taken without asking or, if `count` is negative, what was given back.
    package mutating func add(_ count: Int, for tenant: Tenant) {
        let total = held[tenant, default: 0] + count
        (free, held[tenant]) = (free - count, total == 0 ? nil : total)
    }
}

extension CofferError {
    /// The error of a request that finds a queue, or the memory for bodies, filled by others.
    package static let busy: CofferError = CofferError(
        .failed, "the service is too busy to take this request", hint: "try again in a moment")
}
