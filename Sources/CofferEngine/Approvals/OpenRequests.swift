import CofferEncoding
import CofferJournal
import CofferRecords
import CofferSystem
import CofferVault

/// The requests that wait for approval, or have it and are not carried out yet.
///
/// A record is found through the store's index, which could lead to an older version of it. This state is folded from the
/// chain itself, so it alone says whether a request is open, and which entry holds its record.
struct OpenRequests: JournalState {
    struct Item: Sendable {
        let id: String
        let owner: String
        let fingerprint: String
        let expiry: Int
        /// The first and the newest entry that hold its record.
        let firstEntry: Int, lastEntry: Int
        let isWaiting: Bool
    }

    /// The annotations that open or renew a request, and that close all of one fingerprint.
    fileprivate static let opening: String = "opens", closing: String = "closes"
    private static let member: String = "openRequests"

    var head: JournalHead = .empty
    /// By fingerprint, oldest first. Identical requests are open side by side only where their greatest fees differ.
    private var items: [String: [Item]] = [:]
    private var nextExpiry: Int = .max

    var size: Int { items.count }

    var checkpoint: [JSON.Member] {
        items.isEmpty ? [] : [JSON.Member(Self.member, .array(all(at: .min).map(\.json)))]
    }

    /// Those that have not expired by that time, oldest first.
    func all(at clock: Int) -> [Item] {
        items.values.joined().filter { $0.expiry > clock }.sorted { $0.firstEntry < $1.firstEntry }
    }

    func matching(_ fingerprint: String, at clock: Int) -> [Item] {
        items[fingerprint]?.filter { $0.expiry > clock } ?? []
    }

    mutating func restore(from checkpoint: JSONFields) throws {
        keep(try checkpoint[Self.member]?.map(Item.init) ?? [])
    }

    mutating func apply(_ entry: JournalEntry) throws {
        if entry.clock >= nextExpiry { keep(all(at: entry.clock)) }
        if entry.content[Self.opening] != nil {
            let item = try entry.read { try Item($0.required(Self.opening)) }
            let others = items[item.fingerprint]?.filter { $0.id != item.id } ?? []
            items[item.fingerprint] = (others + [item]).sorted { $0.firstEntry < $1.firstEntry }
            nextExpiry = min(nextExpiry, item.expiry)
        }
        guard !items.isEmpty else { return }
        if let fingerprint = entry.content[Self.closing]?.string { items[fingerprint] = nil }
        // The entries that were lost may have used up any approval.
        if entry.followsLoss { keep([]) }
    }

    private mutating func keep(_ kept: [Item]) {
        (items, nextExpiry) = (Dictionary(grouping: kept, by: \.fingerprint), kept.map(\.expiry).min() ?? .max)
    }
}

extension OpenRequests.Item {
    fileprivate init(_ field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            id: fields.required("id").string(), owner: fields.required("owner").string(),
            fingerprint: fields.required("fingerprint").string(), expiry: fields.required("expiry").integer(),
            firstEntry: fields.required("firstEntry").integer(), lastEntry: fields.required("lastEntry").integer(),
            isWaiting: fields.required("waiting").bool())
    }

    fileprivate var json: JSON {
        [
            "id": .string(id), "owner": .string(owner), "fingerprint": .string(fingerprint),
            "expiry": .integer(expiry), "firstEntry": .integer(firstEntry), "lastEntry": .integer(lastEntry),
            "waiting": .bool(isWaiting),
        ]
    }
}

/// An open request, as it stands under the journal's lock.
struct OpenRequest {
    let owner: String
    var record: RequestRecord
    var approval: Approval

    /// Puts the request into an entry, as waiting or approved.
    mutating func write(to draft: inout JournalDraft, in commit: JournalCommit) throws {
        let isWaiting = approval.readiness(in: try commit.snapshot().manifest) == nil
        (record.state, record.approval) = (isWaiting ? .waiting : .approved, approval)
        try commit.write(&record, to: &draft)
        let item = OpenRequests.Item(
            id: record.id, owner: owner, fingerprint: approval.fingerprint, expiry: approval.expiry,
            firstEntry: record.firstEntry, lastEntry: commit.nextSequence, isWaiting: isWaiting)
        draft.annotate(OpenRequests.opening, item.json)
    }

    /// Ends the request. Its twins with other fees lapse with it, since all of them stand for one payment.
    mutating func close(as state: RequestState, in draft: inout JournalDraft, commit: JournalCommit) throws {
        (record.state, record.approval) = (state, approval)
        try commit.write(&record, to: &draft)
        draft.annotate(OpenRequests.closing, .string(approval.fingerprint))
    }
}

extension JournalCommit {
    /// The open requests that have a fingerprint, oldest first, with only the approvals that still count.
    func openRequests(matching fingerprint: String) throws -> [OpenRequest] {
        try state(as: OpenRequests.self).staged.matching(fingerprint, at: time.clock).map { item in
            guard let entry = try newestEntry(tagged: RequestRecord.tag(of: item.id)),
                entry.head.sequence == item.lastEntry, let record = try RequestRecord(in: entry), record.id == item.id,
                var approval = record.approval
            else {
                throw CofferError.damaged("the journal's index has lost the newest record of the request \(item.id)")
            }
            approval.refresh(in: try snapshot().manifest)
            return OpenRequest(owner: item.owner, record: record, approval: approval)
        }
    }
}

extension Engine {
    /// The requests that are open now, oldest first.
    func openRequests() throws -> [OpenRequests.Item] {
        let (open, _, time) = try vault.journal.currentState(as: OpenRequests.self)
        return open.all(at: time.clock)
    }
}

extension RequestContext {
    /// Records as they stand at this moment. No entry says that a request has expired, or has lost an approver.
    func shown(_ records: [RequestRecord]) throws -> [RequestRecord] {
        guard records.contains(where: \.state.isOpen) else { return records }
        let manifest = try self.records.snapshot().manifest
        let (open, _, time) = try journal.currentState(as: OpenRequests.self)
        return try records.map { record in
            guard record.state.isOpen, var approval = record.approval else { return record }
            var record = record
            guard open.matching(approval.fingerprint, at: time.clock).contains(where: { $0.id == record.id }) else {
                // It may have been carried out since its record was read.
                if let newest = try journal.reader.request(record.id), !newest.state.isOpen { return newest }
                record.state = .expired
                return record
            }
            approval.refresh(in: manifest)
            let ready = approval.readiness(in: manifest)
            approval.approvers = manifest.users.filter(approval.admits).map(\.name)
            if let ready, ready > time.clock {
                approval.notBefore = WallClock.timestamp(time.wall + ready - time.clock)
            }
            (record.state, record.approval) = (ready == nil ? .waiting : .approved, approval)
            return record
        }
    }
}

extension Principal {
    /// The `owner` of the requests that this principal opens.
    var requestOwner: String { client.map { "client:\($0)" } ?? user.map { "user:\($0)" } ?? "operator" }
}

extension RequestState {
    var isOpen: Bool { self == .waiting || self == .approved }
}
