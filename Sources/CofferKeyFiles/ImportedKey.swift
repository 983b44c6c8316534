import CofferCrypto
import CofferEncoding
import CofferSecrets

/// An address that stands beside a key in its file.
package struct StatedAddress: Sendable {
    package let text: String
    package let line: Int
}

/// A key read from a file in any of the forms that operators have. It never leaves secret memory.
package struct ImportedKey: Sendable {
    package let secret: KeySecret
    /// False only for an uncompressed WIF key, whose Bitcoin address hashes the 65-byte public key.
    package let isCompressed: Bool
    /// What the file was, for people, such as "BIP-39 words (English)".
    package let format: String
    /// The line on which the key was found, if it stood among other text.
    package internal(set) var line: Int?
    /// The addresses that the file gives as the key's. One of them must be found before the key is stored.
    package internal(set) var statedAddresses: [StatedAddress] = []
    /// The first few children of a root that the file lists with it. The stated addresses may be theirs.
    package internal(set) var children: [(publicKey: PublicKey, isCompressed: Bool)] = []
    /// What a person should know before funds arrive.
    package internal(set) var warnings: [String] = []

    var isHex: Bool { format == Self.hexFormat }

    private static let hexFormat: String = "hex"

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
            do {
                return try ImportedKey(whole: text, of: file, password: password)
            } catch {
                // With nothing around 64 hex digits, the fault lies in their value or the password, and not in a label.
                let isOnlyHex = try text.withoutComments().withBytes { try BareKey($0).isHex }
                guard !isOnlyHex, text.withBytes(Self.mayBeSearched),
                    let key = try KeySearch.key(in: text, password: password)
                else { throw error }
                return key
            }
        }
    }

    /// Reads a text that is one key, apart from comments and a label.
    private init(whole text: SecretBytes, of file: SecretBytes, password: SecretBytes?) throws {
        if text.withBytes({ $0.range(of: PEMBlock.opening) != nil }) {
            try self.init(ECKeyFile(pem: text, password: password))
            return
        }
        let bare = try text.withoutComments()
        if bare.withBytes(Keystore.isObject) {
            try self.init(Keystore(file: file), password: password)
            return
        }
        // Settings and remarks can be made of listed words too, as in NETWORK=test, and would pass for part of a phrase.
        let hasSettings = bare.withBytes(\.hasSettingOrComment)
        if hasSettings, bare.withBytes(Self.mayBeSearched), let key = try KeySearch.key(in: text, password: password) {
            self = key
            return
        }
        self = try bare.withBytes { try ImportedKey(text: $0, password: password) }
        // The search found no phrase here, so this one passed its checksum by chance, with words of the labels in it.
        guard !hasSettings || bare.withBytes({ (try? Mnemonic($0.trimmed)) == nil }) else {
            throw CofferError(
                .badInput, "labels or remarks stand among the words, and could be taken for some of them",
                hint: "give only the phrase, as plain text")
        }
        statedAddresses = try KeySearch.addresses(inCommentsOf: text)
    }

    /// A binary file, a wallet, a keystore or a PEM key that cannot be read has an error of its own, which stands.
    private static func mayBeSearched(_ text: UnsafeRawBufferPointer) -> Bool {
        let marks = ["\"cipher", "\"encseed", "\"wallet_type\"", "PRIVATE KEY-----"]
        return !text.contains(0) && marks.allSatisfy { text.range(of: $0) == nil }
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
        if let key = try ImportedKey(bare: bare) {
            guard password?.isEmpty != false else {
                throw CofferError.unexpectedPassword(for: "a key in \(key.format)")
            }
            self = key
            return
        }
        guard let key = try ImportedKey(words: text, passphrase: password) else { throw bare.diagnosis }
        self = key
    }

    /// Nil unless the text is 64 hex digits, or Base58 with a valid checksum.
    init?(bare: BareKey) throws {
        let hex = try bare.hexKey().map { ImportedKey(.single($0), format: Self.hexFormat) }
        guard let key = try hex ?? bare.characters.withBytes(ImportedKey.init(base58:)) else { return nil }
        self = key
    }

    /// Nil if the text is not made of BIP-39 words at all.
    init?(words text: UnsafeRawBufferPointer, passphrase: SecretBytes?) throws {
        guard let words = try Mnemonic(text.trimmed) else { return nil }
        let root = try ExtendedPrivateKey(seed: words.seed(passphrase: passphrase))
        self.init(.hd(root), format: "BIP-39 words (\(words.language))")
        guard try words.isAlsoElectrums else { return }
        warnings.append(
            "these words are also a valid Electrum phrase. If Electrum made them, this key is another, empty wallet: "
                + "compare an address before funds arrive")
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
