import CofferEncoding

/// A transfer of ether or tokens to a place from which nobody can take them back.
package enum EthereumBurn: Hashable, Sendable, CustomStringConvertible {
    /// Ether for a new contract that has no code, which is what a transfer becomes when its `to` is left out.
    case etherToNobody
    case etherToZeroAddress
    case tokensToZeroAddress
    case tokensToTheirContract(EthereumAddress)

    /// Fails if the transaction burns nothing. A transfer of zero does not count as a burn.
    init?(_ transaction: EthereumTransaction) {
        self.init(to: transaction.to, value: transaction.value, data: transaction.data)
    }

    init?(to: EthereumAddress?, value: EthereumAmount, data: [UInt8]) {
        let sendsEther = value > .zero
        guard let to else {
            guard sendsEther, data.isEmpty else { return nil }
            self = .etherToNobody
            return
        }
        if sendsEther, to.isZero {
            self = .etherToZeroAddress
            return
        }
        guard let call = TokenCall(data), case .transfer(let tokens, _, let recipient) = call.effect
        else { return nil }
        switch tokens {
        case .units(.zero), .unitsOfID(.zero, _): return nil
        default: self.init(sending: call.token ?? to, to: recipient)
        }
    }

    /// Fails if sending `token` to `recipient` is not a known burn.
    init?(sending token: EthereumAddress?, to recipient: EthereumAddress) {
        guard recipient.isZero || recipient == token else { return nil }
        self = recipient.isZero ? .tokensToZeroAddress : .tokensToTheirContract(recipient)
    }

    package var description: String {
        switch self {
        case .etherToNobody: "there is no recipient and no code, so the ether sent is lost"
        case .etherToZeroAddress: "ether sent to the zero address is lost"
        case .tokensToZeroAddress: "tokens sent to the zero address are lost"
        case .tokensToTheirContract(let token): "tokens sent to their own contract, \(token), are most likely lost"
        }
    }
}
