import CofferCrypto
import CofferEncoding

/// Finds our accounts by their own fingerprints.
///
/// A wallet that was made from a bare xpub knows nothing of its root. Electrum and BTCPay then write the account's
/// fingerprint and the two steps below it. Such an origin is put back under the root before any check is made, so that
/// the checks, the policy and the journal see one kind of path. A match proves nothing: the key is still derived.
struct AccountSearch<Source: BitcoinKeySource> {
    typealias Accounts = [Fingerprint: (origin: KeyOrigin, key: ExtendedPublicKey)]

    let source: Source

    private var roots: [BitcoinKeyVersion] { source.versions.filter { $0.kind == .hd } }

    /// The accounts on record and, unless those are enough, the usual ones too. Deriving these unwraps the key.
    func accounts(until areEnough: (Accounts) -> Bool) throws -> Accounts {
        var accounts: Accounts = [:]
        func add(_ keys: some Sequence<(DerivationPath, ExtendedPublicKey)>, of root: BitcoinKeyVersion) {
            for (path, key) in keys {
                let origin = KeyOrigin(fingerprint: root.publicKey.fingerprint, path: path)
                accounts[key.publicKey.fingerprint] = (origin, key)
            }
        }
        for root in roots { add(try source.recordedAccounts(version: root.number), of: root) }
        var refusals: [CofferError] = []
        for root in roots where !areEnough(accounts) {
            do {
                add(zip(usualAccounts, try source.extendedKeys(at: usualAccounts, version: root.number)), of: root)
            } catch let error as CofferError where error.code == .refused {
                // A disabled version cannot be searched, and must not keep the others from signing.
                refusals.append(error)
            }
        }
        if let refusal = refusals.first, refusals.count == roots.count { throw refusal }
        return accounts
    }

    /// The PSBT with our accounts' origins under their roots. Its bytes stay as they are.
    func underRoots(_ psbt: PSBT) throws -> PSBT {
        let ours = Set(roots.map(\.publicKey.fingerprint))
        func isRelative(_ derivation: Derivation) -> Bool {
            let steps = derivation.origin.path.steps
            return steps.count == 2 && steps.allSatisfy { $0 < DerivationPath.hardened }
                && !ours.contains(derivation.origin.fingerprint)
        }
        let all = psbt.inputs.map(\.derivations) + psbt.outputs.map(\.derivations)
        guard !ours.isEmpty, all.joined().contains(where: isRelative) else { return psbt }
        let accounts = try accounts { accounts in
            psbt.inputs.allSatisfy { input in
                let named = input.derivations.lazy.map(\.origin.fingerprint)
                return named.contains { ours.contains($0) || accounts[$0] != nil }
                    || !input.derivations.contains(where: isRelative)
            }
        }
        func moved(_ derivation: Derivation) -> Derivation {
            guard isRelative(derivation), let account = accounts[derivation.origin.fingerprint]?.origin else {
                return derivation
            }
            var moved = derivation
            moved.origin = KeyOrigin(
                fingerprint: account.fingerprint,
                path: DerivationPath(steps: account.path.steps + derivation.origin.path.steps))
            return moved
        }
        var psbt = psbt
        for index in psbt.inputs.indices { psbt.inputs[index].derivations = psbt.inputs[index].derivations.map(moved) }
        for index in psbt.outputs.indices {
            psbt.outputs[index].derivations = psbt.outputs[index].derivations.map(moved)
        }
        return psbt
    }
}

/// The first five accounts of each standard, on mainnet and for tests.
private let usualAccounts: [DerivationPath] = {
    var paths: [[UInt32]] = [[45]]
    for coin: UInt32 in 0...1 {
        for number: UInt32 in 0..<5 {
            paths += [44, 49, 84, 86, 87].map { [$0, coin, number] }
            paths += [[48, coin, number, 1], [48, coin, number, 2]]
        }
    }
    return paths.map { DerivationPath(steps: $0.map { $0 | DerivationPath.hardened }) }
}()

extension BitcoinDescriptor {
    /// The descriptor with the true origin before each xpub of `source`'s. A coordinator that was given a bare xpub writes
    /// no origin for it, or one that it made up. The addresses stay the same.
    package func withOwnOrigins(in source: some BitcoinKeySource) throws -> BitcoinDescriptor {
        let ours = Set(source.versions.map(\.publicKey.fingerprint))
        guard !keys.contains(where: { ours.contains($0.origin.fingerprint) }),
            keys.contains(where: { $0.extended != nil })
        else { return self }
        let accounts = try AccountSearch(source: source).accounts { accounts in
            keys.contains { accounts[$0.publicKey.fingerprint] != nil }
        }
        return try BitcoinDescriptor(
            body: DescriptorText.rewritingXpubs(in: body) { written in
                let key = try SLIP132.decode(written.xpub).key.publicKey
                guard let account = accounts[key.fingerprint], account.key.publicKey == key else { return }
                written.origin = account.origin.description
            })
    }
}
