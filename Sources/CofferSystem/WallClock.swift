#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

package enum WallClock {
    /// Milliseconds since 1970. The system's clock can be set, so this can go back.
    package static var milliseconds: Int {
        var now = timespec()
        clock_gettime(CLOCK_REALTIME, &now)
        return now.tv_sec * 1000 + now.tv_nsec / 1_000_000
    }

    /// The time as RFC 3339 text in UTC, to the millisecond.
    package static func timestamp(_ milliseconds: Int) -> String {
        var (seconds, parts) = (time_t(milliseconds / 1000), tm())
        gmtime_r(&seconds, &parts)
        let text = String(unsafeUninitializedCapacity: 40) { buffer in
            buffer.withMemoryRebound(to: CChar.self) { text in
                text.baseAddress.map { strftime($0, text.count, "%FT%T", &parts) } ?? 0
            }
        }
        return "\(text).\(String(1000 + milliseconds.magnitude % 1000).dropFirst())Z"
    }
}

extension Duration {
    package var wholeMilliseconds: Int {
        Int(components.seconds) * 1000 + Int(components.attoseconds / 1_000_000_000_000_000)
    }
    package var wholeMicroseconds: Int {
        Int(components.seconds) * 1_000_000 + Int(components.attoseconds / 1_000_000_000_000)
    }
}
