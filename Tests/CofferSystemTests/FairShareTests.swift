import CofferEncoding
import CofferSystem
import Testing

@Suite struct FairShareTests {
    private let tenants: [Tenant] = (0..<5).map { Tenant(named: $0) }

    @Test func eachGreedyTenantGetsTwoThirdsOfWhatIsLeftAndTheLastUnitGoesToANewcomer() {
        var quota = Quota(capacity: 27)
        let shares = tenants.map { tenant in
            (0..<27).count { _ in (try? quota.take(1, for: tenant, of: "threads")) != nil }
        }
        #expect(shares == [18, 6, 2, 1, 0])
    }

    @Test func onlyATenantThatHasHadItsShareIsThrottled() throws {
        var quota = Quota(share: 1)
        func refusal(of tenant: Tenant) -> CofferError? {
            do { try quota.take(1, for: tenant, of: "threads") } catch { return CofferError(error) }
            return nil
        }
        #expect(refusal(of: tenants[0]) == nil)
        #expect(refusal(of: tenants[0])?.throttleSeconds == 1)
        #expect(refusal(of: tenants[1]) == nil)
        #expect(refusal(of: tenants[2]) == .busy)
        quota.add(-1, for: tenants[0])
        #expect(refusal(of: tenants[2]) == nil)
    }

    @Test func aPoolLetsGoOfAJobThatHasRun() async throws {
        final class Held: Sendable {
            let freed: Promise<Void>
            init(_ freed: Promise<Void>) { self.freed = freed }
            deinit { freed.fulfil(()) }
        }
        let freed = Promise<Void>()
        try await offloaded { [held = Held(freed)] in withExtendedLifetime(held) {} }
        #expect(freed.wait(until: Deadline(after: .seconds(30))) != nil)
    }

    @Test func tenantsTakeTurnsAndEachKeepsItsOrder() {
        var queue = FairQueue<String>()
        for (tenant, element) in [(0, "a1"), (0, "a2"), (0, "a3"), (1, "b1"), (2, "c1"), (1, "b2")] {
            queue.append(element, for: tenants[tenant])
        }
        #expect(queue.next { $0 != tenants[0] } == tenants[1])
        let order = (0..<7).map { _ in queue.removeNext() }
        #expect(order == ["a1", "b1", "c1", "a2", "b2", "a3", nil])
    }
}
