import CofferCrypto
import CofferSystem

/// A script that `FinalInputSearch` has found to be ours.
struct FinalInputMatch: Sendable {
    /// Our keys in the script. There is at least one.
    let keys: [OwnKey]
    /// Whether its descriptor's first key is ours. In Taproot, that is the internal key.
    let holdsFirstKey: Bool
    /// Whether the script is a single-signature address of an account.
    let isSingleSig: Bool
}

/// How far past the highest recorded index a search looks, and the most addresses that it tries on one branch.
///
/// The fuzz targets lower it, so that their time goes to parsing.
let finalInputReach: TaskLocal<(gap: UInt32, limit: UInt32)> = TaskLocal(wrappedValue: (1000, 20_000))

/// Finds our coins among finalized inputs. Finalizing removes an input's derivation paths, so the search derives our
/// addresses until one matches.
///
/// A match never leads to a signature. It only lets Coffer recognize a PSBT that it has finalized, when that is sent
/// again.
struct FinalInputSearch<Source: BitcoinKeySource> {
    let source: Source
    let network: BitcoinNetwork

    /// A match for each of the `wanted` scripts that is ours.
    func matches(for wanted: Set<Script>, descriptors: [RegisteredDescriptor]) throws -> [Script: FinalInputMatch] {
        var found: [Script: FinalInputMatch] = [:]
        let types = BitcoinAddressType.allCases.filter(
            Set(wanted.compactMap(BitcoinAddressType.init(shapeOf:))).contains)
        let accounts = try types.map { try BitcoinAccount(type: $0, coinType: network.coinType, number: 0) }
        for version in source.versions where version.kind == .hd && !accounts.isEmpty {
            for (account, key) in zip(
                accounts, try source.extendedKeys(at: accounts.map(\.path), version: version.number))
            {
                let descriptor = try BitcoinDescriptor(account, key: key, root: version.publicKey.fingerprint)
                let missing = wanted.filter { found[$0] == nil && BitcoinAddressType(shapeOf: $0) == account.type }
                let highest = try source.highestIndex(in: account, version: version.number)
                found.merge(try search(descriptor, for: missing, highest: highest, isSingleSig: true)) { $1 }
            }
        }
        for registered in descriptors {
            let highest = try source.highestIndex(inDescriptor: registered.label)
            let missing = wanted.filter { found[$0] == nil }
            found.merge(try search(registered.descriptor, for: missing, highest: highest, isSingleSig: false)) { $1 }
        }
        return found
    }

    private func search(_ descriptor: BitcoinDescriptor, for wanted: Set<Script>, highest: UInt32?, isSingleSig: Bool)
        throws -> [(Script, FinalInputMatch)]
    {
        let versions = descriptor.keys.map { key in
            source.versions.first { $0.publicKey.fingerprint == key.origin.fingerprint }
        }
        let ours = zip(descriptor.keys, versions).compactMap { key, version in version.map { (key, $0) } }
        guard !ours.isEmpty else { return [] }
        let (reach, holdsFirstKey) = (finalInputReach.get(), versions[0] != nil)
        let end = descriptor.isRanged ? min((highest ?? 0) + reach.gap, reach.limit) : 1
        var found: [(Script, FinalInputMatch)] = []
        for start in stride(from: 0, to: end, by: 100) where found.count < wanted.count {
            found += try Parallel.map(Array(start..<min(start + 100, end)), size: 10) { index in
                try (0..<descriptor.branchCount).flatMap { branch in
                    try descriptor.scripts(branch: branch, index: index).filter(wanted.contains).map { script in
                        let keys = try ours.map { key, version in
                            let point = try key.key(branch: branch, index: index)
                            return OwnKey(
                                version: version.number,
                                path: version.kind == .hd ? key.path(branch: branch, index: index) : nil,
                                publicKey: point, encoding: point.encoded(count: max(33, key.length)))
                        }
                        let match = FinalInputMatch(keys: keys, holdsFirstKey: holdsFirstKey, isSingleSig: isSingleSig)
                        return (script, match)
                    }
                }
            }.joined()
        }
        return found
    }
}
