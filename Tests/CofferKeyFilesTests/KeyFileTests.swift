import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferSecrets
import CofferTestSupport
import Testing

private let hexKey = "95cf276188e6f97012199c6eab6f664dbd04a03816e4f0daa41224ad302ff889"
private let wif = KeyCase.named("WIF, compressed")
private let english = KeyCase.named("12 words in capitals")
private let words = english.text.lowercased().split(whereSeparator: \.isWhitespace).map(String.init)
private let keystore = KeyCase.named("keystore with a key of 30 bytes")
private let pem = KeyCase.named("PKCS#8 PEM with CRLF")

/// The cases that are quick to open, since each is opened many times.
private let quickCases = KeyCase.all.filter { $0.fingerprint != nil && !$0.text.contains("262144") }

private func fingerprint(_ key: ImportedKey) throws -> String { try key.secret.key.publicKey().fingerprint.description }

struct KeyFileTests {
    @Test(arguments: KeyCase.all) func `each case gives its key or its error`(record: KeyCase) throws {
        guard record.fingerprint != nil else {
            let error = failure { try imported(record.text, password: record.password) }
            #expect(error?.code.rawValue == record.json["expectError"]?.string)
            return
        }
        let key = try imported(record.text, password: record.password)
        #expect(try fingerprint(key) == record.fingerprint)
        var account = key.secret.key
        if case .hd = key.secret { account = try key.secret.key(at: DerivationPath(parsing: "m/44'/60'/0'/0/0")) }
        #expect(try "0x" + address(of: account) == record.json.text("ethereumAddress").lowercased())
        #expect(key.isCompressed == (record.description != "WIF, uncompressed"))
    }

    @Test(arguments: quickCases) func `a file gives the same key however it was saved`(record: KeyCase) throws {
        let text = record.text.trimmed
        let saved: [[UInt8]] = [
            [0xFF, 0xFE] + text.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] },
            [0xFE, 0xFF] + text.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] },
            Array("\u{FEFF}\r\n\r\n\t\(text) \r\n\u{1A}".utf8), text.utf8.map { $0 == 0x0A ? 0x0D : $0 },
            Array("```text\n\(text)\n```\n".utf8), Array("'\(text)'".utf8),
            Array("\u{A0}\u{201C}\(text)\u{201D}\u{200B}\n".utf8),
        ]
        for bytes in saved {
            #expect(try fingerprint(imported(bytes, password: record.password)) == record.fingerprint)
        }
    }

    @Test(arguments: [
        "export DEPLOYER_PRIVATE_KEY=\"0x\(hexKey)\"\n", "# the hot wallet\nPrivate key: \(hexKey.uppercased())",
        "\(hexKey.prefix(30))\r\n\(hexKey.dropFirst(30))", hex(hexKey).map { [$0].hex }.joined(separator: ":"),
        hex(hexKey).map { [$0].prefixedHex }.joined(separator: ", "),
    ])
    func `hex may be labelled, wrapped or grouped`(text: String) throws {
        #expect(try imported(text).raw.hex == hexKey)
    }

    @Test func `a WIF key may have Electrum's prefix`() throws {
        #expect(try fingerprint(imported("p2wpkh-p2sh:" + wif.text)) == wif.fingerprint)
    }

    @Test(arguments: [
        words.joined(separator: ", "), JSON.strings(words).description, "MNEMONIC=\"\(words.joined(separator: " "))\"",
        words.map { "• \($0)" }.joined(separator: "\n"), words.map { "1. \($0)" }.joined(separator: "\n"),
        words.enumerated().map { "#\($0 + 1)\($1)" }.joined(separator: "\n"),
        (0..<6).map { "\($0 + 1)) \(words[$0])\t\($0 + 7)) \(words[$0 + 6])" }.joined(separator: "\n"),
        words.map { $0.prefix(4).uppercased() }.joined(separator: " "),
    ])
    func `words may be listed, numbered in columns or cut to four letters`(text: String) throws {
        #expect(try fingerprint(imported(text)) == english.fingerprint)
    }

    @Test func `words typed without their accents give the seed of the list's spelling`() throws {
        let plain = """
            DELFIN puno cordon liso jarra girar tiburon elixir paro letra llanto alfiler ano puchero cola imponer yogur
            leal contar campo valvula
            """
        #expect(try fingerprint(imported(plain)) == KeyCase.named("Spanish words, composed").fingerprint)
    }

    @Test func `a BIP-39 passphrase in UTF-16 without a mark is refused, and gives no other wallet`() {
        #expect(failure { try imported(english.text, password: "p\0w\0") }?.message.contains("UTF-8") == true)
    }

    @Test func `a PEM key may be on one line, with spaces or escapes for its line ends`() throws {
        for lineEnd in [" ", "\\n", "\\r\\n", "\n    "] {
            let text = pem.text.split(separator: "\r\n").joined(separator: lineEnd)
            #expect(try fingerprint(imported(text)) == pem.fingerprint)
        }
    }

    @Test func `a keystore may have members of its wallet's own`() throws {
        var json = try JSON(parsing: keystore.text)
        json["x-ethers"] = ["name": "Bob’s “cold” \"wallet\" }", "paths": [[1, .null], ["crypto": false]]]
        json["Crypto"] = json["crypto"]
        #expect(try fingerprint(imported(json.indented, password: keystore.password)) == keystore.fingerprint)
    }

    @Test func `an exported keystore opens with its password and no other`() throws {
        let key = try imported(hexKey).secret.key
        let text = try Keystore.json(password: SecretBytes(copying: "pass".utf8)) { key }.description
        #expect(try imported(text, password: "pass").raw.hex == hexKey)
        #expect(failure { try imported(text, password: "Pass") }?.message.contains("password is wrong") == true)
    }

    @Test(arguments: NISTCurve.allCases) func `a NIST key is read back from its PEM`(curve: NISTCurve) throws {
        let key = try NISTPrivateKey(curve: curve)
        #expect(try NISTPrivateKey(pem: key.pem()).publicKey == key.publicKey)
    }

    @Test func `a P-256 key is written as OpenSSL wrote it`() throws {
        let text = Array(KeyCase.named("a P-256 key").text.utf8)
        #expect(try NISTPrivateKey(pem: SecretBytes(copying: text)).pem().withBytes(Array.init) == text)
    }
}

