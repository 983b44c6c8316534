import CofferEncoding
import CofferRecords
import CofferStorage
import CofferSystem

#if canImport(Glibc)
    import Glibc
#else
    import Darwin
#endif

/// A journal entry before it has its place in the chain.
package struct JournalDraft: Sendable {
    /// An object's members, without its braces. They are encoded before the journal's lock is taken.
    let members: ArraySlice<UInt8>
    let searchTerms: [SearchTerm]
    /// Who causes the entry. One that was stored counts as the operator's.
    private(set) var author: Principal.Identity = .operator
    let outcome: JournalEntry.Outcome
    /// Members that are added later, usually under the lock. Only these and the outcome can change the `JournalState`.
    package var annotations: [JSON.Member] = []
    /// What the entry can be found by, until a later entry has the same tag.
    package var tags: [JournalTag] = []

    /// `details` is an object whose members join the entry's own.
    package init(
        _ action: JournalAction, outcome: JournalEntry.Outcome = .done, keyName: String? = nil, version: Int? = nil,
        by principal: Principal, details: JSON = [:]
    ) {
        let own = JSON.members([
            "action": .string(action.name), "outcome": .string(outcome.rawValue), "key": keyName.map(JSON.string),
            "keyVersion": version.map(JSON.integer),
        ])
        self.init(stored: .object(own.memberList + Self.members(naming: principal) + details.memberList))
        author = principal.identity
    }

    package init(
        _ action: JournalAction, outcome: JournalEntry.Outcome = .done, key: Key?, by principal: Principal,
        details: JSON = [:]
    ) {
        self.init(action, outcome: outcome, keyName: key?.name, version: key?.version, by: principal, details: details)
    }

    var isClients: Bool { if case .client = author { true } else { false } }

    /// Takes up a draft that `stored` gave.
    package init(stored object: JSON) {
        var object = object
        if let stored = object["pendingTags"]?.array {
            (tags, object["pendingTags"]) = (stored.compactMap { $0.string.flatMap(Hex.decode) }, nil)
        }
        members = object.bytes.dropFirst().dropLast()
        searchTerms = SearchTerm.all(in: object.memberList)
        outcome = object["outcome"]?.string.flatMap(JournalEntry.Outcome.init) ?? .done
    }

    /// Leads to the newest entry that records a loss of entries, or the operator's word that its harm is undone.
    package static let lossTag: JournalTag = TagSpace.loss.tag([])

    /// The draft as the record that entries before it were lost.
    package func markingLoss() -> JournalDraft {
        var draft = self
        draft.tags.append(Self.lossTag)
        draft.annotations.append(JSON.Member("followsLoss", true))
        return draft
    }

    /// The draft as an object, for keeping it until the journal can take it.
    package func stored() throws -> JSON {
        var object = try (Array("{".utf8) + members + "}".utf8).withUnsafeBytes { try JSON(utf8: $0) }
        object["pendingTags"] = tags.isEmpty ? nil : .strings(tags.map(\.hex))
        return object
    }

    // Inlined into the initializer, this crashes Swift 6.3's optimizer in the fuzzer's build.
    @inline(never)
    private static func members(naming principal: Principal) -> [JSON.Member] {
        JSON.members([
            "client": principal.client.map(JSON.string), "requestId": principal.requestID.map(JSON.string),
            "subject": principal.subject.map(JSON.string),
            "user": principal.isOperator ? .string(systemUser) : principal.user.map(JSON.string),
            "role": principal.role.map { .string($0.rawValue) },
        ]).memberList
    }

    /// The account that this process runs as, or that became it through sudo.
    private static let systemUser: String = {
        let name = getpwuid(getuid()).map { String(cString: $0.pointee.pw_name) } ?? "uid \(getuid())"
        return environmentValue("SUDO_USER").map { "\(name) (sudo by \($0.prefix(64)))" } ?? name
    }()
}

extension JSON {
    /// An object's members; empty for any other value.
    package var memberList: [Member] { if case .object(let members) = self { members } else { [] } }
}
