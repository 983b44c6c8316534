import CofferBitcoin
import CofferEncoding
import CofferPolicy
import CofferRecords
import CofferVault

/// What the wallet knows of addresses under one manifest, whoever asks.
///
/// It may be asked under the journal's lock, so it reads the keychain alone.
struct WalletAddresses: AddressBook {
    let engine: Engine
    let manifest: Manifest

    /// A key that is disabled or lost is left out, and so is a descriptor of such a key.
    func holders(of destination: Destination) throws -> [AddressHolder] {
        let records = engine.vault.records
        let account =
            switch destination {
            case .ethereum(let address): AddressRecord.account(of: address)
            case .bitcoin(let script): AddressRecord.account(ofBitcoinScript: script)
            }
        // No address has a script that is longer than an item's name can be.
        guard account.utf8.count <= 128 else { return [] }
        return try (records.read(AddressRecord.self, account).value?.owners ?? []).compactMap { owner in
            if let label = owner.holder.descriptorLabel {
                let descriptor = try records.read(DescriptorRecord.self, DescriptorRecord.account(label: label)).value
                return try descriptor.flatMap { try activeKey($0.key) }.map { _ in
                    .descriptor(label: label, coinType: owner.path.coinType)
                }
            }
            guard let reference = owner.holder.key, let version = reference.version,
                let key = try activeKey("\(reference.name)@\(version)"), Holder(key) == owner.holder
            else { return nil }
            return .key(name: key.name, version: key.version, coinType: owner.path.coinType)
        }
    }

    func list(_ name: String, contains address: ListedAddress) throws -> Bool? {
        try engine.lists.list(name, contains: address, in: manifest)
    }

    private func activeKey(_ reference: String) throws -> Key? {
        let key = try engine.vault.records.read(KeyRecord.self, reference).value.flatMap(manifest.applied)?.key
        return key?.state == .active ? key : nil
    }
}
