import CofferEncoding
import CofferEthereum

// The values that the terms of a `Permission` take.
extension Policy {
    /// The values that a term allows: an array literal, or `.any`.
    public struct Allowed<Value: Sendable & CustomStringConvertible>: Sendable, ExpressibleByArrayLiteral {
        private let values: [Value]?

        /// Leaves the term open.
        public static var any: Allowed { Allowed(values: nil) }

        /// Allows only these.
        public static func only(_ values: [Value]) -> Allowed { Allowed(values: values) }

        /// Allows only these.
        public init(arrayLiteral values: Value...) { self.values = values }

        private init(values: [Value]?) { self.values = values }

        var texts: JSON { values.map { .strings($0.map(\.description)) } ?? "any" }
        var numbers: JSON { values.map { .array($0.map { .number($0.description) }) } ?? "any" }
    }

    /// Someone whom a request may be addressed to.
    @nonexhaustive
    public enum Recipient<Address: Sendable & CustomStringConvertible>: Sendable, CustomStringConvertible {
        /// One address.
        case address(Address)
        /// The addresses that the wallet has on record for a key.
        case key(String)
        /// The addresses that the wallet has on record for a registered Bitcoin descriptor.
        case descriptor(String)
        /// The addresses in an address list.
        case list(String)
        /// The Ethereum account that signs or, in a Safe's call, the Safe. A policy file calls it `self`.
        case sender

        /// The recipient as a policy file has it.
        public var description: String {
            switch self {
            case .address(let address): address.description
            case .key(let name): "key:\(name)"
            case .descriptor(let label): "descriptor:\(label)"
            case .list(let name): "list:\(name)"
            case .sender: "self"
            }
        }
    }

    /// A way in which funds may move.
    @nonexhaustive
    public enum Via: Sendable {
        /// By a transaction of the key.
        case transaction
        /// By a token's signed authorization of EIP-3009.
        case eip3009
        /// Out of the Safe at this address, of which the key is an owner.
        case safe(EthereumAddress)

        var text: String { if case .safe(let address) = self { "safe:\(address)" } else { "\(self)" } }
    }

    /// The most that may be spent in any stretch of time of one length. An array literal gives several, which all hold.
    public struct RollingLimit<Amount: Sendable & CustomStringConvertible>: Sendable, ExpressibleByArrayLiteral {
        private let limits: [JSON]

        /// Limits an amount. `window` must be a whole number of seconds. With `by`, each value has a window of its own.
        public init(_ amount: Amount, per window: Duration, by partition: Partition? = nil) {
            self.init("amount", .string(amount.description), per: window, by: partition)
        }

        /// Limits the number of requests.
        public static func count(_ count: Int, per window: Duration, by partition: Partition? = nil) -> RollingLimit {
            RollingLimit("count", .integer(count), per: window, by: partition)
        }

        /// No limit, which `feeLimit` must say aloud.
        public static var unlimited: RollingLimit { [] }

        /// Several limits, which must all hold.
        public init(arrayLiteral limits: RollingLimit...) { self.limits = limits.flatMap(\.limits) }

        private init(_ name: String, _ cap: JSON, per window: Duration, by partition: Partition?) {
            var limit: JSON = [name: cap, "per": window.period]
            limit["by"] = partition.map { .string($0.rawValue) }
            limits = [limit]
        }

        var json: JSON? { limits.count > 1 ? .array(limits) : limits.first }
        var feeJSON: JSON { json ?? "none" }
    }

    /// Which of a rule's requests wait for people, and for whom.
    public struct Approval: Sendable {
        private(set) var json: JSON

        /// Every request needs `quorum` of the users whom `approvers` names, where `*` stands for any characters.
        ///
        /// A request lapses once it is as old as `expires`, by default a day. It stays unsigned for `delay` after its last
        /// approval.
        public init(by approvers: [String], quorum: Int = 1, expires: Duration? = nil, delay: Duration? = nil) {
            json = .members([
                "by": .strings(approvers), "quorum": .integer(quorum), "expires": expires?.period,
                "delay": delay?.period,
            ])
        }

        /// The same, but only above an amount in the rule's asset: for each request or, with `per`, for all that nobody
        /// approved in any window of that length.
        public func above(_ amount: some CustomStringConvertible, per window: Duration? = nil) -> Approval {
            var approval = self
            let amount = JSON.string(amount.description)
            approval.json["above"] = window.map { ["amount": amount, "per": $0.period] } ?? amount
            return approval
        }
    }

    /// A limit on requests that spend nothing. Make one with `count(_:per:by:)`.
    public typealias CountLimit = RollingLimit<Int>

    /// What a call's arguments, or the members of typed data, must be: a dictionary literal by path, or `.any`.
    ///
    /// ```swift
    /// ["to": [.in([.sender])], "amountIn": [.max(1_000_000_000)]]
    /// ```
    public struct Where: Sendable, ExpressibleByDictionaryLiteral {
        let json: JSON

        /// Leaves all values open.
        public static let any: Where = Where(json: "any")

        /// Gives each path its conditions, which must all hold.
        public init(dictionaryLiteral paths: (String, [ValueCondition])...) {
            json = .object(paths.map { JSON.Member($0, .object($1.map(\.member))) })
        }

        private init(json: JSON) { self.json = json }
    }

    /// One condition on the values at a path.
    public struct ValueCondition: Sendable {
        fileprivate let member: JSON.Member

        private init(_ name: String, _ value: JSON) { member = JSON.Member(name, value) }

        /// The value is one of these addresses.
        public static func `in`(_ addresses: [Recipient<EthereumAddress>]) -> ValueCondition {
            ValueCondition("in", .strings(addresses.map(\.description)))
        }

        /// The value is none of these addresses.
        public static func notIn(_ addresses: [Recipient<EthereumAddress>]) -> ValueCondition {
            ValueCondition("notIn", .strings(addresses.map(\.description)))
        }

        /// The value is one of these.
        public static func `in`(values: [EthereumTypedData.Value]) -> ValueCondition {
            ValueCondition("in", .array(values.map(\.written)))
        }

        /// The value is none of these.
        public static func notIn(values: [EthereumTypedData.Value]) -> ValueCondition {
            ValueCondition("notIn", .array(values.map(\.written)))
        }

        /// The value is an integer of at least this.
        public static func min(_ least: EthereumTypedData.Value) -> ValueCondition {
            ValueCondition("min", least.written)
        }

        /// The value is an integer of at most this.
        public static func max(_ most: EthereumTypedData.Value) -> ValueCondition {
            ValueCondition("max", most.written)
        }

        /// The values of all requests together stay within a rolling limit.
        public static func limit(_ limit: RollingLimit<UInt256>) -> ValueCondition {
            ValueCondition("limit", limit.json ?? [])
        }
    }
}

extension Policy.SharedLimit {
    /// Makes one limit over the rules with these names, in which `*` stands for any characters.
    public init<Amount>(name: String, rules: [String], limit: Policy.RollingLimit<Amount>) throws {
        var json: JSON = ["name": .string(name), "rules": .strings(rules)]
        for term in try JSONField(limit.json ?? .null, path: "limit").object().members { json[term.name] = term.value }
        try self.init(json: JSONField(json))
    }
}

extension Duration {
    /// As a policy file has it. A fraction of a second is left for the policy's own check to reject.
    fileprivate var period: JSON {
        let (seconds, fraction) = components
        return .string(fraction != 0 ? "\(self)" : seconds % 3600 == 0 ? "\(seconds / 3600)h" : "\(seconds)s")
    }
}
