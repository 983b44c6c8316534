import CofferCrypto
import CofferEncoding

/// What a machine remembers of the newest manifest that it has seen.
struct ManifestPin {
    let generation: Int
    /// The SHA-256 of the item's data, in hex.
    let hash: String

    init(generation: Int, data: [UInt8]) {
        self.generation = generation
        hash = SHA256.hash(data).description
    }

    /// Two manifests of one generation mean that some machine was shown an old one, and changed that.
    func check(against machine: Machine) throws {
        guard generation == machine.generation, hash != machine.manifestHash ?? hash else { return }
        throw CofferError.rolledBack(to: generation, but: "another of that generation was seen before")
    }
}

extension CofferError {
    static func rolledBack(to generation: Int, but evidence: String) -> CofferError {
        CofferError(
            .damaged, "the manifest is of generation \(generation), but \(evidence): an old one was put back",
            advice: "bring back the newest keychain; if you rolled it back on purpose, \(.repin)")
    }
}
