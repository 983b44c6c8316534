import Coffer

/// A wallet file gives the same descriptor with other line ends, and each export of it reads back with its addresses.
struct WalletFileTarget: FuzzTarget {
    static let name = "wallet-file"

    private let keys: SampleKeys

    init(folder: String) throws {
        keys = try SampleKeys()
    }

    func seeds() throws -> [[UInt8]] {
        let vault = keys.descriptors()[0].descriptor
        let export = try WatchOnlyExport(vault, network: .mainnet, used: [0, 0])
        let xpubs = try ["84h/0h/0h", "48h/0h/0h/2h"].map { String(try keys.expression(at: $0).suffix(111)) }
        let caravan: JSON = [
            "addressType": "P2SH-P2WSH", "quorum": ["requiredSigners": 1, "totalSigners": 2],
            "extendedPublicKeys": .array(xpubs.map { ["xpub": .string($0), "xfp": "0f056943", "bip32Path": "m/45'"] }),
        ]
        let specter: JSON = ["label": "A", "blockheight": 0, "descriptor": .string(vault.branches[0])]
        let coldcard = "Policy: 1 of 2\nDerivation: m/45'\nFormat: P2WSH\n0F056943: \(xpubs[0])\n\(xpubs[1])"
        let files =
            try WatchOnlyExport.Format.allCases.map(export.text) + [caravan.indented, specter.description, coldcard]
        let cases = try Seeds.cases("files").filter { $0["args"]?.array?.contains("register") == true }
        return files.map { Array($0.utf8) } + Seeds.members("input", in: cases)
    }

    func accepts(_ input: [UInt8]) throws -> Bool {
        guard let descriptor = try unlessRefused({ try WalletFile(input).descriptor }) else { return false }
        if String(validating: input, as: UTF8.self) != nil {
            let resaved = try WalletFile(input.flatMap { $0 == 0x0A ? [0x0D, 0x0A] : [$0] })
            try require(resaved.descriptor == descriptor, "it is the same with other line ends")
        }
        _ = try unlessRefused { try descriptor.withOwnOrigins(in: keys) }
        guard descriptor.isRanged,
            let export = try unlessRefused({ try WatchOnlyExport(descriptor, network: .testnet, used: [0, 0]) })
        else { return true }
        let address = try descriptor.address(at: 7, network: .testnet)
        for format in WatchOnlyExport.Format.allCases {
            guard let text = try unlessRefused({ try export.text(for: format) }),
                let again = try unlessRefused({ try WalletFile(Array(text.utf8)).descriptor })
            else { continue }
            try require(again.address(at: 7, network: .testnet) == address, "its export for \(format) reads back")
        }
        return true
    }
}
