import CofferCrypto
import CofferEncoding
import CofferKeyFiles
import CofferSecrets
import CofferTestSupport
import Testing

@Suite(.enabled(if: Vectors.areAvailable, "the public test vectors are not here"))
struct KeyVectorTests {
    @Test(arguments: [
        "english", "spanish", "french", "italian", "portuguese", "czech", "japanese", "korean", "chinese_simplified",
        "chinese_traditional",
    ])
    func `Trezor's phrases give their roots`(language: String) throws {
        let records = try Vectors.json("keys/bip39-trezor.json").list(language).map {
            try $0.list().compactMap(\.string)
        }
        #expect(records.count == 24)
        for record in records {
            let key = try imported(record[1], password: "TREZOR")
            #expect(try key.raw == raw(ofExtendedKey: record[3]))
            #expect(key.format.lowercased().contains(language.prefix { $0 != "_" }))
        }
    }

    /// The file's other 48 records.
    @Test(arguments: ["russian", "turkish"])
    func `phrases from lists that are not BIP-39's are refused`(language: String) throws {
        let records = try Vectors.json("keys/bip39-trezor.json").list(language)
        #expect(records.count == 24)
        for record in records {
            #expect(failure { try imported(record.list()[1].string ?? "") }?.code == .badInput)
        }
    }

    @Test func `Japanese words and passphrases are normalized`() throws {
        let records = try Vectors.json("keys/bip39-japanese.json").list()
        #expect(records.count == 24)
        for record in records {
            let key = try imported(record.text("mnemonic"), password: record.text("passphrase"))
            #expect(try key.raw == raw(ofExtendedKey: record.text("bip32_xprv")))
        }
    }

    @Test func `ethers' phrases and passwords give its keys`() throws {
        let records = try Vectors.json("ethereum/ethers-mnemonics.json").list()
        #expect(records.count == 100)
        for record in records {
            let key = try imported(
                record.hex("phrase"), password: String(decoding: record.hex("password"), as: UTF8.self))
            let root = try #require(record.list("nodes").first { $0["path"] == "m" })
            #expect(try key.raw == root.hex("privateKey") + root.hex("chainCode"))
        }
    }

    @Test(arguments: [
        ("keystore-basic.json", 5), ("geth-keystore/v3_test_vector.json", 4), ("geth-keystore/v1_test_vector.json", 1),
    ])
    func `keystores open with their passwords`(file: String, count: Int) throws {
        let records = try Vectors.json("ethereum/" + file).field("").object().members.map(\.value)
        #expect(records.count == count)
        for record in records {
            let expected = try record.hex("priv")
            let key = try imported(record.field("json").value.bytes, password: record.text("password"))
            #expect(try key.raw == [UInt8](repeating: 0, count: 32 - expected.count) + expected)
        }
    }

    @Test func `geth's version 1 file opens as it is saved`() throws {
        let key = try imported(Vectors.bytes("ethereum/geth-keystore/v1-cb61d5a9.json"), password: "g")
        #expect(try key.raw.hex == "d1b1178d3529626a1a93e073f65028370d14c7eb0936eb42abef05db6f37ad7d")
        #expect(key.format == "keystore (version 1)")
    }

    @Test(arguments: [nil, ""]) func `a keystore with an empty password opens`(password: String?) throws {
        let key = try imported(Vectors.bytes("ethereum/geth-keystore/very-light-scrypt.json"), password: password)
        #expect(try address(of: key.secret.key) == "45dea0fb0bba44f4fcf290bba71fd57d7117cbb8")
    }

    @Test func `of BIP-32's keys the roots import, and the others are called what they are`() throws {
        let chains = try Vectors.json("bitcoin/bip32.json").list("valid").flatMap { try $0.list("chains") }
        #expect(chains.count == 17)
        for chain in chains {
            let xprv = try chain.text("xprv")
            if chain["path"] == "m" {
                #expect(try imported(xprv).raw == raw(ofExtendedKey: xprv))
            } else {
                #expect(failure { try imported(xprv) }?.message.contains("not a root") == true)
            }
            #expect(failure { try imported(chain.text("xpub")) }?.message.contains("extended public key") == true)
        }
    }

    @Test func `BIP-32's invalid keys and Core's invalid strings are refused`() throws {
        let extended = try Vectors.json("bitcoin/bip32.json").list("invalid").map { try $0.text("key") }
        let strings = try Vectors.json("bitcoin/core/key_io_invalid.json").list().compactMap { try $0.list()[0].string }
        #expect((extended.count, strings.count) == (16, 70))
        for text in extended + strings { #expect(failure { try imported(text) }?.code == .badInput, "\(text)") }
    }

    @Test func `Core's WIF keys import, and its addresses are refused`() throws {
        let records = try Vectors.json("bitcoin/core/key_io_valid.json").list().map { try $0.list() }
        #expect(records.count == 70)
        for record in records {
            let text = try #require(record[0].string)
            guard record[2]["isPrivkey"] == true else {
                #expect(failure { try imported(text) }?.message.contains("a Bitcoin address") == true, "\(text)")
                continue
            }
            let key = try imported(text)
            #expect(try key.raw.hex == record[1].string)
            #expect(.bool(key.isCompressed) == record[2]["isCompressed"])
        }
    }
}

func address(of key: PrivateKey) throws -> String {
    Array(Keccak256.hash(Array(try key.publicKey().uncompressed.dropFirst())).bytes.suffix(20)).hex
}
