import CofferBitcoin
import CofferCrypto
import CofferEncoding
import CofferRecords
import CofferVault

/// A run of Bitcoin addresses: the receive or change branch of an account or of a registered descriptor.
public struct BitcoinBranch: Hashable, Sendable {
    enum Source: Hashable {
        case key(String, type: BitcoinAddressType?, account: UInt32)
        case descriptor(String)
    }

    let source: Source
    let isChange: Bool

    /// The addresses of a key, named as `NAME` or `NAME@VERSION`. A single key has one of each type, at index 0.
    ///
    /// With no `type` they are `p2wpkh`, but a key from an uncompressed WIF keeps its `p2pkh` address.
    public static func key(
        _ reference: String, type: BitcoinAddressType? = nil, account: UInt32 = 0, change: Bool = false
    ) -> BitcoinBranch {
        BitcoinBranch(source: .key(reference, type: type, account: account), isChange: change)
    }

    /// The addresses of the descriptor that was registered under `label`.
    public static func descriptor(_ label: String, change: Bool = false) -> BitcoinBranch {
        BitcoinBranch(source: .descriptor(label), isChange: change)
    }
}

/// A branch, looked up: all that is needed to derive its addresses and record them.
struct ResolvedBranch: Sendable {
    /// The key that the addresses are of, or that the descriptor holds.
    let record: KeyRecord
    let descriptor: BitcoinDescriptor
    let isChange: Bool
    let network: BitcoinNetwork
    /// Where the addresses that were given out are counted.
    let range: AddressBranch
    /// Nil for a registered descriptor.
    let type: BitcoinAddressType?
    /// The account's record, if its xpub had to be derived. It is stored only once the request is known to be allowed.
    var unrecorded: [AccountRecord] = []

    func address(at index: UInt32) throws -> BitcoinAddress {
        try descriptor.address(at: index, change: isChange, network: network)
    }

    /// Our key in the address at `index` of a key's own branch.
    func publicKey(at index: UInt32) throws -> PublicKey {
        record.key.kind == .hd ? try descriptor.firstKey(at: index, change: isChange) : record.key.publicKey
    }

    /// The derivation path of our key in the address at `index`. It is empty for a single key.
    func path(at index: UInt32) -> DerivationPath {
        let ours = descriptor.origins(at: index, change: isChange).first { $0.fingerprint == record.key.fingerprint }
        return ours?.path ?? .root
    }

    /// Refuses indices that the branch does not have, and returns the first.
    @discardableResult
    func check(index: Int, count: Int = 1) throws -> UInt32 {
        let first = try DerivationPath.step(index: index)
        guard type == nil || record.key.kind == .hd || (index == 0 && count <= 1) else {
            throw CofferError.singleKey(record.key)
        }
        return first
    }
}

extension Vault {
    func resolve(_ branch: BitcoinBranch, network: BitcoinNetwork, in snapshot: Snapshot) throws -> ResolvedBranch {
        func resolved(
            _ record: KeyRecord, _ descriptor: BitcoinDescriptor, _ range: AddressBranch, _ type: BitcoinAddressType?
        )
            -> ResolvedBranch
        {
            ResolvedBranch(
                record: record, descriptor: descriptor, isChange: branch.isChange, network: network, range: range,
                type: type)
        }
        switch branch.source {
        case .descriptor(let label):
            let (descriptor, record) = try registration(labelled: label, in: snapshot)
            return resolved(record, descriptor, AddressBranch(descriptorLabel: label, change: branch.isChange), nil)
        case .key(let reference, let chosen, let number):
            let record = try catalog.record(of: reference, in: snapshot)
            let (key, type) = (record.key, chosen ?? (record.key.isCompressed ? .p2wpkh : .p2pkh))
            guard key.kind == .hd else {
                guard number == 0, !branch.isChange else { throw CofferError.singleKey(key) }
                let descriptor = try BitcoinDescriptor(type, key: key.publicKey, isCompressed: key.isCompressed)
                return resolved(record, descriptor, AddressBranch(holder: Holder(key), name: type.rawValue), type)
            }
            let account = try BitcoinAccount(type: type, coinType: network.coinType, number: number)
            let (accountKey, unrecorded) = try accounts.lookUpExtendedKey(of: record, at: account.path)
            let descriptor = try BitcoinDescriptor(account, key: accountKey, root: key.fingerprint)
            var found = resolved(record, descriptor, AddressBranch(of: key, account, change: branch.isChange), type)
            found.unrecorded = unrecorded
            return found
        }
    }
}

extension AddressBranch {
    init(of key: Key, _ account: BitcoinAccount, change: Bool) {
        self.init(holder: Holder(key), name: account.path.appending(change ? 1 : 0).description)
    }

    init(descriptorLabel label: String, change: Bool) {
        self.init(holder: Holder(descriptorLabel: label), name: change ? "change" : "receive")
    }
}

extension CofferError {
    static func singleKey(_ key: Key) -> CofferError {
        CofferError(
            .badInput, "the key \(key.reference) is a single key, with one address of each type",
            advice: "ask for no account, change or index, or use \(.hdKey)")
    }
}
