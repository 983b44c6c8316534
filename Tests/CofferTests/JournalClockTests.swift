import CofferSystem
import Foundation
import Testing

@testable import CofferJournal

struct JournalClockTests {
    @Test func `the thousandth reading of the clock takes no more stack than the first`() {
        let (clock, depths) = (JournalClock(), Lock<Set<Int>>([]))
        clock.follow {
            // It counts frames, since under AddressSanitizer a variable's address says nothing of the stack's depth.
            let depth = Thread.callStackReturnAddresses.count
            depths.withLock { _ = $0.insert(depth) }
            return SystemClocks.now()
        }
        for _ in 0..<1000 { _ = clock.read(after: JournalTip(), pinned: nil) { nil } }
        #expect(depths.withLock { $0.count } == 1)
    }
}
