import CofferCrypto
import CofferEthereum
import CofferRecords
import CofferVault

/// Lists, once each, the addresses with which the principal's active keys sign: first those of the newest versions, then
/// of older ones, and then the recorded children of hd keys.
package enum EthereumAccountListRequest: ListingRequest {
    case addresses
    /// Each comes with its public key, which for an hd key takes more reading.
    case publicKeys

    /// An hd key may have given out millions of addresses, so its children are listed only below this index.
    private static let listedChildren: Int = 1000

    package func forEach(
        in context: RequestContext, _ body: ((address: EthereumAddress, publicKey: PublicKey?)) throws -> Void
    ) throws {
        let (vault, principal) = (context.vault, context.principal)
        let snapshot = try vault.records.snapshot().seen(by: principal)
        var seen: Set<EthereumAddress> = []
        func give(_ key: Key) throws {
            guard seen.insert(key.ethereumAddress).inserted else { return }
            guard self == .publicKeys, key.kind == .hd else {
                return try body((key.ethereumAddress, key.kind == .single ? key.publicKey : nil))
            }
            let first = try vault.accounts.extendedKey(
                of: vault.catalog.record(of: key.reference, in: snapshot), at: .firstEthereumAddress)
            try body((key.ethereumAddress, first.publicKey))
        }
        var (older, hd) = ([Key](), [Key]())
        try vault.catalog.forEachKey(allVersions: true, as: principal) { key in
            guard key.state == .active else { return }
            if key.kind == .hd { hd.append(key) }
            if key.version == snapshot.manifest.history(of: key.name).newest {
                try give(key)
            } else {
                older.append(key)
            }
        }
        try older.forEach(give)

        let parent = DerivationPath.firstEthereumAddress.parent
        let ends = try vault.records.nextUnusedIndices(
            on: hd.map { AddressBranch(holder: Holder($0), name: "eth:\(parent)") })
        for (key, end) in zip(hd, ends) where end > 1 {
            let parentKey = try vault.accounts.extendedKey(
                of: vault.catalog.record(of: key.reference, in: snapshot), at: parent)
            let children = try (1..<min(end, Self.listedChildren)).map { try parentKey.childKey(UInt32($0)) }
            let addresses = children.map(EthereumAddress.init)
            let records = try vault.records.read(AddressRecord.self, addresses.map(AddressRecord.account(of:)))
            for index in children.indices where records[index].value != nil && seen.insert(addresses[index]).inserted {
                try body((addresses[index], children[index]))
            }
        }
    }
}
