import CofferJournal
import CofferTestSupport
import Testing

@Suite struct TimeSpanTests {
    /// `date -u -d 2024-02-29 +%s`, in milliseconds.
    private static let leapDay = 1_709_164_800_000

    @Test(arguments: [
        ("2024-02-29", 0, 86_400_000), ("2024-02-29 01:02", 3_720_000, 60_000),
        ("2024-02-29t01:02:03z", 3_723_000, 1000),
        ("2024-02-29T01:00:00+01:00", 0, 1000), ("2024-02-28T22:30:00-01:30", 0, 1000),
        ("2024-02-29T00:00:00.5Z", 500, 100), ("2024-02-29T00:00:00.123987Z", 123, 1), ("24h", -86_400_000, 1000),
    ])
    func `a time stands for all of its smallest unit`(text: String, offset: Int, length: Int) throws {
        let start = Self.leapDay + offset
        #expect(try TimeSpan(parsing: text, now: Self.leapDay).milliseconds == start...start + length - 1)
    }

    @Test(arguments: [
        "", "h", "yesterday", "01/02/2024", "2023-02-29", "2024-00-10", "2024-13-01", "2024-01-00", "2024-01-01T24:00",
        "2024-01-01T10", "2024-01-01T10:00:00.", "2024-01-01T10:00+1", "2024-01-01T10:00Zx", "-1d",
        "99999999999999999999d",
    ])
    func `what is no time, or could be two, is refused`(text: String) {
        #expect(failure { try TimeSpan(parsing: text) }?.code == .usage)
    }
}
