import CofferEncoding

/// A rule's `approval`: which of its requests wait for people, and for whom.
package struct ApprovalTerms: Sendable {
    /// What may be paid without approval.
    private enum Allowance {
        case nothing
        case eachRequest(UInt256)
        case budget(Policy.Limit)
    }

    /// How long a request stays open unless its rule says otherwise, in seconds.
    package static let defaultLifetime: Int = 24 * 3600
    private static let longestLifetime: Int = 30 * 24 * 3600

    /// The users who may approve.
    package let approvers: [NamePattern]
    package let quorum: Int
    /// The seconds for which a request stays open.
    package let lifetime: Int
    /// The seconds between the last approval and the signature.
    package let delay: Int
    private let allowance: Allowance

    /// `asset` is what the rule's amounts count; nil for a rule that spends nothing.
    init(_ field: JSONField, asset: Policy.Asset?) throws {
        let fields = try field.object(allowing: ["above", "by", "quorum", "expires", "delay"])
        if let null = fields.members.first(where: { $0.value == .null }) {
            throw fields.field(null).reject("is null", hint: "give a value, or remove it")
        }
        approvers = try fields.required("by").some { try $0.parsed(by: NamePattern.init(client:)) }
        quorum = try fields["quorum"].map { Int(try $0.integer(UInt16.self)) } ?? 1
        guard quorum > 0 else { throw try fields.required("quorum").reject("is zero", hint: "give 1 or more") }
        lifetime = try fields["expires"]?.parsed(by: Period.init(parsing:)).seconds ?? Self.defaultLifetime
        guard (1...Self.longestLifetime).contains(lifetime) else {
            throw try fields.required("expires").reject("is out of range", hint: "give 1s to 30d")
        }
        delay = try fields["delay"]?.parsed(by: Period.init(parsing:)).seconds ?? 0
        guard delay < lifetime else {
            throw try fields.required("delay").reject(
                "is so long that every request would expire first", hint: "give a longer \"expires\"")
        }
        allowance = try fields["above"].map { try Self.allowance($0, in: asset) } ?? .nothing
    }

    private static func allowance(_ field: JSONField, in asset: Policy.Asset?) throws -> Allowance {
        guard let asset else {
            throw field.reject(
                "has no meaning for requests that spend nothing", hint: "remove it, and every request needs approval")
        }
        guard case .object = field.value else { return .eachRequest(try asset.amount(in: field)) }
        return .budget(try Policy.Limit(field.object(allowing: ["amount", "per"]), of: .unapproved, in: asset))
    }

    /// The rolling limit on what is paid without approval, if there is one.
    package var budget: Policy.Limit? { if case .budget(let limit) = allowance { limit } else { nil } }

    /// Whether some requests pass without approval.
    package var hasAllowance: Bool { if case .nothing = allowance { false } else { true } }

    /// Whether a request of this amount needs approval, whatever was paid before.
    package func isNeeded(for amount: UInt256) -> Bool {
        switch allowance {
        case .nothing: true
        case .eachRequest(let most): amount > most
        case .budget: false
        }
    }
}