struct KeyFileErrorTests {
    @Test(
        arguments: [
            (" \n", "the text is empty"), (String(hexKey.dropLast()), "63 hex digits"),
            ("\n0x\(hexKey.prefix(9))O\(hexKey.dropFirst(10))", "character 12 of line 2 is not a hex digit"),
            ("\(hexKey)\n\(hexKey)", "on lines 1 and 2"), ("txid: " + hexKey, "and not a hash"),
            ("0x19ec3d561983283109a86bd90Bf7151123979019", "an Ethereum address"), ("02" + hexKey, "a public key"),
            ("04\(hexKey)\(hexKey)", "a public key"), (hexKey + hexKey, "a public key or a BIP-39 seed"),
            ("tr(\(hexKey))", "a descriptor"), (String(wif.text.dropLast()), "51 characters, not 52"),
            ("\(wif.text.dropLast())0", "character 52 of line 1 cannot be in a WIF key"),
            (KeyCase.named("WIF with a wrong checksum").text, "a WIF key, but its checksum is wrong"),
            (KeyCase.named("a mistyped word").text, "word 4 is not in BIP-39's English list"),
            (KeyCase.named("words with a wrong checksum").text, "their checksum is wrong"),
            (words.dropLast().joined(separator: " "), "there are 11 words"),
            (words.enumerated().map { "\($0 % 6 + 1). \($1)" }.joined(separator: " "), "do not run from 1 to 12"),
            (KeyCase.named("a P-256 key").text, "a P-256 key"),
            (String(pem.text.prefix(150)), "line 1 has no END line"),
            (pem.text + pem.text, "on lines 1 and 6"),
            (pem.text.replacing("rVX8", with: "rVX9"), "does not match the public key"),
            (pem.text.replacing("PRIVATE", with: "PUBLIC"), "a public key"),
            (KeyCase.named("PKCS#8 PEM, encrypted").text, "no password was given"),
            (keystore.text, "no password was given"),
            (String(keystore.text.dropLast(9)), "cut short"),
            ("\(keystore.text)\n\(keystore.text)", "line 2: more text"),
            ("[\(keystore.text)]", "a keystore inside other text"),
            ("{\"name\": \"hot\"}", "not a keystore"),
            ("{\"crypto\": {\"checksum\": {}}, \"version\": 4}", "BLS keystore"), ("\u{1}\u{2}\u{3}", "binary"),
        ] as [(String, String)])
    func `an error names the cause and the place, and none of the text`(text: String, cause: String) throws {
        let error = try #require(failure { try imported(text) })
        #expect(error.code == .badInput && error.message.contains(cause), "\(error)")
        let shown = Set(error.description.split { !$0.isLetter && !$0.isNumber })
        #expect(
            shown.isDisjoint(with: (words + ["vocalx", "vocal"]).map { $0[...] }) && shown.allSatisfy { $0.count < 14 })
    }

    @Test(arguments: [hexKey, wif.text, KeyCase.named("xprv root").text, pem.text])
    func `a password for a format that has none is refused`(text: String) {
        #expect(failure { try imported(text, password: "x") }?.message.contains("a password was given") == true)
    }

    @Test(arguments: ["0", "f"])
    func `hex digits outside the curve's range get the same error with or without a label`(digit: String) throws {
        let digits = String(repeating: digit, count: 64)
        let alone = try #require(failure { try imported(digits) })
        #expect(!alone.message.contains("hash"))
        #expect(failure { try imported("PRIVATE_KEY=\(digits)") }?.message == alone.message)
    }

    @Test func `a keystore whose IV was changed is caught by its address`() {
        let changed = keystore.text.replacing("9b3d964b", with: "9b3d964c")
        let error = failure { try imported(changed, password: keystore.password) }
        #expect(error?.message.contains("does not have the address") == true)
    }

    /// If one of these were begun, it would run for minutes or exhaust the machine.
    @Test(
        arguments: [
            (["n": 4_194_304, "r": 8, "p": 1], "2 GiB"), (["n": 2, "r": 1024, "p": 1_000_000], "2 GiB"),
            (["n": 2, "r": 5_000_000, "p": 1], "2 GiB"),
            (["n": .integer(1 << 62), "r": .integer(Int.max), "p": .integer(Int.max)], "2 GiB"),
            (["n": 262_144, "r": 8, "p": 77], "20 million"), (["n": 512, "r": 16384, "p": 256], "20 million"),
            (["c": 20_000_001, "prf": "hmac-sha256"], "20 million"), (["c": -1, "prf": "hmac-sha256"], "no rounds"),
            (["n": 1000, "r": 8, "p": 1], "power of two"), (["n": 2, "r": 0, "p": 1], "power of two"),
            (["n": 2, "r": 1, "p": 1, "dklen": 16], "less than 32"),
        ] as [(JSON, String)])
    func `a KDF that is invalid or past a limit is refused`(parameters: JSON, cause: String) throws {
        var json = try JSON(parsing: keystore.text)
        json["crypto"]?["kdf"] = parameters["c"] == nil ? "scrypt" : "pbkdf2"
        json["crypto"]?["kdfparams"] = parameters
        json["crypto"]?["kdfparams"]?["salt"] = "00"
        let error = failure { try imported(json.description, password: "x") }
        #expect(error?.code == .badInput && error?.message.contains(cause) == true)
    }

    /// Hex and words are left out of the second claim: hex has no checksum, and that of twelve words has four bits.
    @Test(arguments: quickCases) func `a damaged file never traps, nor gives another key`(record: KeyCase) throws {
        var random = SeededRandom(seed: UInt64(record.text.utf8.count))
        let format = try imported(record.text, password: record.password).format
        let isChecked = format != "hex" && !format.hasPrefix("BIP-39")
        for _ in 0..<(format.hasPrefix("BIP-39") ? 10 : 100) {
            do {
                let key = try imported(random.mutate(Array(record.text.utf8)), password: record.password)
                #expect(try !isChecked || fingerprint(key) == record.fingerprint)
            } catch let error as CofferError {
                #expect(error.code == .badInput, "\(error)")
            }
        }
    }

    @Test(arguments: quickCases.filter { $0.text.contains("PRIVATE KEY") })
    func `damaged DER never traps, nor gives another key`(record: KeyCase) throws {
        let body = record.text.split(separator: "-----").filter { $0.count > 100 }
        let der = try #require(Base64.decode(String(body[0])))
        #expect(try fingerprint(imported(der, password: record.password)) == record.fingerprint)
        var random = SeededRandom(seed: 5)
        for _ in 0..<300 {
            let text = "-----BEGIN PRIVATE KEY-----\n\(random.mutate(der).base64)\n-----END PRIVATE KEY-----"
            guard let key = try? imported(text, password: record.password) else { continue }
            #expect(try fingerprint(key) == record.fingerprint)
        }
    }
}
