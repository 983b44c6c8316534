import CofferEncoding

/// A mistake that nodes do not reject, but that loses funds or makes a delegation fail.
package enum EthereumLoss: Hashable, Sendable, CustomStringConvertible {
    case burn(EthereumBurn)
    case emptyContract
    case etherToToken(EthereumAmount)
    case invalidDelegation(to: EthereumAddress)
    case delegationElsewhere(chainID: UInt256)
    case staleDelegation

    package var description: String {
        switch self {
        case .burn(let burn): burn.description
        case .emptyContract: "there is no recipient and no code, so this only pays a fee"
        case .etherToToken(let value): "\(value) goes to the token's contract as well"
        case .invalidDelegation(let delegate): "the delegation to \(delegate) has an invalid signature"
        case .delegationElsewhere(let id): "the delegation is for chain \(id), so nodes will pass over it"
        case .staleDelegation: "the sender's own delegation needs the transaction's nonce plus one to take effect"
        }
    }

    /// A grouping key: a batch's summary counts the losses of one kind together.
    package var kind: Int {
        switch self {
        case .burn(.etherToNobody), .burn(.etherToZeroAddress): 0
        case .burn: 1
        case .emptyContract: 2
        case .etherToToken: 3
        case .invalidDelegation: 4
        case .delegationElsewhere: 5
        case .staleDelegation: 6
        }
    }
}

extension EthereumTransaction {
    /// The first loss of each kind. This is cheap to compute, apart from one key recovery for each authorization.
    package var losses: [EthereumLoss] {
        var losses: [EthereumLoss] = EthereumBurn(self).map { [.burn($0)] } ?? []
        func add(_ loss: EthereumLoss) {
            if !losses.contains(where: { $0.kind == loss.kind }) { losses.append(loss) }
        }
        if to == nil, data.isEmpty, value == .zero { add(.emptyContract) }
        if to != nil, value > .zero, TokenCall(data) != nil { add(.etherToToken(value)) }
        for signed in kind.authorizations ?? [] {
            let authorization = signed.authorization
            guard let signer = signed.signer else {
                add(.invalidDelegation(to: authorization.delegate))
                continue
            }
            if authorization.chainID != .zero && authorization.chainID != chainID {
                add(.delegationElsewhere(chainID: authorization.chainID))
            }
            if signer == from && authorization.nonce <= nonce { add(.staleDelegation) }
        }
        return losses
    }
}
