import CofferSystem

/// What the requests that are under way may hold together, and each tenant's share of it.
final class RequestBudget: Sendable {
    /// Each request may hold this much outside the budget, so that large requests cannot crowd out ordinary ones.
    static let allowance: Int = 16 << 10

    /// The bytes of bodies and long responses. Whoever gives some back wakes those that wait.
    let memory: Lock<Quota>
    let connections: Lock<Quota>

    init(bytes: Int, connections: Int) {
        memory = Lock(Quota(capacity: bytes))
        self.connections = Lock(Quota(capacity: connections))
    }
}
