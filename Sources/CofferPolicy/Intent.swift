import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// What a request would do. The policy judges it, and the journal records it.
///
/// It is indirect because it is large, and every step of a request holds a copy.
package indirect enum Intent: Sendable {
    case ethereum(EthereumIntent)
    case bitcoin(BitcoinIntent)
    case createKey
    case deriveAddresses
    case editList(name: String)
    /// No kind of rule allows this: the proof of a Bitcoin message has the form of a spend.
    case bitcoinMessage(BitcoinAddress, network: BitcoinNetwork, length: Int)

    /// What the journal records of a request that was refused: an object of bounded size.
    package var json: JSON? {
        switch self {
        case .ethereum(let intent): intent.json
        case .bitcoin(let intent): intent.json
        case .bitcoinMessage(let address, let network, let length):
            [
                "kind": "bitcoin.message", "chain": "bitcoin", "network": .string(network.rawValue),
                "from": .string(address.description), "length": .integer(length),
            ]
        case .createKey, .deriveAddresses: nil
        case .editList(let name): ["kind": "lists.edit", "list": .string(name)]
        }
    }

    /// What the journal records of a request that was signed.
    package var signedJSON: JSON? {
        switch self {
        case .ethereum(let intent): intent.json(mostCalls: .max)
        case .bitcoin(let intent): intent.signedJSON
        default: json
        }
    }

    package var ethereum: EthereumIntent? { if case .ethereum(let intent) = self { intent } else { nil } }
    package var bitcoin: BitcoinIntent? { if case .bitcoin(let intent) = self { intent } else { nil } }

    /// The call of a request that does nothing but use up the nonce of an account or a Safe; nil for any other request.
    package var cancel: EthereumIntent? {
        guard let safe = ethereum?.typed?.safe else { return ethereum?.isCancel == true ? ethereum : nil }
        return safe.calls.count == 1 && safe.hazards.isEmpty && safe.calls[0].isCancel ? safe.calls[0] : nil
    }

    var kind: Policy.Kind? {
        switch self {
        case .ethereum(let intent):
            switch intent.action {
            case .transfer: .ethereumTransfer
            case .tokenTransfer: .ethereumToken
            case .call: .ethereumCall
            case .deploy: .ethereumDeploy
            case .message: .ethereumMessage
            case .typedData: .ethereumTypedData
            case .authorization: .ethereumAuthorization
            case .digest: .digest
            }
        case .bitcoin: .bitcoinSpend
        case .createKey: .createKeys
        case .deriveAddresses: .deriveAddresses
        case .editList: .editLists
        case .bitcoinMessage: nil
        }
    }
}
