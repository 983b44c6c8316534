import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

/// How far a request has got.
@nonexhaustive
public enum RequestState: String, Sendable, CaseIterable {
    /// It needs more approvals.
    case waiting
    /// It has its approvals, and is signed when it is made again.
    case approved
    /// An approver turned it down.
    case rejected
    /// Its time ran out before it was signed.
    case expired
    /// Its result was given: a signature, a key or addresses.
    case signed
    /// The transaction is sent again and again, until its nonce is mined.
    case sent
    /// The transaction is in a block that a reorganization could still take back.
    case mined
    /// The transaction has all its confirmations.
    case final
    /// Its cancellation has all its confirmations, so the payment will not be made.
    case cancelled
    /// A transaction that this wallet did not send has taken its nonce, so the payment will not be made.
    case replaced
    /// The node turned the transaction down, and it will not be sent again.
    case failed

    var isInOutbox: Bool { self == .sent || self == .mined }
}

/// What the wallet remembers of a request that has an idempotency key, sends a transaction, or needs approval.
public struct RequestRecord: Sendable {
    /// 32 hex digits.
    public package(set) var id: String
    /// How far it has got.
    public package(set) var state: RequestState
    /// The client that asked; nil for the operator.
    public package(set) var client: String?
    /// The name of the key that it concerns.
    public package(set) var key: String?
    /// The idempotency key that came with it.
    public package(set) var idempotencyKey: String?
    /// The hash of what was signed. For a send, it is the transaction that was mined, or else the newest.
    public package(set) var hash: String?

    package var intent: JSON?
    /// When it was first written, by the journal's clock.
    package var created: Int = 0
    /// The sequence number of its first entry; zero until it is written. Listings are in this order.
    package var firstEntry: Int = 0
    var approval: Approval?
    var send: SendRecord?

    /// Why a transaction cannot be mined as it is, if that is known.
    public var stuck: String? { state == .sent ? send?.stuck : nil }
    /// Whether what was mined did what was asked. It is false if the transaction reverted, or is the cancellation.
    public var succeeded: Bool? { send?.isCancellationMined == true ? false : send?.inclusion?.succeeded }

    package init(state: RequestState, operation: RequestOperation, by principal: Principal) {
        self.init(state: state, key: operation.keys.first?.name, by: principal)
        intent = operation.intent?.json
    }

    init(state: RequestState, key: String? = nil, by principal: Principal) {
        (id, self.state, client, self.key) = (Self.newID(), state, principal.client, key)
    }

    /// Six bytes of the time, and ten random ones. The time puts new records side by side in the journal's index.
    private static func newID() -> String {
        let id = UInt128(truncatingIfNeeded: WallClock.milliseconds) << 80 | UInt128.random(in: 0..<1 << 80)
        return withUnsafeBytes(of: id.bigEndian) { Hex.encode($0) }
    }

    /// The principal that made the request. A speed-up or a cancellation is judged by that principal's rules.
    var owner: Principal { client.map { .client($0) } ?? .operator }

    /// The request as the service and the command show it.
    package var json: JSON {
        func text(_ value: String?) -> JSON { value.map(JSON.string) ?? .null }
        var json: JSON = [
            "id": .string(id), "state": .string(state.rawValue), "client": text(client), "key": text(key),
            "idempotencyKey": text(idempotencyKey), "intent": intent ?? .null, "hash": text(hash),
            "hashes": .strings(hashes), "nonce": send.map { .integer($0.nonce) } ?? intent?["nonce"] ?? .null,
            "block": send?.inclusion.map { .integer($0.block) } ?? .null,
            "succeeded": succeeded.map(JSON.bool) ?? .null, "stuck": text(stuck),
            "reason": text(state == .failed ? send?.stuck : nil), "created": .string(WallClock.timestamp(created)),
        ]
        for member in approval?.json.memberList ?? [] { json[member.name] = member.value }
        return json
    }

    /// The hashes of all that was signed for it, oldest first.
    public var hashes: [String] { send?.attempts.map(\.hash) ?? hash.map { [$0] } ?? [] }
}

// The stored form.
extension RequestRecord {
    static let member: String = "record"

    var stored: JSON {
        .members([
            "id": .string(id), "state": .string(state.rawValue), "client": client.map(JSON.string),
            "key": key.map(JSON.string), "idempotencyKey": idempotencyKey.map(JSON.string),
            "hash": hash.map(JSON.string), "intent": intent, "created": .integer(created),
            "firstEntry": .integer(firstEntry), "approval": approval?.stored, "send": send?.stored,
        ])
    }

    init(stored field: JSONField) throws {
        let fields = try field.object()
        (id, state) = (try fields.required("id").string(), try fields.required("state").choice())
        (client, key) = (try fields["client"]?.string(), try fields["key"]?.string())
        (idempotencyKey, hash) = (try fields["idempotencyKey"]?.string(), try fields["hash"]?.string())
        (intent, approval) = (fields["intent"]?.value, try fields["approval"].map(Approval.init(stored:)))
        (created, firstEntry) = (try fields.required("created").integer(), try fields.required("firstEntry").integer())
        send = try fields["send"].map(SendRecord.init(stored:))
    }

    /// The record as an entry left it, if the entry has one.
    init?(in entry: JournalEntry?) throws {
        guard let record = try entry?.read({ try $0[Self.member].map(Self.init(stored:)) }) else { return nil }
        self = record
    }
}

/// The result of a request that is on record.
package struct Recorded<Value: Sendable>: Sendable {
    package let id: String
    package let value: Value
}
