import CofferSystem

/// A thread-safe cache for elliptic-curve results that several inputs share, such as inputs that spend from one
/// address.
final class BoundedCache<Key: Hashable & Sendable, Value: Sendable>: Sendable {
    private let values: Lock<[Key: Value]> = Lock([:])

    /// The cache stops growing at this many entries, so that its memory is bounded.
    private static var limit: Int { 16_384 }

    /// `make` runs outside the lock, so that threads do not wait for each other.
    func value(for key: Key, make: () throws -> Value) rethrows -> Value {
        if let known = values.withLock({ $0[key] }) { return known }
        let value = try make()
        values.withLock { if $0.count < Self.limit { $0[key] = value } }
        return value
    }
}
