import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage
import CofferVault

/// Asks for one request's record. To a client, the requests of others do not exist.
package struct RequestStatusRequest: Request {
    let id: String

    package init(_ id: String) {
        self.id = id.trimmed.lowercased()
    }

    package func perform(in context: RequestContext) throws -> RequestRecord {
        let client = try context.visibleClient()
        guard id.utf8.count == 32, let record = try context.journal.reader.request(id),
            client == nil || record.client == client
        else {
            throw CofferError(.notFound, "there is no request \(id.quoted)", advice: "\(.findRequest)")
        }
        return try context.shown([record])[0]
    }
}

/// Some records, newest first.
package struct RequestPage: Sendable {
    package let records: [RequestRecord]
    /// Where the next page begins; nil after the last. A page's work is bounded, so a short one need not be the last.
    package let next: String?

    package var json: JSON { ["requests": .array(records.map(\.json)), "next": next.map(JSON.string) ?? .null] }

    /// Without the members that can each be a megabyte, for a reader that asks every few seconds.
    package var briefJSON: JSON {
        var json = json
        json["requests"] = .array(
            (json["requests"]?.array ?? []).map { request in
                .object(request.memberList.filter { !["payload", "statement", "difference"].contains($0.name) })
            })
        return json
    }
}

/// Asks for a page of the requests that the principal can see.
package struct RequestListRequest: Request {
    package static let limits: ClosedRange<Int> = 1...1000
    /// The most records that are read for one page.
    private static let maxRecordsRead: Int = 4000
    /// A request that needs approval holds its whole payload. So records are read a few at a time, and a page ends once
    /// its payloads and statements have this many bytes.
    private static let chunkSize: Int = 64, maxBytes: Int = 4 << 20

    package var state: RequestState?
    package var idempotencyKey: String?
    package var hash: String?
    package var cursor: String?
    package var limit: Int

    package init(
        state: RequestState? = nil, idempotencyKey: String? = nil, hash: String? = nil, cursor: String? = nil,
        limit: Int = 100
    ) {
        (self.state, self.idempotencyKey, self.cursor, self.limit) = (state, idempotencyKey, cursor, limit)
        self.hash = hash?.trimmed.lowercased()
    }

    package func perform(in context: RequestContext) throws -> RequestPage {
        let (client, reader) = (try context.visibleClient(), context.journal.reader)
        guard var end = cursor.map(Int.init) ?? .max, end > 0 else {
            throw CofferError(.badInput, "that is not a cursor", hint: "give the \"next\" of the page before")
        }
        func isWanted(_ record: RequestRecord) -> Bool {
            (client == nil || record.client == client) && (state == nil || record.state == state)
                && (idempotencyKey == nil || record.idempotencyKey == idempotencyKey)
                && hash.map(record.hashes.contains) ?? true
        }
        let read: (_ end: Int) throws -> (records: [RequestRecord], last: Int?)
        if state?.isInOutbox == true, hash == nil, idempotencyKey == nil {
            read = { end in
                (
                    try context.engine.outbox.records().filter { $0.firstEntry < end }.sorted {
                        $0.firstEntry > $1.firstEntry
                    }, nil
                )
            }
        } else if state?.isOpen == true, hash == nil, idempotencyKey == nil {
            // The index lists every request that ever waited, and those that are open are few.
            let open = try context.engine.openRequests().filter {
                client == nil || $0.owner == context.principal.requestOwner
            }
            read = { end in
                let items = open.prefix { $0.firstEntry < end }.suffix(Self.chunkSize)
                return (try reader.requests(items.reversed().map(\.id)), items.first?.firstEntry)
            }
        } else {
            read = { try reader.requests(in: index(for: client), before: $0, limit: min(limit + 1, Self.chunkSize)) }
        }
        var (found, recordsRead, bytes) = ([RequestRecord](), 0, 0)
        while true {
            let (records, last) = try read(end)
            for record in try context.shown(records) where isWanted(record) {
                guard found.count < limit, bytes < Self.maxBytes else {
                    return RequestPage(records: found, next: found.last.map { String($0.firstEntry) })
                }
                found.append(record)
                bytes += record.approval?.terms.bytes.count ?? 0
            }
            guard let last else { return RequestPage(records: found, next: nil) }
            (end, recordsRead) = (last, recordsRead + Self.chunkSize)
            guard recordsRead < Self.maxRecordsRead else { return RequestPage(records: found, next: String(end)) }
        }
    }

    /// The shortest list that holds every match. Expiring writes no entry, so expired requests are found in the list of
    /// waiting ones.
    private func index(for client: String?) -> RequestIndex {
        if let hash { return .hash(hash) }
        if let idempotencyKey { return .idempotencyKey(idempotencyKey, client: client) }
        return state.map { .state($0 == .expired ? .waiting : $0, client: client) } ?? .all(client: client)
    }
}

extension CheckedJournal {
    /// Up to `limit` requests of a list whose first entry is before `end`, newest first. `last` is the `end` for the
    /// next call, or nil if the list has no more.
    fileprivate func requests(in index: RequestIndex, before end: Int, limit: Int) throws -> (
        records: [RequestRecord], last: Int?
    ) {
        let tags = try tags(from: index.tag(at: 0), through: index.tag(at: end - 1), descending: true, limit: limit)
            .map(\.tag)
        let ids = try entries(tagged: tags).compactMap { $0?.content["request"]?.string }
        let last = tags.last.map { $0.suffix(8).reduce(0) { $0 << 8 | Int($1) } }
        return (try requests(ids), tags.count == limit ? last.flatMap { (1..<end).contains($0) ? $0 : nil } : nil)
    }
}

extension Engine {
    /// The first journal entry that a kept idempotency key, an open request or a send that is not final still needs, if
    /// any does.
    package func oldestEntryNeededByRequests() throws -> Int? {
        let cutoff = try vault.journal.time().clock - IdempotencyKey.lifetime
        var oldest = try (outbox.records().map(\.firstEntry) + openRequests().map(\.firstEntry)).min()
        var end: Int? = .max
        while let before = end {
            let (records, last) = try vault.journal.reader.requests(in: .all(client: nil), before: before, limit: 1000)
            // A request that waited for approval got its key up to a lifetime after its first entry.
            // A payment whose hash reached nobody is kept as long, since it is the answer to a repeat.
            for record in records
            where record.idempotencyKey != nil || record.state == .final && record.send?.answer != .given {
                let latest = record.created + (record.approval == nil ? 0 : IdempotencyKey.lifetime)
                if latest > cutoff { oldest = min(oldest ?? .max, record.firstEntry) }
            }
            end = records.last.map { $0.created + IdempotencyKey.lifetime > cutoff } ?? true ? last : nil
        }
        return oldest
    }
}

extension RequestContext {
    /// The client whose requests the principal may see, or nil if it may see everyone's. A client or user that has been
    /// removed is refused.
    func visibleClient() throws -> String? {
        let snapshot = try records.snapshot()
        _ = try principal.client == nil ? snapshot.overseen(by: principal) : snapshot.seen(by: principal)
        return principal.client
    }
}
