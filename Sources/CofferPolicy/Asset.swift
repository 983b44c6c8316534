import CofferBitcoin
import CofferEncoding
import CofferEthereum

extension Policy {
    /// What an amount counts.
    @nonexhaustive
    public enum Asset: Hashable, Sendable, CustomStringConvertible {
        /// Wei, on a chain whose coin is ether.
        case ether
        /// The smallest unit of another Ethereum chain's own coin, such as `POL`.
        case coin(String)
        /// The smallest unit of the ERC-20 token at this address.
        case token(EthereumAddress)
        /// Satoshis, on any network.
        case bitcoin
        /// Whatever an argument of a call, or a member of typed data, stands for.
        case units
        /// Requests, of which each call of a Safe is one.
        case requests

        package init(_ coin: EthereumCoin) {
            self = coin == .ether ? .ether : .coin(coin.symbol)
        }

        /// `ether`, `bitcoin`, `units`, `requests`, a coin's symbol, or a token's address.
        public var description: String {
            switch self {
            case .ether: "ether"
            case .coin(let symbol): symbol
            case .token(let address): address.description
            case .bitcoin: "bitcoin"
            case .units: "units"
            case .requests: "requests"
            }
        }

        /// Reads an amount with its unit, or a whole number of the smallest unit.
        package func amount(in field: JSONField) throws -> UInt256 {
            guard case .string = field.value else { return try field.quantity() }
            return switch self {
            case .ether, .coin: try field.parsed(by: EthereumCoin(symbol: description).amount(parsing:))
            case .bitcoin: UInt256(try field.parsed(by: BitcoinAmount.init(parsing:)).satoshis)
            case .token: try field.parsed(by: Self.tokenAmount)
            case .units: try field.parsed { try UInt256($0) ?? EthereumAmount(parsing: $0).wei }
            case .requests: try field.quantity()
            }
        }

        /// An amount in words: `1.5 ether`, `0.01 btc`, `500 units`.
        package func format(_ amount: UInt256) -> String {
            switch self {
            case .ether, .coin: EthereumCoin(symbol: description).format(amount)
            case .token, .units: "\(amount) \(amount == 1 ? "unit" : "units")"
            case .bitcoin: Units.format(amount, decimals: 8) + " btc"
            case .requests: "\(amount) \(amount == 1 ? "request" : "requests")"
            }
        }

        private static func tokenAmount(_ text: String) throws -> UInt256 {
            guard let amount = UInt256(text.trimmed) else {
                throw CofferError(
                    .badInput, "the amount \(text.quoted) is not a whole number of the token's smallest unit",
                    hint: "write digits alone: for a token with 6 decimals, one token is 1000000")
            }
            return amount
        }
    }
}
