import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferStorage

// A request's record is a member of the newest journal entry that has the request's tag. Each change appends it whole.

/// Finds entries by their tags: in the journal as it is, or under its lock, where the answer is final.
protocol TagReader {
    func newestEntry(tagged tag: JournalTag) throws -> JournalEntry?
}

extension JournalCommit: TagReader {}

extension CheckedJournal: TagReader {
    func newestEntry(tagged tag: JournalTag) throws -> JournalEntry? { try entries(tagged: [tag])[0] }

    /// The records that these requests have now.
    func requests(_ ids: [String]) throws -> [RequestRecord] {
        try zip(ids, entries(tagged: ids.map(RequestRecord.tag))).compactMap { id, entry in
            try RequestRecord(in: entry).flatMap { $0.id == id ? $0 : nil }
        }
    }
}

extension TagReader {
    func request(_ id: String) throws -> RequestRecord? {
        try RequestRecord(in: newestEntry(tagged: RequestRecord.tag(of: id))).flatMap { $0.id == id ? $0 : nil }
    }
}

/// A list of requests in the store's index. Its tags share a prefix, and end in each request's first sequence number.
enum RequestIndex {
    /// With no client, a list has the requests of all.
    case all(client: String?)
    /// The requests that have ever been in a state. The outbox lists those that are `sent` or `mined`.
    case state(RequestState, client: String?)
    case idempotencyKey(String, client: String?)
    case hash(String)

    var prefix: JournalTag {
        let words =
            switch self {
            case .all(let client): ["all", client ?? ""]
            case .state(let state, let client): ["state", client ?? "", state.rawValue]
            case .idempotencyKey(let key, let client): ["key", client ?? "", key]
            case .hash(let hash): ["hash", hash]
            }
        return TagSpace.requestList.tag(hashing: words)
    }

    func tag(at sequence: Int) -> JournalTag { prefix + UInt64(sequence).bigEndianBytes }

    fileprivate static func lists(of record: RequestRecord?) -> [JournalTag] {
        guard let record else { return [] }
        var lists: [RequestIndex] = record.hashes.map(RequestIndex.hash)
        for client in Set([nil, record.client]) {
            lists.append(.all(client: client))
            if !record.state.isInOutbox { lists.append(.state(record.state, client: client)) }
            if let key = record.idempotencyKey { lists.append(.idempotencyKey(key, client: client)) }
        }
        return lists.map { $0.tag(at: record.firstEntry) }
    }
}

extension TagSpace {
    /// None of the words may hold a NUL.
    func tag(hashing words: [String]) -> JournalTag {
        tag(Array(SHA256.hash(Array(words.joined(separator: "\0").utf8)).bytes[..<16]))
    }
}

extension RequestRecord {
    static func tag(of id: String) -> JournalTag { TagSpace.request.tag(Hex.decode(id) ?? []) }
}

extension JournalCommit {
    /// Makes a request's first entry hold a record, new or changed, in place of any that it held.
    func write(_ record: inout RequestRecord, to draft: inout JournalDraft) throws {
        let before = record.firstEntry == 0 ? nil : try request(record.id)
        if record.firstEntry == 0 { (record.firstEntry, record.created) = (nextSequence, time.clock) }
        draft.annotate("request", .string(record.id))
        draft.annotate(RequestRecord.member, record.stored)
        let listed = RequestIndex.lists(of: before) + draft.tags
        draft.tags += ([RequestRecord.tag(of: record.id)] + RequestIndex.lists(of: record)).filter {
            !listed.contains($0)
        }
    }
}

extension JournalDraft {
    mutating func annotate(_ name: String, _ value: JSON) {
        annotations.removeAll { $0.name == name }
        annotations.append(JSON.Member(name, value))
    }

    /// The record that an earlier precondition has written.
    fileprivate func record() throws -> RequestRecord? {
        try annotations.first { $0.name == RequestRecord.member }.map { try RequestRecord(stored: JSONField($0.value)) }
    }

    /// Gives a new record what this entry says of its key, hash and intent. If the entry uses up an approval, the record
    /// continues that request's.
    func describe(_ record: inout RequestRecord) throws {
        let own = try stored()
        (record.key, record.hash, record.intent) = (own["key"]?.string, own["hash"]?.string, own["intent"])
        guard let approved = try self.record() else { return }
        (record.id, record.approval) = (approved.id, approved.approval)
        (record.firstEntry, record.created) = (approved.firstEntry, approved.created)
    }
}

/// A precondition that is one closure.
struct UnderLock: AppendPrecondition {
    var tags: [JournalTag] = []
    let body: @Sendable (inout [JournalDraft], JournalCommit) throws -> Void

    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws { try body(&drafts, commit) }
}

extension JournalAction {
    /// An entry that only changes a request's record.
    static let requestUpdate: JournalAction = JournalAction("request.update")
}
