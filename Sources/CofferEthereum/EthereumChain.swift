import CofferEncoding

/// A chain that Coffer knows by its id.
package struct EthereumChain: Sendable {
    package let name: String
    /// The coin in which it counts value and fees.
    package let coin: EthereumCoin

    package init?(id: UInt256?) {
        guard let chain = id.flatMap({ Self.known[$0] }) else { return nil }
        (name, coin) = (chain.name, EthereumCoin(symbol: chain.coin))
    }

    private static let known: [UInt256: (name: String, coin: String)] = [
        1: ("Ethereum mainnet", "ether"), 5: ("Goerli testnet", "ether"), 10: ("OP Mainnet", "ether"),
        56: ("BNB Smart Chain", "BNB"), 97: ("BNB Smart Chain testnet", "BNB"), 100: ("Gnosis", "xDAI"),
        130: ("Unichain", "ether"), 137: ("Polygon", "POL"), 146: ("Sonic", "S"), 250: ("Fantom", "FTM"),
        324: ("ZKsync Era", "ether"), 1337: ("a development chain", "ether"), 5000: ("Mantle", "MNT"),
        8453: ("Base", "ether"), 17_000: ("Holesky testnet", "ether"), 31_337: ("a development chain", "ether"),
        42_161: ("Arbitrum One", "ether"), 42_220: ("Celo", "CELO"), 43_113: ("Avalanche Fuji testnet", "AVAX"),
        43_114: ("Avalanche C-Chain", "AVAX"), 59_144: ("Linea", "ether"), 80_002: ("Polygon Amoy testnet", "POL"),
        81_457: ("Blast", "ether"), 84_532: ("Base Sepolia testnet", "ether"),
        421_614: ("Arbitrum Sepolia testnet", "ether"), 534_352: ("Scroll", "ether"),
        560_048: ("Hoodi testnet", "ether"), 11_155_111: ("Sepolia testnet", "ether"),
        11_155_420: ("OP Sepolia testnet", "ether"),
    ]
}

/// A chain's own coin, which has 18 decimals.
package struct EthereumCoin: Hashable, Sendable {
    package let symbol: String

    package static let ether: EthereumCoin = EthereumCoin(symbol: "ether")

    package init(symbol: String) {
        self.symbol = symbol
    }

    /// The coin of a chain that Coffer does not know is called ether, as in that chain's own tools.
    package init(ofChain id: UInt256?) {
        self = EthereumChain(id: id)?.coin ?? .ether
    }

    /// An amount in whole coins, with every digit that matters: `1.5 POL`.
    package func format(_ wei: UInt256) -> String { "\(Units.format(wei, decimals: 18)) \(symbol)" }

    /// Reads an amount in this coin, such as `1.5 POL`, or in the units of ether, which serve on every chain.
    package func amount(parsing text: String) throws -> UInt256 {
        let number = text.trimmed.dropLast(symbol.count)
        let isOwn = text.trimmed.lowercased().hasSuffix(symbol.lowercased()) && number.last?.isLetter == false
        return try EthereumAmount(parsing: isOwn ? number + "ether" : text).wei
    }
}
