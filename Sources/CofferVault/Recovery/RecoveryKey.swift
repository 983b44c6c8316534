import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferRecords
import CofferSecrets
import CofferSystem

/// A recovery key in secret memory, read from its file or put together from enough of its shares.
package struct RecoveryKey: Sendable {
    let key: NISTPrivateKey

    package var id: String { key.publicKey.enclaveKeyID }

    init(_ key: NISTPrivateKey) {
        self.key = key
    }

    /// Takes the path of the key's one file, or those of its shares.
    package init(files paths: [String]) throws {
        let files = try paths.map(RecoveryFile.init(reading:))
        if files.count == 1, case .key(let key) = files[0] {
            self = key
            return
        }
        let secret = try Share.combine(
            zip(paths, files).map { path, file in
                if case .share(let page) = file { return page.share }
                throw CofferError(
                    .badInput, "the recovery files are mixed: \(Path.quoted(path)) holds a whole key, and is no share",
                    hint: "give one whole key, or only shares")
            })
        guard let key = try? NISTPrivateKey(curve: .p256, scalar: secret) else {
            throw CofferError(
                .badInput, "the shares are whole, but their secret is not a recovery key: it may be a wallet's seed",
                advice: "give the shares that \(.creation)")
        }
        self.key = key
    }
}

extension Vault {
    /// Throws `locked` unless this is one of the wallet's recovery keys now.
    package func requireRecoveryKey(_ key: RecoveryKey) throws {
        let manifest = try records.snapshot().manifest
        guard manifest.recoveryKeyIDs.contains(key.id) else { throw manifest.noRecoveryKey(key.id) }
    }
}
