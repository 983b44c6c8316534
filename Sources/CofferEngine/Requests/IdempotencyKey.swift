import CofferCrypto
import CofferEncoding
import CofferJournal
import CofferRecords
import CofferStorage

/// A caller's own name for a request, under which it is carried out at most once.
package struct IdempotencyKey: Hashable, Sendable {
    /// How long a key is kept once its request was made, in milliseconds.
    static let lifetime: Int = 30 * 24 * 3600 * 1000

    package let text: String
    /// The index of the call in a JSON-RPC batch. A batch has one key, and each of its calls is bound to that key
    /// separately.
    private(set) var position: Int = 0

    package init(_ text: String) throws {
        guard (1...255).contains(text.utf8.count), text.utf8.allSatisfy({ (0x20..<0x7F).contains($0) }) else {
            throw CofferError(
                .badInput, "an idempotency key must have 1 to 255 printable ASCII characters",
                hint: "use the payment's id in your own database, or a UUID")
        }
        self.text = text
    }

    /// The key of one call of the batch that this key came with.
    package func covering(call position: Int) -> IdempotencyKey {
        var key = self
        key.position = position
        return key
    }

    /// Leads to the newest entry in which a principal used this key.
    func tag(for principal: Principal) -> JournalTag {
        Self.tag(of: text, hashing: ["use", principal.client ?? "", String(position)])
    }

    /// One of the tags of the key `text`: the space's byte, four bytes of the key's hash, and the hash of the words and
    /// the key. Since they all begin alike, a commit writes them to one page of the index.
    static func tag(of text: String, hashing words: [String]) -> JournalTag {
        let space = TagSpace.idempotencyKey
        return Array(space.tag(hashing: [text]).prefix(5)) + space.tag(hashing: words + [text]).dropFirst()
    }

    /// Reads the `Idempotency-Key` header. Stripe's clients send the key bare, and the IETF's draft puts it in quotes.
    package init(header: String) throws {
        let bytes = Array(header.trimmed.utf8)
        let (quote, backslash) = (UInt8(ascii: "\""), UInt8(ascii: "\\"))
        guard bytes.count >= 2, bytes.first == quote, bytes.last == quote else {
            try self.init(header.trimmed)
            return
        }
        var (rest, text) = (bytes.dropFirst().dropLast(), [UInt8]())
        while let byte = rest.popFirst() {
            let isEscape = byte == backslash && (rest.first == quote || rest.first == backslash)
            text.append(isEscape ? rest.removeFirst() : byte)
        }
        try self.init(String(decoding: text, as: UTF8.self))
    }
}

/// One request's claim on an idempotency key. As a precondition, it binds the key to the request's entry. If an earlier
/// entry has the key, it throws `Answered` for the same request and `conflict` for a different one.
package struct KeyClaim: AppendPrecondition {
    /// The same request was made with this key before, and its result is in `entry`.
    struct Answered: Error {
        let entry: JournalEntry
        let record: RequestRecord
    }

    let key: IdempotencyKey
    let tag: JournalTag
    private let fingerprint: String

    /// `terms` is all that the caller asked for, in a form that is equal for equal requests. The same terms for another
    /// subject are another request.
    init(_ key: IdempotencyKey, by principal: Principal, terms: JSON) {
        self.key = key
        tag = key.tag(for: principal)
        fingerprint = SHA256.hash(JSON.array([terms, principal.subject.map(JSON.string) ?? .null]).bytes).description
    }

    package var tags: [JournalTag] { [tag] }

    /// Throws as `check` would if the key is taken. If the key is free, returns the last entry that used it, such as
    /// that of a send which failed.
    @discardableResult
    func requireFree(in journal: Journal) throws -> JournalEntry? {
        guard let entry = try journal.reader.newestEntry(tagged: tag) else { return nil }
        // The store's index is not trusted. An empty commit proves that the entry is part of the chain before its
        // result is given out.
        try journal.append(AppendRequest([], preconditions: [self]))
        return entry
    }

    /// Whether an entry was written for this key and this request.
    func matches(_ entry: JournalEntry) -> Bool { entry.content["receipt"] == receipt }

    package func check(_ drafts: inout [JournalDraft], in commit: JournalCommit) throws {
        if let entry = try commit.newestEntry(tagged: tag), entry.content["receipt"]?["tag"] == .string(tag.hex),
            entry.content["result"] != nil, let record = try entry.content["request"]?.string.flatMap(commit.request),
            record.state != .failed,
            record.state.isInOutbox || commit.time.clock - entry.clock < IdempotencyKey.lifetime
        {
            guard matches(entry) else {
                throw CofferError(
                    .conflict, "the idempotency key was used for another request, \(record.id)",
                    hint: "repeat that request as it was, or give this one a key of its own")
            }
            throw Answered(entry: entry, record: record)
        }
        guard !drafts.isEmpty else { return }
        drafts[0].annotate("receipt", receipt)
        drafts[0].tags.append(tag)
    }

    private var receipt: JSON { ["tag": .string(tag.hex), "fingerprint": .string(fingerprint)] }
}
