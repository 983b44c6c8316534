import CofferEncoding
import CofferSystem

/// A limit on the memory that all requests together hold in bodies and long responses.
final class MemoryBudget: Sendable {
    /// Each request may hold this much outside the budget, so that large requests cannot crowd out ordinary ones.
    static let allowance: Int = 16 << 10

    private let capacity: Int
    private let used: Lock<Int> = Lock(0)

    init(capacity: Int) {
        self.capacity = capacity
    }

    func grow(from old: Int, to new: Int) throws {
        guard new > Self.allowance else { return }
        try used.withLock { used in
            let more = new - max(old, Self.allowance)
            guard used + more <= capacity else { throw CofferError.busy }
            used += more
        }
    }

    func change(from old: Int, to new: Int) {
        let more = max(new, Self.allowance) - max(old, Self.allowance)
        if more != 0 { used.withLock { $0 += more } }
    }
}
