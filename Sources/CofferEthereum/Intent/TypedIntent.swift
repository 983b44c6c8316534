import CofferEncoding

/// What typed data says, and what it would move if it follows a standard that Coffer knows.
package final class TypedIntent: Hashable, Sendable {
    package let content: TypedContent
    package let safe: SafeTransaction?
    /// The calls of a Safe, or the one transfer of EIP-3009. It is empty for any other typed data.
    package let calls: [EthereumIntent]
    /// The contract's own nonce, with the payer for EIP-3009. Of the messages that share it, only one can take effect.
    package let nonce: [UInt8]?

    /// The types with which EIP-3009 moves tokens by a signature alone.
    private static let transferTypes: [String] = ["TransferWithAuthorization", "ReceiveWithAuthorization"].map {
        $0 + "(address from,address to,uint256 value,uint256 validAfter,uint256 validBefore,bytes32 nonce)"
    }

    init(_ content: TypedContent, contract: EthereumAddress?, chainID: UInt256) {
        self.content = content
        safe = SafeTransaction(content, safe: contract, chainID: chainID)
        guard let token = contract, Self.transferTypes.contains(where: content.hasType),
            case .address(let from) = content["from"], case .address(let to) = content["to"],
            case .uint(let amount) = content["value"], case .bytes(let nonce) = content["nonce"]
        else {
            (calls, self.nonce) = (safe?.calls ?? [], safe?.nonce.bigEndianBytes)
            return
        }
        let transfer = EthereumIntent(
            action: .tokenTransfer(token: token, to: to, amount: amount), from: from, chainID: chainID,
            burn: amount == .zero ? nil : EthereumBurn(sending: token, to: to), via: .eip3009)
        (calls, self.nonce) = ([transfer], from.bytes + nonce)
    }

    /// Whom the message pays or approves, by the names that the token standards use.
    var beneficiaries: [EthereumAddress] {
        ["to", "spender"].compactMap { if case .address(let address) = content[$0] { address } else { nil } }
    }

    package static func == (left: TypedIntent, right: TypedIntent) -> Bool { left.content == right.content }
    package func hash(into hasher: inout Hasher) { hasher.combine(content) }
}
