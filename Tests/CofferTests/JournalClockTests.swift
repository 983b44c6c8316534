import CofferSystem
import Testing

@testable import CofferJournal

struct JournalClockTests {
    @Test func `the thousandth reading of the clock takes no more stack than the first`() {
        let (clock, places) = (JournalClock(), Lock<Set<UInt>>([]))
        clock.follow {
            var local = 0
            let place = withUnsafeMutablePointer(to: &local) { UInt(bitPattern: $0) }
            places.withLock { _ = $0.insert(place) }
            return SystemClocks.now()
        }
        for _ in 0..<1000 { _ = clock.read(after: JournalTip(), pinned: nil) { nil } }
        #expect(places.withLock { $0.count } == 1)
    }
}
