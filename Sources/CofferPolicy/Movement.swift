import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// One call or payment of an intent, for a person to read.
package struct Movement: Sendable, CustomStringConvertible {
    /// Nil for a signature that moves nothing by itself, as far as Coffer can tell.
    package let asset: Policy.Asset?
    package let amount: UInt256
    package let recipient: String?
    /// One printable sentence.
    package let description: String
    /// Whether it hands the amount to the recipient, and does nothing else.
    package var isPayment: Bool = false
}

extension Intent {
    /// All that would move: a transaction's one call, each call of a Safe, or each payment of a PSBT.
    package var movements: [Movement] {
        if let spend = bitcoin {
            return spend.payments.map { Movement(satoshis: UInt256($0.amount.satoshis), to: spend.name($0.script)) }
        }
        guard let ethereum else { return [] }
        let hazards = (ethereum.typed?.safe?.hazards ?? []).map {
            Movement(asset: nil, amount: .zero, recipient: nil, description: "Beware: \($0).")
        }
        let calls = ethereum.typed?.calls ?? []
        return (calls.isEmpty ? [ethereum] : calls).map(Movement.init) + hazards
    }

    /// The most that the signer could pay in fees; nil if it pays none.
    package var fee: (asset: Policy.Asset, amount: UInt256)? {
        if let fee = bitcoin?.fee { return (.bitcoin, UInt256(fee.satoshis)) }
        guard let ethereum, ethereum.isTransaction, ethereum.via == .transaction else { return nil }
        return (Policy.Asset(ethereum.coin), ethereum.greatestFee.wei)
    }
}

extension Movement {
    package init(satoshis: UInt256, to recipient: String) {
        self.init(
            asset: .bitcoin, amount: satoshis, recipient: recipient,
            description: "Pay \(Policy.Asset.bitcoin.format(satoshis)) to \(recipient).", isPayment: true)
    }

    fileprivate init(_ intent: EthereumIntent) {
        let words =
            switch intent.action {
            case .transfer, .tokenTransfer, .call, .deploy: EthereumInspection(call: intent).summary
            case .message: "Sign a personal message of \(intent.data.count.counted("byte"))."
            case .typedData(let type, let contract, _):
                "Sign typed data of the type \(type)\(contract.map { " for the contract \($0)" } ?? "")."
            case .authorization(let delegate): "Delegate the account to the code at \(delegate)."
            case .digest: "Sign bytes that Coffer cannot read."
            }
        let asset: Policy.Asset? =
            if case .tokenTransfer(let token, _, _) = intent.action {
                .token(token)
            } else {
                intent.isTransaction ? Policy.Asset(intent.coin) : nil
            }
        self.init(
            asset: asset, amount: intent.amount, recipient: intent.to?.description,
            description: intent.via == .transaction ? words : "\(words.dropLast()), via \(intent.via).")
        switch intent.action {
        case .transfer, .tokenTransfer: isPayment = intent.delegates.isEmpty
        default: break
        }
    }
}
