import Coffer

@testable import CofferBitcoin

/// The keys of the Bitcoin cases, as the versions of one key that has a multisig descriptor registered.
final class SampleKeys: BitcoinKeySource {
    let versions: [BitcoinKeyVersion]
    private let secrets: [KeySecret]
    private var registered: [RegisteredDescriptor] = []

    init() throws {
        var files: [[UInt8]] = []
        for file in try Seeds.members("key", in: Seeds.cases("bitcoin")) where !files.contains(file) {
            files.append(file)
        }
        let keys = try files.map { try ImportedKey(file: SecretBytes(copying: $0), password: nil) }
        secrets = keys.map(\.secret)
        versions = try keys.enumerated().map { number, key in
            let kind: BitcoinKeyVersion.Kind =
                if case .hd = key.secret { .hd } else { .single(isCompressed: key.isCompressed) }
            return BitcoinKeyVersion(number: number, kind: kind, publicKey: try key.secret.key.publicKey())
        }
        let text = try
            "wsh(sortedmulti(1,\(expression(at: "84h/0h/0h"))/<0;1>/*,\(expression(at: "48h/0h/0h/2h"))/<0;1>/*))"
        registered = [RegisteredDescriptor(label: "vault", descriptor: try BitcoinDescriptor(parsing: text))]
    }

    /// An xpub of the first key, with its origin.
    func expression(at path: String) throws -> String {
        let key = try secrets[0].extendedPublicKey(at: DerivationPath(parsing: "m/\(path)"))
        return "[\(versions[0].publicKey.fingerprint)/\(path)]\(key.encoded())"
    }

    func extendedKeys(at paths: [DerivationPath], version: Int) throws -> [ExtendedPublicKey] {
        try paths.map(secrets[version].extendedPublicKey)
    }

    func recordedAccounts(version: Int) -> [(DerivationPath, ExtendedPublicKey)] { [] }
    func descriptors() -> [RegisteredDescriptor] { registered }
    func highestIndex(in account: BitcoinAccount, version: Int) -> UInt32? { nil }
    func highestIndex(inDescriptor label: String) -> UInt32? { nil }

    /// The search among final inputs is kept to a few addresses, since its usual reach takes seconds here.
    func review(_ psbt: PSBT) throws -> BitcoinReview {
        try finalInputReach.withValue((gap: 2, limit: 2)) { try BitcoinReview(psbt, network: .mainnet, keys: self) }
    }

    func signatures(for plan: BitcoinSigningPlan) throws -> [[Signature]] {
        try plan.requests.map { version, requests in
            let signatures = try secrets[version].sign(requests)
            try require(zip(requests, signatures).allSatisfy { $0.isAnswered(by: $1) }, "each request names its signer")
            return signatures
        }
    }
}
