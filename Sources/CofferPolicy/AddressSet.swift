import CofferBitcoin
import CofferEncoding
import CofferEthereum

/// Where a request sends something.
package enum Destination: Hashable, Sendable {
    case ethereum(EthereumAddress)
    case bitcoin(script: [UInt8])

    /// The address or script in hex, which has one spelling on every network.
    package var hex: String {
        switch self {
        case .ethereum(let address): address.bytes.hex
        case .bitcoin(let script): script.hex
        }
    }
}

/// What the wallet has an address on record for.
package enum AddressHolder: Sendable {
    /// An active version. `coinType` is that of a Bitcoin account; a single key's script is the same on every network.
    case key(name: String, version: Int, coinType: UInt32?)
    /// A descriptor whose key of ours is active.
    case descriptor(label: String, coinType: UInt32?)
}

/// All that a policy needs to know of the wallet.
package protocol AddressBook {
    func holders(of destination: Destination) throws -> [AddressHolder]
    /// Nil if there is no such list.
    func list(_ name: String, contains address: ListedAddress) throws -> Bool?
}

/// The book for questions that are about no address.
package struct EmptyAddressBook: AddressBook {
    package init() {}

    package func holders(of destination: Destination) -> [AddressHolder] { [] }
    package func list(_ name: String, contains address: ListedAddress) -> Bool? { nil }
}

/// Addresses, and names that stand for some: `self`, `key:NAME`, `descriptor:LABEL` and `list:NAME`.
package struct AddressSet: Sendable {
    enum Membership: Equatable {
        case member, outsider
        /// It cannot be told, since this list does not exist.
        case unknown(list: String)
    }

    package private(set) var keys: Set<NamePattern> = []
    package private(set) var descriptorLabels: Set<String> = []
    package private(set) var lists: Set<String> = []
    private(set) var addresses: Set<Destination> = []
    private var hasSelf: Bool = false

    /// Whether the set holds only addresses that are written out.
    var isLiteral: Bool { keys.isEmpty && descriptorLabels.isEmpty && lists.isEmpty && !hasSelf }

    mutating func insert(ethereum text: String) throws {
        guard !text.hasPrefix("descriptor:") else {
            throw CofferError(.badInput, "a descriptor has no Ethereum addresses", hint: "give an address, or key:NAME")
        }
        if text == "self" {
            hasSelf = true
        } else if try !insert(name: text) {
            addresses.insert(.ethereum(try EthereumAddress(parsing: text)))
        }
    }

    mutating func insert(bitcoin text: String, network: BitcoinNetwork?) throws {
        guard try !insert(name: text) else { return }
        addresses.insert(.bitcoin(script: try BitcoinAddress(parsing: text, network: network).script))
    }

    /// Takes a list, or an address of either chain.
    mutating func insert(listOrAddress text: String) throws {
        guard try !(text.hasPrefix("list:") && insert(name: text)) else { return }
        addresses.insert(try ListedAddress(parsing: text).destination)
    }

    /// Returns false if the text is not a name with its prefix.
    private mutating func insert(name text: String) throws -> Bool {
        guard let colon = text.firstIndex(of: ":") else { return false }
        let name = String(text[colon...].dropFirst())
        switch text[..<colon] {
        case "key": keys.insert(try NamePattern(key: name))
        case "descriptor": descriptorLabels.insert(try checkedName(name, of: "descriptor"))
        case "list": lists.insert(try checkedName(name, of: "list"))
        default: return false
        }
        return true
    }

    /// `account` is what `self` stands for. `coinTypes` are those of the bitcoin being spent: a key's account, or an
    /// address in a list, is a member only for its own coin. With none, it is a member for any.
    func membership(
        of destination: Destination, account: EthereumAddress? = nil, coinTypes: Set<UInt32> = [],
        in book: any AddressBook
    ) throws -> Membership {
        if addresses.contains(destination) || hasSelf && account.map(Destination.ethereum) == destination {
            return .member
        }
        var missing: String?
        for list in lists {
            for address in ListedAddress.forms(of: destination, coinTypes: coinTypes) {
                guard let isListed = try book.list(list, contains: address) else {
                    missing = min(list, missing ?? list)
                    break
                }
                if isListed { return .member }
            }
        }
        let holders = try keys.isEmpty && descriptorLabels.isEmpty ? [] : book.holders(of: destination)
        let isHeld = holders.contains { holder in
            switch holder {
            case .key(let name, let version, let coinType):
                coinTypes.allSatisfy { $0 == coinType ?? $0 } && keys.contains { $0.matches(name, version: version) }
            case .descriptor(let label, let coinType):
                coinTypes.allSatisfy { $0 == coinType ?? $0 } && descriptorLabels.contains(label)
            }
        }
        return isHeld ? .member : missing.map(Membership.unknown) ?? .outsider
    }

    func covers(_ other: AddressSet) -> Bool {
        other.addresses.isSubset(of: addresses) && other.lists.isSubset(of: lists) && (hasSelf || !other.hasSelf)
            && other.descriptorLabels.isSubset(of: descriptorLabels) && Array(keys).covers(Array(other.keys))
    }
}
