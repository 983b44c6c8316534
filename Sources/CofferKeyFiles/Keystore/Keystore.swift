import CofferCrypto
import CofferEncoding
import CofferSecrets

/// An Ethereum keystore (Web3 Secret Storage) of version 3 or 1. It holds only ciphertext.
package struct Keystore {
    let version: Int
    /// The 20 bytes of the address that the file claims, if it claims one. Only opening it proves the claim.
    package let address: [UInt8]?
    private let kdf: PasswordKDF
    private let salt: [UInt8]
    private let iv: [UInt8]
    private let ciphertext: [UInt8]
    private let mac: [UInt8]

    static func isObject(_ plainText: UnsafeRawBufferPointer) -> Bool { plainText.trimmedOfQuotes.begins(with: "{") }

    package init(file: SecretBytes) throws {
        let json = try scrubbing(.deep) {
            guard try file.plainText().withoutComments().withBytes(Self.isObject) else {
                throw CofferError(.badInput, "the file is not a keystore", hint: "move it away, or import it by itself")
            }
            return try file.asUTF8().withBytes(Self.publicMembers)
        }
        let fields = try JSONField(json).object()
        version = try Self.number(fields.required("version"))
        guard version == 1 || version == 3 else {
            throw CofferError(
                .badInput, "the keystore is of version \(version), and Coffer reads versions 3 and 1",
                hint: "have its wallet export a version 3 keystore")
        }
        // Other chains use this format with addresses of their own kind, so an address that is not Ethereum's is
        // ignored.
        address = fields["address"]?.value.string.flatMap(Hex.decode).flatMap { $0.count == 20 ? $0 : nil }

        let crypto = try fields.required("crypto").object()
        try Self.require(crypto.required("cipher"), toBe: Self.cipher(of: version).rawValue)
        iv = try crypto.required("cipherparams").object().required("iv").hex(count: 16)
        ciphertext = try crypto.required("ciphertext").hex()
        mac = try crypto.required("mac").hex(count: 32)
        let parameters = try crypto.required("kdfparams").object()
        salt = try parameters.required("salt").hex()
        kdf = try Self.kdf(named: crypto.required("kdf"), parameters)
    }

    func open(with password: SecretBytes?) throws -> PrivateKey {
        let derived = try unlock("the keystore", with: password) { password in
            let derived = try salt.withUnsafeBytes { try kdf.derive(32, from: password, salt: $0) }
            return constantTimeEqual(try Self.mac(of: ciphertext, derived: derived), mac) ? derived : nil
        }
        let cipherKey =
            version == 3
            ? derived
            : try SecretBytes(count: 32) { hash in derived.withBytes { Keccak256.hash($0.part(..<16), into: hash) } }
        let plaintext = try ciphertext.withUnsafeBytes { ciphertext in
            try iv.withUnsafeBytes { try Self.cipher(of: version).decrypt(ciphertext, key: cipherKey, iv: $0) }
        }
        guard let scalar = try plaintext?.withBytes({ try SecretBytes.number($0, count: 32) }) else {
            throw CofferError(
                .badInput, "the keystore opens, but what it holds is not a 32-byte key",
                hint: "have its wallet export the private key, or the words")
        }
        let key = try PrivateKey(scalar)
        // The MAC does not cover the IV. A changed IV decrypts to another valid key, and only the address reveals that.
        guard try address == nil || address == Self.address(of: key) else {
            throw CofferError(
                .badInput, "the keystore opens, but its key does not have the address that it names",
                hint: "the file was changed or damaged: use another copy")
        }
        return key
    }

    /// A version 3 keystore with go-ethereum's standard cost: scrypt over 256 MiB.
    package static func json(password: SecretBytes, encrypting unwrap: () throws -> PrivateKey) throws -> JSON {
        guard !password.isEmpty else {
            throw CofferError(
                .badInput, "the password is empty, which would leave the key as good as in the clear",
                hint: "give the keystore a long password")
        }
        let (n, r, p) = (262_144, 8, 1)
        let (salt, iv) = (try randomBytes(32), try randomBytes(16))
        let (ciphertext, mac, address) = try scrubbing(.deep) {
            let derived = try salt.withUnsafeBytes {
                try PasswordKDF.scrypt(n: n, r: r, p: p).derive(32, from: password, salt: $0)
            }
            let key = try unwrap()
            let encrypted = try key.scalar.withBytes { scalar in
                try iv.withUnsafeBytes { try FileCipher.aes128CTR.decrypt(scalar, key: derived, iv: $0) }
            }
            guard let ciphertext = encrypted?.withBytes([UInt8].init) else { throw CofferError.openSSL("run AES-CTR") }
            return (ciphertext, try Self.mac(of: ciphertext, derived: derived), try Self.address(of: key))
        }
        let parameters: JSON = [
            "dklen": 32, "n": .integer(n), "r": .integer(r), "p": .integer(p), "salt": "\(salt.hex)",
        ]
        let crypto: JSON = [
            "cipher": "aes-128-ctr", "cipherparams": ["iv": "\(iv.hex)"], "ciphertext": "\(ciphertext.hex)",
            "kdf": "scrypt", "kdfparams": parameters, "mac": "\(mac.hex)",
        ]
        return ["version": 3, "id": "\(try randomUUID())", "address": "\(address.hex)", "crypto": crypto]
    }

    private static func publicMembers(of text: UnsafeRawBufferPointer) throws -> JSON {
        let outline = try JSONOutline(text, at: text.firstIndex(of: UInt8(ascii: "{")) ?? 0)
        if let extra = text[outline.end...].firstIndex(where: { $0.isASCIILetter || $0.isASCIIDigit }) {
            throw CofferError(
                .badInput, "line \(text.line(at: extra)): more text follows the JSON object",
                advice: "put each keystore in a file of its own, and import their folder \(.asBatch)")
        }
        guard let crypto = try outline.object("crypto"), try crypto.range(of: "kdfparams") != nil else {
            if try ["data", "iv", "salt"].allSatisfy({ try outline.range(of: $0) != nil }) {
                throw CofferError.unreadWallet("a MetaMask vault", hint: "have MetaMask show its recovery phrase")
            }
            if try outline.range(of: "wallet_type") != nil {
                throw CofferError.unreadWallet("an Electrum wallet", hint: CofferError.fromElectrum)
            }
            if text.hasXpub { throw CofferError.watchOnlyFile }
            let kind =
                try outline.object("crypto")?.range(of: "checksum") != nil
                ? "a validator's BLS keystore (EIP-2335), which holds no secp256k1 key"
                : try outline.range(of: "encseed") != nil
                    ? "a presale wallet, which Coffer does not read" : "JSON, but not a keystore"
            throw CofferError(
                .badInput, "the file is \(kind)",
                hint: "give a keystore with crypto.kdfparams, or a file that holds only the key or its words")
        }
        var json = try outline.revealing(["version"])
        // A longer value is not an address and could be a key, so it stays in secret memory.
        if try outline.range(of: "address")?.count ?? 0 <= 44 {
            json["address"] = try outline.revealing(["address"])["address"]
        }
        json["crypto"] = try crypto.revealing(["cipher", "cipherparams", "ciphertext", "kdf", "kdfparams", "mac"])
        return json
    }

    private static func kdf(named name: JSONField, _ parameters: JSONFields) throws -> PasswordKDF {
        // Only the first 32 bytes are used, and with both KDFs those are the same whatever length is asked for.
        if let length = parameters["dklen"], try number(length) < 32 {
            throw length.reject("is less than 32", hint: "use an unchanged copy of the file")
        }
        if try name.string().lowercased() == "pbkdf2" {
            try require(parameters.required("prf"), toBe: "hmac-sha256")
            return .pbkdf2(hash: "SHA256", rounds: try number(parameters.required("c")))
        }
        try require(name, toBe: "scrypt", hint: "Coffer reads scrypt and pbkdf2")
        let n = try number(parameters["N"] ?? parameters.required("n"))
        return .scrypt(n: n, r: try number(parameters.required("r")), p: try number(parameters.required("p")))
    }

    /// Version 1 writes its numbers as strings.
    private static func number(_ field: JSONField) throws -> Int {
        try field.value.string.flatMap { Int($0) } ?? field.integer()
    }

    private static func require(_ field: JSONField, toBe name: String, hint: String? = nil) throws {
        guard try field.string().lowercased() != name else { return }
        throw field.reject("cannot be \(try field.string().quoted)", hint: hint ?? "Coffer reads \(name) here")
    }

    private static func cipher(of version: Int) -> FileCipher { version == 1 ? .aes128CBC : .aes128CTR }

    private static func mac(of ciphertext: [UInt8], derived: SecretBytes) throws -> [UInt8] {
        try derived.copy(16..<32).appending(SecretBytes(copying: ciphertext)).withBytes { Keccak256.hash($0).bytes }
    }

    static func address(of key: PrivateKey) throws -> [UInt8] {
        Keccak256.hash(Array(try key.publicKey().uncompressed.dropFirst())).bytes.suffix(20)
    }

    private static func randomUUID() throws -> String {
        var bytes = try randomBytes(16)
        (bytes[6], bytes[8]) = (0x40 | bytes[6] & 0x0F, 0x80 | bytes[8] & 0x3F)
        return [0..<4, 4..<6, 6..<8, 8..<10, 10..<16].map { Array(bytes[$0]).hex }.joined(separator: "-")
    }
}
