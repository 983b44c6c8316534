import CofferSystem
import CofferTestSupport
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal
@testable import CofferRecords
@testable import CofferVault

struct ConcurrencyTests {
    @Test(.timeLimit(.minutes(5)))
    func `ten thousand signatures awaited at once all return, on a bounded number of threads`() async throws {
        let shop = try Shop()
        let nonces = try await withThrowingTaskGroup(of: UInt64.self) { group in
            for nonce in 0..<UInt64(10_000) {
                let transaction = try shop.transaction(nonce: nonce)
                group.addTask { try await shop.wallet.sign(transaction, with: "hot").transaction.nonce }
            }
            return try await group.reduce(into: Set<UInt64>()) { $0.insert($1) }
        }
        #expect(nonces.count == 10_000)
        #if os(Linux)
            // The pool's threads never end, so their number now is the most that there ever were.
            #expect(try (1...32).contains(threadNames().count { $0 == "coffer.async" }))
        #endif
    }

    private func threadNames() throws -> [String] {
        try Path.names(in: "/proc/self/task").compactMap { thread in
            (try? File(path: "/proc/self/task/\(thread)/comm").readAll(limit: .keyFile))
                .map { String(decoding: $0, as: UTF8.self).trimmed }
        }
    }
}
