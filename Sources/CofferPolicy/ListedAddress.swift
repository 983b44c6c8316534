import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// An address of either chain, as an address list holds it.
package struct ListedAddress: Hashable, Comparable, Sendable, CustomStringConvertible {
    /// A 0 and an Ethereum address, or the place from 1 of a network among `networks` and a script. It is stored.
    package let bytes: [UInt8]

    /// One network for each way of writing a Bitcoin address.
    private static let networks: [BitcoinNetwork] = [.mainnet, .testnet, .regtest]

    package init(parsing text: String) throws {
        // No Bitcoin address begins with 0, or is 40 hex digits.
        guard !text.hasPrefix("0"), text.utf8.count != 40 || Hex.decode(text) == nil else {
            bytes = [0] + (try EthereumAddress(parsing: text).bytes)
            return
        }
        guard let address = try? BitcoinAddress(parsing: text),
            let network = Self.networks.firstIndex(where: address.isValid(on:))
        else {
            throw CofferError(
                .badInput, "\(text.quoted) is no Ethereum or Bitcoin address, or its checksum is wrong",
                hint: "copy the whole address again, with its letter case")
        }
        bytes = [UInt8(network + 1)] + address.script
    }

    /// Takes up what `bytes` gave.
    package init(bytes: [UInt8]) {
        self.bytes = bytes
    }

    /// The entries that stand for a destination when coins of these types are spent.
    static func forms(of destination: Destination, coinTypes: Set<UInt32>) -> [ListedAddress] {
        switch destination {
        case .ethereum(let address): [ListedAddress(bytes: [0] + address.bytes)]
        case .bitcoin(let script):
            networks.indices.filter { index in coinTypes.allSatisfy { $0 == networks[index].coinType } }
                .map { ListedAddress(bytes: [UInt8($0 + 1)] + script) }
        }
    }

    package var destination: Destination {
        let rest = Array(bytes.dropFirst())
        return (bytes.first == 0 ? try? .ethereum(EthereumAddress(bytes: rest)) : nil) ?? .bitcoin(script: rest)
    }

    package var description: String {
        switch destination {
        case .ethereum(let address): address.description
        case .bitcoin(let script):
            Self.networks.prefix(Int(bytes.first ?? 0)).last.flatMap { BitcoinAddress(script: script, network: $0) }?
                .description ?? script.hex
        }
    }

    package static func < (left: ListedAddress, right: ListedAddress) -> Bool {
        left.bytes.lexicographicallyPrecedes(right.bytes)
    }
}
