import CofferSystem
import Testing

@Suite struct ReadWriteLockTests {
    @Test func readersShareTheLockUntilAWriterWaits() throws {
        let (lock, written) = (ReadWriteLock(), Promise<Void>())
        func admitsReader(within time: Duration) throws -> Bool {
            let entered = Promise<Void>()
            try startThread(named: "reader") { lock.withReadLock { entered.fulfil(()) } }
            return entered.wait(until: Deadline(after: time)) != nil
        }
        try lock.withReadLock {
            let isShared = try admitsReader(within: .seconds(60))
            #expect(isShared)
            try startThread(named: "writer") { lock.withWriteLock { written.fulfil(()) } }
            // Readers still get in until the writer's thread has asked for the lock.
            let deadline = Deadline(after: .seconds(10))
            while try admitsReader(within: .milliseconds(100)) { try #require(deadline.pause()) }
            #expect(written.wait(until: Deadline(after: .zero)) == nil)
        }
        #expect(written.wait(until: Deadline(after: .seconds(60))) != nil)
    }
}
