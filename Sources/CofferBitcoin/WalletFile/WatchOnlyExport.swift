import CofferCrypto
import CofferEncoding

/// A file that another wallet opens as watch-only. It reveals every address of a descriptor, and no secret.
package struct WatchOnlyExport: Sendable {
    package enum Format: String, CaseIterable, Sendable {
        /// An Electrum wallet file.
        case electrum
        /// A descriptor of the shapes that Sparrow can hold.
        case sparrow
        /// The argument of Bitcoin Core's `importdescriptors`.
        case core
        /// A descriptor record of BIP-129.
        case bsms
    }

    /// How many addresses of each branch have been given out, receiving first.
    package let used: [Int]
    private let descriptor: BitcoinDescriptor
    private let network: BitcoinNetwork

    /// How many unused addresses in a row make most wallets stop looking.
    package static let usualGap: Int = 20
    /// Core refuses a range of a million addresses.
    private static let furthestIndex: Int = 999_999

    package init(_ descriptor: BitcoinDescriptor, network: BitcoinNetwork, used: [Int]) throws {
        _ = try descriptor.address(network: network)
        // Coffer lets an xpub serve on a test network, where other wallets want a tpub.
        self.descriptor = try BitcoinDescriptor(
            body: DescriptorText.rewritingXpubs(in: descriptor.body) {
                $0.xpub = try SLIP132.decode($0.xpub).key.encoded(forTestNetwork: network.isTest)
            })
        (self.network, self.used) = (network, used)
    }

    /// Throws `badInput` if the wallet could not show the descriptor's own addresses.
    package func text(for format: Format) throws -> String {
        switch format {
        case .electrum: return try electrum().indented
        case .core: return core.indented
        case .bsms: return try BSMSRecord.text(of: descriptor, network: network)
        case .sparrow:
            guard shape != nil else { throw Self.unfit(for: "Sparrow", "one account, or a sortedmulti") }
            return descriptor.description
        }
    }

    /// What wallets without descriptors can hold: one account or a sorted multisig, on the standard branches.
    private enum Shape {
        case account(BitcoinAddressType)
        case multisig(threshold: Int, SLIP132)
    }

    private var shape: Shape? {
        guard descriptor.keys.allSatisfy(\.hasStandardBranches) else { return nil }
        switch descriptor.expression {
        case .pkh: return .account(.p2pkh)
        case .wpkh: return .account(.p2wpkh)
        case .sh(.wpkh): return .account(.p2shP2WPKH)
        case .tr(_, let leaves) where leaves.isEmpty: return .account(.p2tr)
        case .sh(.multi(let threshold, _, true)): return .multisig(threshold: threshold, .plain)
        case .sh(.wsh(.multi(let threshold, _, true))): return .multisig(threshold: threshold, .p2shP2WSH)
        case .wsh(.multi(let threshold, _, true)): return .multisig(threshold: threshold, .p2wsh)
        default: return nil
        }
    }

    /// A timestamp of zero makes Core search the whole chain, since a key may have had coins before Coffer got it.
    private var core: JSON {
        guard descriptor.isRanged else {
            return .array(descriptor.branches.map { ["desc": .string($0), "timestamp": 0] })
        }
        return .array(
            zip(descriptor.branches, used).enumerated().map { number, branch -> JSON in
                let next = min(branch.1, Self.furthestIndex)
                return [
                    "desc": .string(branch.0), "timestamp": 0, "active": true, "internal": .bool(number == 1),
                    "range": [0, .integer(min(next + 999, Self.furthestIndex))], "next_index": .integer(next),
                ]
            })
    }

    private func electrum() throws -> JSON {
        // This is the format of Electrum 4.3. Converting one of 3.3 or older, Electrum would drop the keys' origins.
        var wallet: JSON = ["seed_version": 50, "use_encryption": false]
        let unfit = Self.unfit(for: "Electrum", "one account that is not Taproot, or a sortedmulti of up to 15 keys")
        switch shape {
        case .account(let type):
            guard let version = type.slip132 else { throw unfit }
            (wallet["wallet_type"], wallet["keystore"]) = ("standard", keystore(descriptor.keys[0], version))
        case .multisig(let threshold, let version):
            guard descriptor.keys.count <= 15 else { throw unfit }
            wallet["wallet_type"] = "\(threshold)of\(descriptor.keys.count)"
            for (number, key) in zip(1..., descriptor.keys) { wallet["x\(number)/"] = keystore(key, version) }
        case nil:
            guard !descriptor.isRanged, descriptor.branchCount == 1 else { throw unfit }
            let address = try descriptor.address(network: network).description
            (wallet["wallet_type"], wallet["addresses"]) = ("imported", [address: [:]])
            return wallet
        }
        wallet["gap_limit"] = .integer(min(used[0] + Self.usualGap, Self.furthestIndex))
        return wallet
    }

    private func keystore(_ key: DescriptorKey, _ version: SLIP132) -> JSON {
        let hasOrigin = key.origin.path.steps.count == key.extended.map { Int($0.depth) }
        return .members([
            "type": "bip32", "xpub": key.extended.map { .string(version.encode($0, forTestNetwork: network.isTest)) },
            "derivation": hasOrigin ? .string(key.origin.path.description) : nil,
            "root_fingerprint": hasOrigin ? .string(key.origin.fingerprint.description) : nil,
        ])
    }

    private static func unfit(for wallet: String, _ shapes: String) -> CofferError {
        CofferError(
            .badInput, "\(wallet) cannot show these addresses: it takes \(shapes), with xpubs that end in /<0;1>/*",
            hint: "export it for Bitcoin Core")
    }
}
