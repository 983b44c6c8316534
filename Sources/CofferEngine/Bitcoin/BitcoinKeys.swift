import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferVault

/// What the wallet tells the Bitcoin module of one key, in all its versions. It writes nothing.
final class BitcoinKeys: BitcoinKeySource {
    private let vault: Vault
    /// Newest first, and never empty.
    let records: [KeyRecord]
    /// The accounts that had to be derived, by version and path.
    private var derived: [Int: [DerivationPath: AccountRecord]] = [:]

    init(_ reference: String, of vault: Vault, in snapshot: Snapshot) throws {
        self.vault = vault
        records = try vault.catalog.versions(of: reference, in: snapshot)
    }

    var versions: [BitcoinKeyVersion] {
        records.map(\.key).map { key in
            BitcoinKeyVersion(
                number: key.version, kind: key.kind == .hd ? .hd : .single(isCompressed: key.isCompressed),
                publicKey: key.publicKey)
        }
    }

    func record(version: Int) throws -> KeyRecord {
        guard let record = records.first(where: { $0.key.version == version }) else {
            throw CofferError.noKey("\(records[0].key.name)@\(version)")
        }
        return record
    }

    func extendedKeys(at paths: [DerivationPath], version: Int) throws -> [ExtendedPublicKey] {
        let (keys, unrecorded) = try vault.accounts.lookUpExtendedKeys(of: record(version: version), at: paths)
        derived[version, default: [:]].merge(unrecorded) { $1 }
        return try paths.map { path in
            guard let key = keys[path] else { throw CofferError.noChild(path.steps.last ?? 0) }
            return key
        }
    }

    func recordedAccounts(version: Int) throws -> [(DerivationPath, ExtendedPublicKey)] {
        try vault.accounts.recordedAccounts(of: record(version: version).key)
    }

    /// The accounts that were asked for and are not on record.
    var unrecorded: [AccountRecord] { derived.values.flatMap(\.values) }

    /// Those of them in which a key of the PSBT has proven to be ours.
    func unrecorded(matchedIn review: BitcoinReview) -> [AccountRecord] {
        guard !unrecorded.isEmpty else { return [] }
        return review.matchedAccounts.flatMap { version, paths in paths.compactMap { derived[version]?[$0] } }
    }

    func descriptors() throws -> [RegisteredDescriptor] {
        let lists = try vault.records.read(DescriptorList.self, records.map { DescriptorList.account(of: $0.key) })
        let labels = Set(lists.flatMap { $0.value?.labels ?? [] }).sorted()
        guard !labels.isEmpty else { return [] }
        let references = Set(records.map(\.key.reference))
        return try vault.records.read(DescriptorRecord.self, labels.map(DescriptorRecord.account)).compactMap(\.value)
            .filter { references.contains($0.key) }
            .map { RegisteredDescriptor(label: $0.descriptorLabel, descriptor: $0.descriptor) }
    }

    func highestIndex(in account: BitcoinAccount, version: Int) throws -> UInt32? {
        let key = try record(version: version).key
        return try highestIndex { AddressBranch(of: key, account, change: $0) }
    }

    func highestIndex(inDescriptor label: String) throws -> UInt32? {
        try highestIndex { AddressBranch(descriptorLabel: label, change: $0) }
    }

    private func highestIndex(on branch: (_ isChange: Bool) -> AddressBranch) throws -> UInt32? {
        try vault.records.nextUnusedIndices(on: [branch(false), branch(true)]).max().flatMap { UInt32(exactly: $0 - 1) }
    }
}
