import CofferTestSupport
import Testing

@testable import Coffer

@Suite struct JournalPageTests {
    /// Entry `n + 2` is by the client `n % 2`, and is a refusal if `n` is odd or a multiple of 1,000.
    private func journal(count: Int) throws -> Journal {
        let journal = try Wallet.inMemory().vault.journal
        try journal.append(
            (0..<count).map { number in
                JournalDraft(
                    .sign, outcome: number % 2 == 1 || number % 1000 == 0 ? .refused : .signed,
                    by: .client("client-\(number % 2)"))
            })
        return journal
    }

    private func pages(of query: JournalQuery, in journal: Journal) throws -> [[Int]] {
        var (query, pages) = (query, [[Int]]())
        repeat {
            let page = try journal.page(query)
            pages.append(page.entries.map(\.head.sequence))
            query.cursor = page.next
        } while query.cursor != nil
        return pages
    }

    @Test(arguments: JournalQuery.Order.allCases)
    func `pages give each match once, in order`(order: JournalQuery.Order) throws {
        let journal = try journal(count: 300)
        let expected = Array(stride(from: 3, through: 301, by: 2))
        for limit in [1, 32, 75, 150, 1000] {
            var query = JournalQuery()
            (query.client, query.order, query.limit) = ("client-1", order, limit)
            let pages = try pages(of: query, in: journal)
            #expect(Array(pages.joined()) == (order == .oldest ? expected : expected.reversed()))
            #expect(pages.count == (150 + limit - 1) / limit)
        }
    }

    @Test func `a page ends early when the index cannot narrow its query, and the next goes on from there`() throws {
        var query = JournalQuery()
        (query.client, query.outcome) = ("client-0", .refused)
        let pages = try pages(of: query, in: journal(count: 9001))
        #expect(pages.count == 2)
        #expect(Array(pages.joined()) == Array(stride(from: 2, through: 9002, by: 1000)))
    }
}
