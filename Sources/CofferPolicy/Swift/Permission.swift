import CofferBitcoin
import CofferEncoding
import CofferEthereum

extension Policy {
    /// A kind of request with its terms, for writing a rule in Swift.
    ///
    /// Each term is the field of a policy file that has its name, and nil leaves the field out. A policy checks its rules
    /// as it checks a file's, so a term that must say what it leaves open takes `.any`, and `feeLimit` takes `.unlimited`.
    public struct Permission: Sendable {
        fileprivate let kind: Kind
        /// Written as a policy file has them, so that both ways of making a rule pass the same checks.
        fileprivate var terms: JSON

        private init(_ kind: Kind, _ terms: KeyValuePairs<String, JSON?> = [:]) {
            (self.kind, self.terms) = (kind, .members(terms))
        }

        /// Transactions of any type with a recipient and no data.
        public static func ethereumTransfer(
            chainIDs: Allowed<UInt256>? = nil, to: Allowed<Recipient<EthereumAddress>>? = nil, via: [Via]? = nil,
            maxAmount: EthereumAmount? = nil, maxFee: EthereumAmount? = nil, maxBytes: Int? = nil,
            limit: RollingLimit<EthereumAmount>? = nil, feeLimit: RollingLimit<EthereumAmount>? = nil
        ) -> Permission {
            Permission(
                .ethereumTransfer,
                [
                    "chainIds": chainIDs?.numbers, "to": to?.texts, "via": texts(via), "maxAmount": text(maxAmount),
                    "maxFee": text(maxFee), "maxBytes": maxBytes.map(JSON.integer), "limit": limit?.json,
                    "feeLimit": feeLimit?.feeJSON,
                ])
        }

        /// ERC-20 transfers of one token, with no ether. Amounts are in the token's smallest unit.
        public static func ethereumToken(
            _ token: EthereumAddress, chainIDs: Allowed<UInt256>? = nil, to: Allowed<Recipient<EthereumAddress>>? = nil,
            via: [Via]? = nil, maxAmount: UInt256? = nil, maxFee: EthereumAmount? = nil, maxBytes: Int? = nil,
            limit: RollingLimit<UInt256>? = nil, feeLimit: RollingLimit<EthereumAmount>? = nil
        ) -> Permission {
            Permission(
                .ethereumToken,
                [
                    "token": text(token), "chainIds": chainIDs?.numbers, "to": to?.texts, "via": texts(via),
                    "maxAmount": text(maxAmount), "maxFee": text(maxFee), "maxBytes": maxBytes.map(JSON.integer),
                    "limit": limit?.json, "feeLimit": feeLimit?.feeJSON,
                ])
        }

        /// Calls of contracts. One that moves or approves tokens is allowed only if `functions` has its signature.
        public static func ethereumCall(
            chainIDs: Allowed<UInt256>? = nil, to: Allowed<Recipient<EthereumAddress>>? = nil, via: [Via]? = nil,
            functions: Allowed<String>? = nil, where filters: Where? = nil, trailingBytes: Int? = nil,
            maxAmount: EthereumAmount? = nil, maxFee: EthereumAmount? = nil, maxBytes: Int? = nil,
            limit: RollingLimit<EthereumAmount>? = nil, feeLimit: RollingLimit<EthereumAmount>? = nil
        ) -> Permission {
            Permission(
                .ethereumCall,
                [
                    "chainIds": chainIDs?.numbers, "to": to?.texts, "via": texts(via), "functions": functions?.texts,
                    "where": filters?.json, "trailingBytes": trailingBytes.map(JSON.integer),
                    "maxAmount": text(maxAmount),
                    "maxFee": text(maxFee), "maxBytes": maxBytes.map(JSON.integer), "limit": limit?.json,
                    "feeLimit": feeLimit?.feeJSON,
                ])
        }

        /// Transactions that create a contract.
        public static func ethereumDeploy(
            chainIDs: Allowed<UInt256>? = nil, maxAmount: EthereumAmount? = nil, maxFee: EthereumAmount? = nil,
            maxBytes: Int? = nil, limit: RollingLimit<EthereumAmount>? = nil,
            feeLimit: RollingLimit<EthereumAmount>? = nil
        ) -> Permission {
            Permission(
                .ethereumDeploy,
                [
                    "chainIds": chainIDs?.numbers, "maxAmount": text(maxAmount), "maxFee": text(maxFee),
                    "maxBytes": maxBytes.map(JSON.integer), "limit": limit?.json, "feeLimit": feeLimit?.feeJSON,
                ])
        }

