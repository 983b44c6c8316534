import CofferEncoding
import CofferJournal
import CofferPolicy
import CofferRecords
import CofferSystem

/// What a request's record holds of its approval: the statement, who must sign it, and who has.
struct Approval: Sendable {
    /// What never changes: the statement, and all that it is made from.
    let terms: JSON
    /// The same for all identical requests of one principal.
    let fingerprint: String
    /// When the request lapses, by the journal's clock.
    let expiry: Int
    let maxFee: UInt256?
    /// All must be met.
    var needs: [Need]
    /// Oldest first.
    var approvals: [Ballot] = []
    var rejection: Ballot?
    // These two are worked out whenever an open request is shown, and are not stored.
    var approvers: [String] = []
    var notBefore: String?

    var statement: String { terms["statement"]?.string ?? "" }

    /// Drops the approvals of those who are users no more, and takes up what the rules and the quorum ask for now.
    mutating func refresh(in manifest: Manifest) {
        needs = needs.map { $0.refreshed(in: manifest) }
        approvals.removeAll { $0.voter(in: manifest) == nil }
    }

    /// The time by the journal's clock from which the request may be carried out; nil while it lacks approvals.
    func readiness(in manifest: Manifest) -> Int? {
        var ready = 0
        for need in needs {
            let counted = approvals.filter { $0.voter(in: manifest).map(need.admits) == true }
            guard counted.count >= need.quorum else { return nil }
            ready = max(ready, counted[need.quorum - 1].clock + need.delay * 1000)
        }
        return ready
    }

    func admits(_ user: User) -> Bool { needs.contains { $0.admits(user) } }

    /// The members that a request gains where it is shown.
    var json: JSON {
        let standing: JSON = [
            "notBefore": notBefore.map(JSON.string) ?? .null, "needs": .array(needs.map(\.json)),
            "approvers": .strings(approvers), "approvals": .array(approvals.map(\.json)),
            "rejection": rejection?.json ?? .null,
        ]
        return .object(terms.memberList + standing.memberList)
    }

    var stored: JSON {
        .members([
            "terms": terms, "fingerprint": .string(fingerprint), "expiry": .integer(expiry),
            "needs": .array(needs.map(\.json)), "approvals": .array(approvals.map(\.stored)),
            "rejection": rejection?.stored,
        ])
    }
}

extension Approval {
    init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            terms: fields.required("terms").value, fingerprint: fields.required("fingerprint").string(),
            expiry: fields.required("expiry").integer(),
            maxFee: fields.required("terms").object()["maxFee"]?.quantity(),
            needs: fields.required("needs").map(Need.init(stored:)),
            approvals: fields.required("approvals").map(Ballot.init(stored:)),
            rejection: fields["rejection"].map(Ballot.init(stored:)))
    }
}

/// The approvals that one rule, or the wallet's quorum, asks for.
struct Need: Hashable, Sendable {
    /// Nil for the quorum of admins.
    let rule: String?
    let approvers: [NamePattern]
    let quorum: Int
    /// In seconds.
    let delay: Int

    var role: User.Role { rule == nil ? .admin : .approver }

    func admits(_ user: User) -> Bool {
        user.canSign(as: role) && (rule == nil || approvers.contains { $0.matches(user.name) })
    }

    /// A rule that is gone leaves the need as it was. The request is judged anew when it is made again.
    fileprivate func refreshed(in manifest: Manifest) -> Need {
        guard let rule else { return Need(quorumOf: manifest) }
        return manifest.policy.policy.rules.first { $0.name == rule }.flatMap(Need.init(of:)) ?? self
    }

    var json: JSON {
        [
            "rule": rule.map(JSON.string) ?? .null, "role": .string(role.rawValue),
            "by": .strings(rule == nil ? ["*"] : approvers.map(\.text)), "quorum": .integer(quorum),
            "delay": .integer(delay),
        ]
    }
}

extension Need {
    /// Nil for a rule that asks for no approval.
    init?(of rule: Policy.Rule) {
        guard let terms = rule.approval else { return nil }
        self.init(rule: rule.name, approvers: terms.approvers, quorum: terms.quorum, delay: terms.delay)
    }

    /// Without a quorum, what an admin proposes still takes one signature.
    init(quorumOf manifest: Manifest) {
        self.init(rule: nil, approvers: [], quorum: max(1, manifest.quorum), delay: 0)
    }

    fileprivate init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            rule: fields["rule"]?.string(),
            approvers: fields.required("by").map { try $0.parsed(by: NamePattern.init(client:)) },
            quorum: max(1, fields.required("quorum").integer()), delay: fields.required("delay").integer())
    }
}

/// One user's verified approval or rejection.
struct Ballot: Sendable {
    let user: String
    /// It tells the user from a later one of the same name.
    let generation: Int
    /// The fingerprint of the key that signed.
    let key: String
    let signature: JSON
    /// When it was given, by the journal's clock and as it is shown.
    let clock: Int, time: String

    /// The user who gave it, if they are still a user and still have that key.
    func voter(in manifest: Manifest) -> User? {
        manifest.user(named: user).flatMap { user in
            user.generation == generation && user.keys.contains { $0.fingerprint == key } ? user : nil
        }
    }

    fileprivate var json: JSON {
        ["user": .string(user), "key": .string(key), "time": .string(time), "signature": signature]
    }

    fileprivate var stored: JSON {
        .object(json.memberList + [.init("generation", .integer(generation)), .init("clock", .integer(clock))])
    }
}

extension Ballot {
    fileprivate init(stored field: JSONField) throws {
        let fields = try field.object()
        try self.init(
            user: fields.required("user").string(), generation: fields.required("generation").integer(),
            key: fields.required("key").string(), signature: fields.required("signature").value,
            clock: fields.required("clock").integer(), time: fields.required("time").string())
    }
}

extension RequestRecord {
    /// The text that people sign to approve or reject the request; nil if it never needed approval.
    public var statement: String? { approval?.statement }
    /// The names of the users who have approved it, in that order.
    public var approvedBy: [String] { approval?.approvals.map(\.user) ?? [] }
}
