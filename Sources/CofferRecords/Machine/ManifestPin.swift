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

    /// Throws if this machine has seen a different manifest of the same generation. That can only happen if the
    /// keychain was rolled back, and another machine then changed the old manifest.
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
