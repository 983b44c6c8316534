#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// The time by which a wait must end.
package struct Deadline: Sendable {
    private let start: ContinuousClock.Instant = .now
    private let timeout: Duration

    package init(after timeout: Duration) {
        self.timeout = timeout
    }

    package var remaining: Duration { timeout - (.now - start) }

    /// Sleeps for a moment before another try, or returns false if the time is up.
    ///
    /// The pause does not keep growing. If it did, the caller that had waited longest would try least often, and so be
    /// the least likely to succeed.
    package func pause() -> Bool {
        let waited = ContinuousClock.now - start
        guard waited < timeout else { return false }
        usleep(waited < .milliseconds(20) ? 100 : 1000)
        return true
    }
}
