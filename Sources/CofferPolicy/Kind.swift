extension Policy {
    /// The kinds of request that a rule can allow. The raw value is the rule's `allow`.
    @nonexhaustive
    public enum Kind: String, Sendable, CaseIterable {
        /// A transaction of any type with a recipient and no data.
        case ethereumTransfer = "ethereum.transfer"
        /// Exactly an ERC-20 `transfer`, with no ether.
        case ethereumToken = "ethereum.token"
        /// Any other transaction with a recipient and data.
        case ethereumCall = "ethereum.call"
        /// A transaction that creates a contract.
        case ethereumDeploy = "ethereum.deploy"
        /// A personal message of EIP-191.
        case ethereumMessage = "ethereum.message"
        /// Typed data of EIP-712.
        case ethereumTypedData = "ethereum.typedData"
        /// An authorization of EIP-7702.
        case ethereumAuthorization = "ethereum.authorization"
        /// A PSBT.
        case bitcoinSpend = "bitcoin.spend"
        /// Bytes that Coffer cannot read, which escape every other rule.
        case digest
        /// Making a key.
        case createKeys = "keys.create"
        /// Asking for a key's addresses.
        case deriveAddresses = "addresses.derive"
        /// Adding to and removing from address lists.
        case editLists = "lists.edit"

        /// The fields that have a meaning in a rule of this kind, besides `name`, `clients` and `allow`.
        var fields: [String] {
            let signing = ["keys", "limit", "approval"]
            let spending = signing + ["maxAmount", "maxFee", "feeLimit"]
            let transaction = spending + ["chainIds", "maxBytes"]
            return switch self {
            case .ethereumTransfer: transaction + ["to", "via"]
            case .ethereumToken: transaction + ["token", "to", "via"]
            case .ethereumCall: transaction + ["to", "via", "functions", "where", "trailingBytes"]
            case .ethereumDeploy: transaction
            case .ethereumMessage: signing + ["prefixes", "allowHashes"]
            case .ethereumTypedData: signing + ["chainIds", "to", "primaryTypes", "where"]
            case .ethereumAuthorization: signing + ["chainIds", "to"]
            case .bitcoinSpend: spending + ["network", "to", "maxOutput"]
            case .digest: signing
            case .createKeys, .deriveAddresses: ["keys"]
            case .editLists: ["lists", "approval"]
            }
        }

        /// The conditions of a rule of this kind, in the order in which a refusal names those that fail.
        var conditions: [any Condition.Type] {
            let transaction: [any Condition.Type] = [
                RecipientCondition.self, AmountCap.self, ChainCondition.self, FeeCap.self, SizeCap.self,
                ViaCondition.self,
            ]
            let signature: [any Condition.Type] = [RecipientCondition.self, ChainCondition.self]
            return switch self {
            case .ethereumTransfer, .ethereumDeploy: transaction
            case .ethereumToken: [TokenCondition.self] + transaction
            case .ethereumCall: [CallCondition.self] + transaction
            case .ethereumMessage: [MessageCondition.self]
            case .ethereumTypedData: [TypedDataCondition.self] + signature
            case .ethereumAuthorization: signature
            case .bitcoinSpend:
                [SpendCondition.self, RecipientCondition.self, AmountCap.self, OutputCap.self, FeeCap.self]
            case .editLists: [ListCondition.self]
            case .digest, .createKeys, .deriveAddresses: []
            }
        }
    }
}
