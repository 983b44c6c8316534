import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferStorage

// Requests have no table of their own. Each change to a request appends its whole record to the journal, tagged with
// the request's id, so the newest entry with that tag holds the current record.

/// Finds entries by their tags. `CheckedJournal` does so without a lock, so its answer may be out of date.
/// `JournalCommit` does so under the journal's lock, where the answer is final.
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

/// One list of requests, kept as tags in the store's index. A list's tags share a prefix, and each ends in the sequence
/// number of a request's first entry, so they sort by age.
enum RequestIndex {
    /// Every request of one client, or of all clients if `client` is nil.
    case all(client: String?)
    /// The requests that have ever been in a state. `sent` and `mined` have no such list, because the outbox knows
    /// those.
    case state(RequestState, client: String?)
    case idempotencyKey(String, client: String?)
    case hash(String)

    var prefix: JournalTag {
        switch self {
        case .all(let client): TagSpace.requestList.tag(hashing: ["all", client ?? ""])
        case .state(let state, let client): TagSpace.requestList.tag(hashing: ["state", client ?? "", state.rawValue])
        case .idempotencyKey(let key, let client): IdempotencyKey.tag(of: key, hashing: ["list", client ?? ""])
        case .hash(let hash): TagSpace.requestList.tag(hashing: ["hash", hash])
        }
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
    /// A tag made from a hash of the words. They are joined with NULs, so none may contain one.
    func tag(hashing words: [String]) -> JournalTag {
        tag(Array(SHA256.hash(Array(words.joined(separator: "\0").utf8)).bytes[..<16]))
    }
}

extension RequestRecord {
    static func tag(of id: String) -> JournalTag { TagSpace.request.tag(Hex.decode(id) ?? []) }
}

extension JournalCommit {
    /// Stores a new or changed record in `draft`, and tags the entry for each list that the request has joined. `draft`
    /// must be the first of its `AppendRequest`.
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

    /// Fills in a new record's key, hash and intent from this entry. If the entry uses up an approval, the record takes
    /// over the approved request's id, so that the two are one request.
    func describe(_ record: inout RequestRecord) throws {
        let own = try stored()
        (record.key, record.hash, record.intent) = (own["key"]?.string, own["hash"]?.string, own["intent"])
        guard let approved = try self.record() else { return }
        (record.id, record.approval) = (approved.id, approved.approval)
        (record.firstEntry, record.created) = (approved.firstEntry, approved.created)
    }
}

/// A precondition that is written as a closure, which runs under the journal's lock.
struct UnderLock: AppendPrecondition {
    var tags: [JournalTag] = []
    let body: @Sendable (inout [JournalDraft], JournalCommit) throws -> Void

    func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws { try body(&drafts, commit) }
}

extension JournalAction {
    /// An entry that only changes a request's record.
    static let requestUpdate: JournalAction = JournalAction("request.update")
}
