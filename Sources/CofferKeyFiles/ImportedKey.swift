import CofferCrypto
import CofferEncoding
import CofferSecrets

/// A key read from a file in any of the forms that operators have. It never leaves secret memory.
package struct ImportedKey: Sendable {
    package let secret: KeySecret
    /// False only for an uncompressed WIF key, whose Bitcoin address hashes the 65-byte public key.
    package let isCompressed: Bool
    /// What the file was, for people, such as "BIP-39 words (English)".
    package let format: String

    init(_ secret: KeySecret, isCompressed: Bool = true, format: String) {
        (self.secret, self.isCompressed, self.format) = (secret, isCompressed, format)
    }

    /// Detects the file's format, and reads the key.
    ///
    /// `password` opens a keystore or a PEM file, or is the BIP-39 passphrase. For any other format it is an error,
    /// unless it is empty.
    package init(file: SecretBytes, password: SecretBytes?) throws {
        try SizeLimit.keyFile.check(file.count)
        self = try scrubbing(.deep) {
            if file.withBytes(ECKeyFile.isDER) { return try ImportedKey(ECKeyFile(der: file, password: password)) }
            let text = try file.plainText()
            if text.withBytes({ $0.range(of: PEMBlock.opening) != nil }) {
                return try ImportedKey(ECKeyFile(pem: text, password: password))
            }
            let bare = try text.withoutComments()
            if bare.withBytes(Keystore.isObject) { return try ImportedKey(Keystore(file: file), password: password) }
            return try bare.withBytes { try ImportedKey(text: $0, password: password) }
        }
    }

    package init(_ keystore: Keystore, password: SecretBytes?) throws {
        let key = try scrubbing(.deep) { try keystore.open(with: password) }
        self.init(.single(key), format: "keystore (version \(keystore.version))")
    }

    /// Whether the file is a keystore or an encrypted PEM file, so that its password is worth asking for.
    package static func isEncrypted(_ file: SecretBytes) -> Bool {
        (try? Keystore(file: file)) != nil || (try? file.asUTF8())?.withBytes { $0.range(of: "ENCRYPTED") } != nil
    }

    private init(text: UnsafeRawBufferPointer, password: SecretBytes?) throws {
        let bare = try BareKey(text)
        let hex = try bare.hexKey().map { ImportedKey(.single($0), format: "hex") }
        if let key = try hex ?? bare.characters.withBytes(ImportedKey.init(base58:)) {
            guard password?.isEmpty != false else { throw CofferError.unexpectedPassword(for: "a key in \(key.format)") }
            self = key
            return
        }
        guard let words = try Mnemonic(text.trimmed) else { throw bare.diagnosis }
        let root = try ExtendedPrivateKey(seed: words.seed(passphrase: password))
        self.init(.hd(root), format: "BIP-39 words (\(words.language))")
    }

    private init(_ file: ECKeyFile) throws {
        guard file.curve == .secp256k1 else {
            throw CofferError(
                .badInput, "the file holds a \(file.curve.name) key, and Ethereum and Bitcoin keys are on secp256k1",
                hint: "check that this is the right file: a wallet's recovery file, for one, is a P-256 key")
        }
        let key = try PrivateKey(file.scalar)
        try file.check(against: key.publicKey().uncompressed)
        self.init(.single(key), format: file.format)
    }
}
