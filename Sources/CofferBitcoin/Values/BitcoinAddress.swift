import CofferCrypto
import CofferEncoding

/// A Bitcoin address: an output's script, as one network writes it.
public struct BitcoinAddress: Hashable, Sendable, CustomStringConvertible {
    /// The script that an output has if it pays this address. It is the same on every network.
    public let script: [UInt8]
    /// The address as text; in lower case if it is Bech32.
    public let description: String

    /// The address of an output's script, or nil for a script that has none.
    public init?(script: [UInt8], network: BitcoinNetwork) {
        self.script = script
        switch Script(script).kind {
        case .keyHash(let hash): description = Base58Check.encode([network.keyHashVersion] + hash)
        case .scriptHash(let hash): description = Base58Check.encode([network.scriptHashVersion] + hash)
        default:
            guard let (version, program) = Script(script).witnessProgram else { return nil }
            let groups = [version] + Bech32.groups(of: program)
            description = "\(Bech32(prefix: network.bech32Prefix, groups: groups, variant: Self.variant(version)))"
        }
    }

    /// Reads an address. Given a `network`, one that belongs to another is `badInput`.
    public init(parsing text: String, network: BitcoinNetwork? = nil) throws {
        let trimmed = text.trimmed
        guard let address = Self.base58(trimmed) ?? Self.bech32(trimmed) else {
            throw CofferError(
                .badInput, "\(text.quoted) is not a Bitcoin address, or its checksum is wrong",
                hint: "copy the whole address again, with its letter case")
        }
        if let network, !address.isValid(on: network) {
            let homes = BitcoinNetwork.allCases.filter(address.isValid(on:)).map(\.rawValue)
            throw CofferError(
                .badInput, "the address \(address) is for \(homes.listed(with: "or")), not \(network.rawValue)",
                hint: "name its network, or use an address for \(network.rawValue)")
        }
        self = address
    }

    /// Whether this is how `network` writes the address. Test networks share their forms.
    package func isValid(on network: BitcoinNetwork) -> Bool {
        BitcoinAddress(script: script, network: network) == self
    }

    /// The address's type, assuming that it belongs to a single key.
    package var singleKeyType: BitcoinAddressType? { BitcoinAddressType(shapeOf: Script(script)) }

    /// Whether this is an address of that key alone. Segwit has none for an uncompressed key.
    package func pays(_ key: PublicKey, isCompressed: Bool) throws -> Bool {
        guard let type = singleKeyType, isCompressed || type == .p2pkh else { return false }
        return try type.script(for: key, isCompressed: isCompressed).bytes == script
    }

    private static func variant(_ witnessVersion: UInt8) -> Bech32.Variant { witnessVersion == 0 ? .bech32 : .bech32m }

    private static func base58(_ text: String) -> BitcoinAddress? {
        // Longer text cannot be an address and may be a private key, so it is not decoded into memory that is never
        // wiped.
        guard text.utf8.count <= 35, let payload = Base58Check.decode(text), payload.count == 21 else { return nil }
        let hash = Array(payload[1...])
        for network in BitcoinNetwork.allCases {
            if payload[0] == network.keyHashVersion { return Script.keyHash(hash).address(on: network) }
            if payload[0] == network.scriptHashVersion { return Script.scriptHash(hash).address(on: network) }
        }
        return nil
    }

    private static func bech32(_ text: String) -> BitcoinAddress? {
        guard let code = Bech32(text), let version = code.groups.first, version <= 16, code.variant == variant(version),
            let network = BitcoinNetwork.allCases.first(where: { $0.bech32Prefix == code.prefix }),
            let program = Bech32.bytes(of: code.groups.dropFirst())
        else { return nil }
        return Script.witness(version: version, program: program).address(on: network)
    }
}

extension Script {
    func address(on network: BitcoinNetwork) -> BitcoinAddress? { BitcoinAddress(script: bytes, network: network) }
}
