import CofferBitcoin
import CofferCrypto
import CofferRecords
import CofferVault

// What the operator can learn of Bitcoin keys without signing. An account that had to be derived is recorded.
extension Engine {
    /// The descriptor that a branch is of, and the key that signs for it.
    package func descriptor(of branch: BitcoinBranch, network: BitcoinNetwork) throws -> (
        descriptor: BitcoinDescriptor, key: Key
    ) {
        let branch = try vault.records.withSnapshot { try vault.resolve(branch, network: network, in: $0) }
        try vault.accounts.recordAccounts(branch.unrecorded)
        return (branch.descriptor, branch.record.key)
    }

    /// The descriptors that are registered for a key, by label. A bare name means all of its versions.
    package func descriptors(registeredFor reference: String) throws -> [String: BitcoinDescriptor] {
        try vault.records.withSnapshot { try BitcoinKeys(reference, of: vault, in: $0).descriptors() }
            .reduce(into: [:]) { $0[$1.label] = $1.descriptor }
    }

    /// An hd key's xpub at `path`, after its origin, as a descriptor has it: `[fingerprint/path]xpub…`.
    package func keyExpression(of reference: String, at path: DerivationPath, network: BitcoinNetwork) throws -> String
    {
        let record = try vault.records.withSnapshot { try vault.catalog.record(of: reference, in: $0) }
        let xpub = try vault.accounts.extendedKey(of: record, at: path).encoded(forTestNetwork: network.isTest)
        return "\(KeyOrigin(fingerprint: record.key.fingerprint, path: path))\(xpub)"
    }

    /// An hd key's xpub at `path` in the version of SLIP-132 that the path's purpose asks for, with no origin.
    package func slip132Key(of reference: String, at path: DerivationPath, network: BitcoinNetwork) throws -> String {
        let version = try SLIP132(for: path)
        let record = try vault.records.withSnapshot { try vault.catalog.record(of: reference, in: $0) }
        return version.encode(try vault.accounts.extendedKey(of: record, at: path), forTestNetwork: network.isTest)
    }

    /// Both branches of an account or a descriptor, for a watch-only wallet. With no `network`, tpubs mean testnet.
    package func watchOnlyExport(of branch: BitcoinBranch, network: BitcoinNetwork?) throws -> (
        export: WatchOnlyExport, key: Key
    ) {
        let (descriptor, key) = try descriptor(of: branch, network: network ?? .mainnet)
        let network = network ?? (descriptor.isForTestNetwork ? .testnet : .mainnet)
        let ranges = try vault.records.withSnapshot { snapshot in
            try [false, true].prefix(descriptor.branchCount).map { isChange in
                try vault.resolve(
                    BitcoinBranch(source: branch.source, isChange: isChange), network: network, in: snapshot
                )
                .range
            }
        }
        return (
            try WatchOnlyExport(descriptor, network: network, used: vault.records.nextUnusedIndices(on: ranges)), key
        )
    }

    /// What a PSBT would do if a key signed it.
    package func review(_ psbt: PSBT, for reference: String, network: BitcoinNetwork?) throws -> BitcoinReview {
        let (review, accounts) = try vault.records.withSnapshot { snapshot in
            let keys = try BitcoinKeys(reference, of: vault, in: snapshot)
            let review = try BitcoinReview(psbt, network: network, keys: keys)
            return (review, keys.unrecorded(matchedIn: review))
        }
        try vault.accounts.recordAccounts(accounts)
        return review
    }
}
