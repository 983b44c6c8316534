import CofferCrypto
import CofferEncoding
import CofferEthereum
import CofferRecords
import CofferVault

/// One address of the wallet, with all that is needed to ask for its signature and to verify it.
final class EthereumSigner: Sendable {
    let record: KeyRecord
    let path: DerivationPath
    let publicKey: PublicKey
    let address: EthereumAddress
    let isRecorded: Bool

    init(
        _ record: KeyRecord, path: DerivationPath, publicKey: PublicKey, address: EthereumAddress,
        isRecorded: Bool = true
    ) {
        self.record = record
        self.path = path
        self.publicKey = publicKey
        self.address = address
        self.isRecorded = isRecorded
    }
}

/// Finds the signer of each payload in a request. It caches what it finds, so that a batch reads no key twice.
struct EthereumSigners {
    private let vault: Vault
    private let snapshot: Snapshot
    private let account: EthereumAccount
    private var found: [EthereumAddress?: EthereumSigner] = [:]
    private var holders: [Holder: KeyRecord] = [:]

    init(for account: EthereumAccount, in vault: Vault, snapshot: Snapshot) {
        self.vault = vault
        self.snapshot = snapshot
        self.account = account
    }

    /// The signers that were found by their path and have no address record yet.
    var unrecorded: [EthereumSigner] { found.values.filter { !$0.isRecorded } }

    mutating func signer(from: EthereumAddress?) throws -> EthereumSigner {
        if let signer = found[from] { return signer }
        let signer = try find(from)
        found[from] = signer
        return signer
    }

    private mutating func find(_ from: EthereumAddress?) throws -> EthereumSigner {
        guard let reference = account.reference else { return try owner(of: from) }
        guard let from else {
            return try signer(of: vault.catalog.record(of: account.defaultReference ?? reference, in: snapshot))
        }
        if account.path == nil {
            let named = try KeyReference(parsing: reference)
            let isNamed = { (key: Key) in key.name == named.name && key.version == named.version ?? key.version }
            if let signer = try recorded(from).first(where: { isNamed($0.record.key) }) { return signer }
        }
        let versions = try vault.catalog.versions(of: reference, in: snapshot)
        for record in versions where account.path != nil {
            let signer = try signer(of: record)
            if signer.address == from { return signer }
        }
        let place = account.path.map { " at \($0)" } ?? ""
        throw CofferError(
            .badInput, "the field \"from\" is \(from), which is not an address of the key \"\(reference)\"\(place)",
            hint: versions[0].key.kind == .hd && account.path == nil
                ? "check the key's name, or give the address's index or path" : "name the key in only one way")
    }

    private mutating func owner(of from: EthereumAddress?) throws -> EthereumSigner {
        guard let address = account.address ?? from else {
            throw CofferError(
                .badInput, "the field \"from\" is missing, and no key is named", advice: "add it, or \(.nameKey)")
        }
        guard from == nil || from == address else {
            throw CofferError(.badInput, "the field \"from\" is not \(address)", hint: "name the key in only one way")
        }
        let signers = try recorded(address)
        guard let signer = signers.first(where: { $0.record.key.state == .active }) ?? signers.first else {
            // A client gets the same answer whether or not the wallet has the address.
            guard snapshot.clientRules == nil else {
                throw CofferError(
                    Refusal(.noRule),
                    "no rule allows this request: none names a key that has the address \(address) on record",
                    advice: "check the address, or ask the operator for a rule")
            }
            throw CofferError(
                .notFound, "no key of the wallet has the address \(address) on record",
                advice: "if it is a child of an hd key, \(.recordChild)")
        }
        return signer
    }

    /// The keys that have an address on record.
    private mutating func recorded(_ address: EthereumAddress) throws -> [EthereumSigner] {
        let owners = try vault.records.read(AddressRecord.self, AddressRecord.account(of: address)).value?.owners ?? []
        return try owners.compactMap { owner in
            guard let publicKey = owner.publicKey,
                let record = try holders[owner.holder] ?? vault.catalog.record(heldBy: owner.holder, in: snapshot)
            else { return nil }
            holders[owner.holder] = record
            return EthereumSigner(record, path: owner.path, publicKey: publicKey, address: address)
        }
    }

    /// The signer at the account's path, under one version of its key.
    private mutating func signer(of record: KeyRecord) throws -> EthereumSigner {
        let key = record.key
        if key.kind == .single, account.path == nil {
            return EthereumSigner(record, path: .root, publicKey: key.publicKey, address: key.ethereumAddress)
        }
        holders[Holder(key)] = record
        let path = account.path ?? .firstEthereumAddress
        if path == .firstEthereumAddress, key.kind == .hd,
            let first = try recorded(key.ethereumAddress).first(where: { $0.record.key == key })
        {
            return first
        }
        let publicKey = try vault.accounts.lookUpExtendedKey(of: record, at: path).key.publicKey
        let address = EthereumAddress(publicKey)
        return try recorded(address).first { $0.record.key == key }
            ?? EthereumSigner(record, path: path, publicKey: publicKey, address: address, isRecorded: false)
    }
}
