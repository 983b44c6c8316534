/// Why a request was refused, as data that a program can act on.
public struct Refusal: Hashable, Sendable {
    /// What stood in the way.
    @nonexhaustive
    public enum Reason: String, Sendable, CaseIterable {
        /// No rule of the policy allows the request.
        case noRule
        /// A rule allows it, but one of its limits has no room.
        case limit
        /// A safety check, or the state of a key, forbids it.
        case `guard`
        /// The wallet is frozen.
        case frozen
        /// People must approve it first.
        case needsApproval
    }

    /// What stood in the way.
    public let reason: Reason
    /// The rule that decided the request or, where none did, the one that came nearest.
    public let rule: String?
    /// What the limit has left: an amount in the asset's smallest unit, or a number of requests.
    public let remaining: UInt256?
    /// How long until the same request could pass, if waiting can help. It is a whole number of seconds.
    public let retryAfter: Duration?
    /// The id of the request that waits for approval.
    public let request: String?

    package init(
        _ reason: Reason, rule: String? = nil, remaining: UInt256? = nil, retryAfter: Duration? = nil,
        request: String? = nil
    ) {
        (self.reason, self.rule, self.remaining, self.request) = (reason, rule, remaining, request)
        // Rounding down would send the client back just too early.
        self.retryAfter = retryAfter.map { .seconds($0.components.seconds + ($0.components.attoseconds > 0 ? 1 : 0)) }
    }
}
