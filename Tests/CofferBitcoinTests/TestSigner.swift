import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferTestSupport
import Testing

@testable import CofferBitcoin

/// The versions of one key, in the clear, in the place of a wallet.
final class TestSigner: BitcoinKeySource {
    private let roots: [ExtendedPrivateKey]
    let versions: [BitcoinKeyVersion]
    /// The paths of each question for extended keys.
    private(set) var questions: [[DerivationPath]] = []

    private init(_ keys: [(root: ExtendedPrivateKey, kind: BitcoinKeyVersion.Kind)]) throws {
        roots = keys.map(\.root)
        versions = try keys.enumerated().map {
            BitcoinKeyVersion(number: $0, kind: $1.kind, publicKey: try $1.root.key.publicKey())
        }
    }

    convenience init(seeds: [UInt8]...) throws {
        try self.init(seeds.map { (try ExtendedPrivateKey(seed: SecretBytes(copying: $0)), .hd) })
    }

    /// A version for each xprv or WIF.
    convenience init(encoded keys: [String]) throws {
        try self.init(
            keys.map { text in
                let bytes = try #require(Base58Check.decode(text))
                let isExtended = bytes.count == 78
                let root = ExtendedPrivateKey(
                    key: try PrivateKey(SecretBytes(copying: isExtended ? bytes[46...] : bytes[1..<33])),
                    chainCode: try SecretBytes(copying: isExtended ? bytes[13..<45] : bytes[1..<33]))
                return (root, isExtended ? .hd : .single(isCompressed: bytes.count == 34))
            })
    }

    func extendedKeys(at paths: [DerivationPath], version: Int) throws -> [ExtendedPublicKey] {
        questions.append(paths)
        return try paths.map(roots[version].extendedPublicKey)
    }

    func recordedAccounts(version: Int) -> [(DerivationPath, ExtendedPublicKey)] { [] }
    func descriptors() -> [RegisteredDescriptor] { [] }
    func highestIndex(in account: BitcoinAccount, version: Int) -> UInt32? { nil }
    func highestIndex(inDescriptor label: String) -> UInt32? { nil }

    func answer(_ request: DigestRequest, version: Int = 0) throws -> Signature {
        let signature = try roots[version].descendant(at: request.path).key.sign(request.digest, scheme: request.scheme)
        try #require(request.isAnswered(by: signature))
        return signature
    }

    func review(_ psbt: PSBT) throws -> BitcoinReview { try BitcoinReview(psbt, network: .mainnet, keys: self) }

    func sign(_ psbt: PSBT, _ options: BitcoinSigningOptions = BitcoinSigningOptions()) throws -> SignedPSBT {
        let plan = try BitcoinSigningPlan(review(psbt), options: options)
        return try plan.assemble(
            plan.requests.map { version, requests in try requests.map { try answer($0, version: version) } })
    }
}

/// The records of one list in a file of Bitcoin vectors. Their number is checked, so that none goes missing unseen.
func records(_ file: String, _ list: String = "", count: Int) throws -> [JSON] {
    let records = try Vectors.json("bitcoin/\(file).json").list(list)
    #expect(records.count == count, "\(file) \(list)")
    return records
}

extension JSON {
    func number<Value: FixedWidthInteger>(_ path: String = "") throws -> Value { try field(path).integer() }
}

extension BitcoinSigningOptions {
    /// For published PSBTs that lack parents or pay odd fees.
    static let lenient = BitcoinSigningOptions(maxFee: nil, maxFeeRate: nil, trustsWitnessUTXO: true)
}
