import CofferEncoding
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

    @Test(.timeLimit(.minutes(5)))
    func `a tenant's entry does not wait behind another tenant's backlog`() throws {
        let bench = try Bench()
        let journal = bench.wallet.vault.journal
        let (isHeld, mayGoOn, done) = (Promise<Void>(), Promise<Void>(), Lock(0))
        let hold = UnderLock { _, _ in
            isHeld.fulfil(())
            mayGoOn.wait()
        }
        journal.append(AppendRequest([], preconditions: [hold])) { _ in }
        isHeld.wait()
        for (client, count) in [("loud", 500), ("quiet", 1)] {
            for number in 0..<count {
                let draft = JournalDraft(.journalCheck, by: .client(client), details: ["number": .integer(number)])
                Tenant(named: client).serve {
                    journal.append(AppendRequest([draft])) { _ in
                        done.withLock { $0 += 1 }
                        done.wakeAll()
                    }
                }
            }
        }
        mayGoOn.fulfil(())
        done.wait { $0 == 501 ? () : nil }

        var entries: [JournalEntry] = []
        try journal.forEachEntry { if $0.client != nil { entries.append($0) } }
        #expect(entries.firstIndex { $0.client == "quiet" } == 1)
        #expect(entries.count { $0.commit == entries[0].commit } == 64)
        #expect(entries.filter { $0.client == "loud" }.map { $0.content["number"] } == (0..<500).map(JSON.integer))
    }

    private func threadNames() throws -> [String] {
        try Path.names(in: "/proc/self/task").compactMap { thread in
            (try? File(path: "/proc/self/task/\(thread)/comm").readAll(limit: .keyFile))
                .map { String(decoding: $0, as: UTF8.self).trimmed }
        }
    }
}