        /// Personal messages, except those of exactly 32 bytes.
        public static let ethereumMessage: Permission = Permission(.ethereumMessage)

        /// Personal messages that begin with one of `prefixes`. One of exactly 32 bytes could be the hash of a Safe's
        /// transaction, and needs `allowHashes`.
        public static func ethereumMessage(
            prefixes: Allowed<String>, allowHashes: Bool = false, limit: CountLimit? = nil
        )
            -> Permission
        {
            Permission(
                .ethereumMessage,
                ["prefixes": prefixes.texts, "allowHashes": allowHashes ? true : nil, "limit": limit?.json])
        }

        /// Typed data, where `to` is the verifying contract. A permit or a `SafeTx` is allowed only if `primaryTypes` names it.
        public static func ethereumTypedData(
            chainIDs: Allowed<UInt256>? = nil, to: Allowed<Recipient<EthereumAddress>>? = nil,
            primaryTypes: Allowed<String>? = nil, where filters: Where? = nil, limit: CountLimit? = nil
        ) -> Permission {
            Permission(
                .ethereumTypedData,
                [
                    "chainIds": chainIDs?.numbers, "to": to?.texts, "primaryTypes": primaryTypes?.texts,
                    "where": filters?.json, "limit": limit?.json,
                ])
        }

        /// EIP-7702 authorizations, where `to` is the delegate.
        public static func ethereumAuthorization(
            chainIDs: Allowed<UInt256>? = nil, to: Allowed<Recipient<EthereumAddress>>? = nil, limit: CountLimit? = nil
        ) -> Permission {
            Permission(.ethereumAuthorization, ["chainIds": chainIDs?.numbers, "to": to?.texts, "limit": limit?.json])
        }

        /// PSBTs, where `to` must admit every output that is not proven change. `maxAmount` caps their sum, and `maxOutput`
        /// each one. A `network` of nil stands for any.
        public static func bitcoinSpend(
            network: BitcoinNetwork?, to: Allowed<Recipient<BitcoinAddress>>? = nil, maxAmount: BitcoinAmount? = nil,
            maxOutput: BitcoinAmount? = nil, maxFee: BitcoinAmount? = nil, limit: RollingLimit<BitcoinAmount>? = nil,
            feeLimit: RollingLimit<BitcoinAmount>? = nil
        ) -> Permission {
            Permission(
                .bitcoinSpend,
                [
                    "network": .string(network?.rawValue ?? "any"), "to": to?.texts, "maxAmount": text(maxAmount),
                    "maxOutput": text(maxOutput), "maxFee": text(maxFee), "limit": limit?.json,
                    "feeLimit": feeLimit?.feeJSON,
                ])
        }

        /// Bytes that Coffer cannot read. They could be any transaction, so they escape every other rule.
        public static let digest: Permission = Permission(.digest)

        /// Bytes that Coffer cannot read, only so many times.
        public static func digest(limit: CountLimit) -> Permission { Permission(.digest, ["limit": limit.json]) }

        /// Making keys, under the names that the rule gives.
        public static let createKeys: Permission = Permission(.createKeys)
        /// Asking for addresses.
        public static let deriveAddresses: Permission = Permission(.deriveAddresses)

        /// Adding to and removing from these address lists. The rule names no keys.
        public static func editLists(_ names: [String]) -> Permission {
            Permission(.editLists, ["lists": .strings(names)])
        }

        private static func text(_ value: (some CustomStringConvertible)?) -> JSON? {
            value.map { .string($0.description) }
        }

        private static func texts(_ ways: [Via]?) -> JSON? { ways.map { .strings($0.map(\.text)) } }
    }
}

extension Policy.Rule {
    /// Makes a rule. In a name of `clients` or `keys`, `*` stands for any characters.
    ///
    /// A key's name covers all of its versions, and `NAME@VERSION` one.
    public init(
        name: String, clients: [String], keys: [String] = [], allow permission: Policy.Permission,
        approval: Policy.Approval? = nil
    ) throws {
        var json = JSON.members([
            "name": .string(name), "clients": .strings(clients), "keys": keys.isEmpty ? nil : .strings(keys),
            "allow": .string(permission.kind.rawValue),
        ])
        for term in try JSONField(permission.terms).object().members { json[term.name] = term.value }
        json["approval"] = approval?.json
        try self.init(json: JSONField(json))
    }
}
