import CofferSystem
import Testing

@testable import CofferJournal

struct JournalClockTests {
    @Test func `the thousandth reading of the clock takes no more stack than the first`() {
        let (clock, places) = (JournalClock(), Lock<Set<UInt>>([]))
        clock.follow {
            // A plain variable will not do, since AddressSanitizer moves those off the stack.
            let place = withUnsafeTemporaryAllocation(of: Int.self, capacity: 1) { UInt(bitPattern: $0.baseAddress) }
            places.withLock { _ = $0.insert(place) }
            return SystemClocks.now()
        }
        for _ in 0..<1000 { _ = clock.read(after: JournalTip(), pinned: nil) { nil } }
        #expect(places.withLock { $0.count } == 1)
    }
}
