import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// Where a request sends something.
package enum Destination: Hashable, Sendable {
    case ethereum(EthereumAddress)
    case bitcoin(script: [UInt8])
}

/// What the wallet has an address on record for.
package enum AddressHolder: Sendable {
    /// An active version. `coinType` is that of a Bitcoin account; a single key's script is the same on every network.
    case key(name: String, version: Int, coinType: UInt32?)
    case descriptor(label: String)
}

/// Looks an address up in the wallet's records.
package typealias AddressBook = (Destination) throws -> [AddressHolder]

/// A rule's `to`.
package struct Recipients: Sendable {
    package private(set) var keys: [NamePattern] = []
    package private(set) var descriptorLabels: Set<String> = []
    private var addresses: Set<Destination> = []

    /// An empty list admits nobody, which leaves a Bitcoin rule its change.
    init(_ field: JSONField, isBitcoin: Bool, network: BitcoinNetwork?) throws {
        _ = try field.map { try $0.parsed { try add($0, isBitcoin: isBitcoin, network: network) } }
    }

    private mutating func add(_ text: String, isBitcoin: Bool, network: BitcoinNetwork?) throws {
        if text.hasPrefix("key:") {
            keys.append(try NamePattern(key: String(text.dropFirst("key:".count))))
        } else if text.hasPrefix("descriptor:") {
            guard isBitcoin else {
                throw CofferError(
                    .badInput, "a descriptor has no Ethereum addresses", hint: "give an address, or key:NAME")
            }
            descriptorLabels.insert(try checkedName(String(text.dropFirst("descriptor:".count)), of: "descriptor"))
        } else if isBitcoin {
            addresses.insert(.bitcoin(script: try BitcoinAddress(parsing: text, network: network).script))
        } else {
            addresses.insert(.ethereum(try EthereumAddress(parsing: text)))
        }
    }

    /// `coinTypes` are those of the bitcoin being spent. A key's account is a recipient only of its own coin.
    func admits(_ destination: Destination, coinTypes: Set<UInt32> = [], book: AddressBook) throws -> Bool {
        if addresses.contains(destination) { return true }
        guard !keys.isEmpty || !descriptorLabels.isEmpty else { return false }
        return try book(destination).contains { holder in
            switch holder {
            case .key(let name, let version, let coinType):
                coinTypes.allSatisfy { $0 == coinType ?? $0 } && keys.contains { $0.matches(name, version: version) }
            case .descriptor(let label): descriptorLabels.contains(label)
            }
        }
    }
}
