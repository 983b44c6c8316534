import CofferEncoding

/// One reading of the system's two clocks, in milliseconds.
package struct SystemClocks: Sendable {
    /// The time since 1970. An administrator can set this clock, so it can jump either way.
    package var wall: Int
    /// The time since the boot, sleep included. Nobody can set this clock.
    package var uptime: Int
    /// Identifies the boot that `uptime` counts from. Two uptimes can be compared only if their boots are equal.
    package let boot: String

    package init(wall: Int, uptime: Int, boot: String) {
        (self.wall, self.uptime, self.boot) = (wall, uptime, boot)
    }

    @Sendable package static func now() -> SystemClocks {
        SystemClocks(
            wall: WallClock.milliseconds,
            uptime: start.uptime + (ContinuousClock.now - start.instant).wholeMilliseconds,
            boot: start.boot)
    }

    /// The boot and the uptime when this process first read them. If the kernel's values cannot be read, the process
    /// makes up a boot id, so that no other process compares uptimes with it.
    private static let start: (boot: String, uptime: Int, instant: ContinuousClock.Instant) = {
        func firstWord(of path: String) -> String? {
            (try? File(path: path).readAll(limit: .keyFile))
                .map { String(decoding: $0.prefix { !$0.isASCIISpace }, as: UTF8.self) }
        }
        guard let boot = firstWord(of: "/proc/sys/kernel/random/boot_id"),
            let seconds = firstWord(of: "/proc/uptime").flatMap(Double.init)
        else { return ("process-\(UInt64.random(in: .min ... .max))", 0, .now) }
        return (boot, Int(seconds * 1000), .now)
    }()
}
