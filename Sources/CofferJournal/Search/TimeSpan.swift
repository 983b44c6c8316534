import CofferEncoding
import CofferPolicy
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A time as a user writes it. It stands for the whole of its smallest unit, so `2026-01-31` is that whole day.
package struct TimeSpan: Equatable {
    /// The first and the last millisecond of the span, counted from 1970 in UTC.
    package let milliseconds: ClosedRange<Int>

    /// Reads a day, an RFC 3339 time (with or without seconds and offset), or an age such as `24h`.
    package init(parsing text: String, now: Int = WallClock.milliseconds / 1000 * 1000) throws {
        let age = try? Period(parsing: text).milliseconds
        guard let span = age.map({ now - $0...now - $0 + 999 }) ?? Self.span(of: text.trimmed.uppercased()) else {
            throw CofferError(
                .usage, "\(text.quoted) is not a time", hint: "write it like 2026-01-31, 2026-01-31T12:00:00Z or 24h")
        }
        milliseconds = span
    }

    private static func span(of text: String) -> ClosedRange<Int>? {
        let form =
            #/
            (\d{4}) - (\d\d) - (\d\d)
            (?: [T\ ] ([01]\d|2[0-3]) : ([0-5]\d) (?: : ([0-5]\d) (?: \. (\d+) )? )?
                (?: Z | ([-+]) ([01]\d|2[0-3]) : ([0-5]\d) )? )?
            /#.asciiOnlyDigits()
        guard let match = text.wholeMatch(of: form) else { return nil }
        let (_, year, month, day, hour, minute, second, fraction, sign, zoneHours, zoneMinutes) = match.output
        func number(_ digits: Substring?) -> Int { digits.flatMap { Int($0) } ?? 0 }

        var date = tm()
        (date.tm_year, date.tm_mon) = (Int32(number(year) - 1900), Int32(number(month) - 1))
        date.tm_mday = Int32(number(day))
        let midnight = timegm(&date)
        // `timegm` moves a day that does not exist, such as 30 February, into another month.
        guard date.tm_mon == number(month) - 1 else { return nil }
        let zone = (number(zoneHours) * 60 + number(zoneMinutes)) * (sign == "-" ? -1 : 1)
        let seconds = midnight + (number(hour) * 60 + number(minute) - zone) * 60 + number(second)
        let decimals = fraction?.prefix(3)
        let unit = hour == nil ? 86_400_000 : second == nil ? 60_000 : [1000, 100, 10, 1][decimals?.count ?? 0]
        let start = seconds * 1000 + number(decimals) * unit
        return start...start + unit - 1
    }
}
