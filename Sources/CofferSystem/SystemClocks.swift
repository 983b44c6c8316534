import CofferEncoding

/// One reading of the system's two clocks, in milliseconds.
package struct SystemClocks: Sendable {
    /// Since 1970. It can be set.
    package var wall: Int
    /// Since the boot, sleep included. It cannot be set.
    package var uptime: Int
    /// The same for all processes whose uptimes can be compared.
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

    /// Where the kernel's own account is hidden, this process counts as a boot of its own.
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
