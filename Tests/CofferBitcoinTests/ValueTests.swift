import CofferCrypto
import CofferEncoding
import CofferTestSupport
import Testing

@testable import CofferBitcoin

struct ValueTests {
    @Test(arguments: [("0.01 btc", 1_000_000), ("0.00000001BTC", 1), ("500 Sat", 500), ("7", 7)] as [(String, UInt64)])
    func `an amount is read with its unit`(text: String, satoshis: UInt64) throws {
        #expect(try BitcoinAmount(parsing: text).satoshis == satoshis)
    }

    @Test(arguments: ["0.5", "0.000000001 btc", "1,5 btc", "-1 sat", "1 ether", "99999999999999 btc", ""])
    func `an amount that is unclear or out of range is rejected`(text: String) {
        #expect(failure { try BitcoinAmount(parsing: text) }?.code == .badInput)
    }

    @Test func `a fee rate has three decimals, and is rounded up`() throws {
        #expect(try BitcoinFeeRate(parsing: "0.5").satoshisPerKilobyte == 500)
        #expect(try BitcoinFeeRate(parsing: "25 sat/vB") == BitcoinFeeRate(satoshisPerVirtualByte: 25))
        #expect(failure { try BitcoinFeeRate(parsing: "1 btc") }?.code == .badInput)
        #expect(BitcoinFeeRate(fee: BitcoinAmount(satoshis: 1000), virtualSize: 141).description == "7.093 sat/vB")
    }

    @Test func `a total past the supply is none, and does not overflow`() {
        #expect(BitcoinAmount.total(of: [.supply, .zero]) == .supply)
        #expect(BitcoinAmount.total(of: [BitcoinAmount(satoshis: 1), BitcoinAmount(satoshis: .max)]) == nil)
    }

    @Test func `a sighash type is read by its name`() throws {
        #expect(try BitcoinSighash(parsing: "sighash_single | AnyoneCanPay").value == 0x83)
        #expect(failure { try BitcoinSighash(parsing: "ANYONECANPAY") }?.code == .badInput)
    }

    @Test(arguments: [("m/84h/1h/0h/0/0", 1), ("m/48h/0h/0h/2h/0/0", 0), ("m/0h/1h/5h", nil), ("m/84/1h", nil)])
    func `only a standard path has a coin type`(path: String, coinType: UInt32?) throws {
        #expect(try DerivationPath(parsing: path).coinType == coinType)
    }
}

struct DescriptorTextTests {
    private let signer: TestSigner
    private let both: BitcoinDescriptor

    init() throws {
        signer = try TestSigner(seeds: [UInt8](repeating: 1, count: 32), [UInt8](repeating: 2, count: 32))
        let path = try DerivationPath(parsing: "m/48h/0h/0h/2h")
        let keys = try signer.versions.map { [signer] version in
            let xpub = try signer.extendedKeys(at: [path], version: version.number)[0].encoded()
            return "\(KeyOrigin(fingerprint: version.publicKey.fingerprint, path: path))\(xpub)/<0;1>/*"
        }
        both = try BitcoinDescriptor(parsing: "wsh(sortedmulti(2,\(keys[0]),\(keys[1])))")
    }

    @Test func `a descriptor is the same however it was exported or copied`() throws {
        let (receive, change) = (both.branches[0], both.branches[1])
        let texts = [
            "\(receive)\r\n\(change)\r\n", "\"\(both)\"", "```\n\(both)\n```",
            both.description.replacing(/.{60}/) { $0.0 + "\n  " },
            both.description.replacing("#", with: "\n#"), "Our vault\n\(both)",
            "# Receive and change (BIP389):\n\(both)\n\n# Receive:\n\(receive)\n\n# Change:\n\(change)\n",
        ]
        for text in texts { #expect(try BitcoinDescriptor(parsing: text) == both) }
        #expect(try BitcoinDescriptor(parsing: change).address(at: 9) == both.address(at: 9, change: true))
    }

    @Test func `a fault beside a descriptor is named as the cause`() {
        #expect(failure { try BitcoinDescriptor(parsing: "\(both)\npk(02)") }?.message.contains("has a key") == true)
    }

    @Test func `two descriptors that are not one's receive and change branches are rejected`() {
        let bare = both.branches.map { String($0.dropLast(9)) }
        for text in [bare[1] + "\n" + bare[0], bare[0] + "\n" + bare[1].replacing("multi(2", with: "multi(1")] {
            #expect(failure { try BitcoinDescriptor(parsing: text) }?.message.contains("two branches") == true)
        }
    }

    @Test func `a descriptor holds our key only if the xpub after our origin is ours, chain code and all`() throws {
        #expect(try both.version(heldIn: signer).number == 0)
        #expect(
            failure { try both.version(heldIn: TestSigner(seeds: [UInt8](repeating: 3, count: 32))) }?.code == .badInput
        )
        let real = try #require(both.keys[0].extended)
        let fake = ExtendedPublicKey(publicKey: real.publicKey, chainCode: SHA256.hash([]))
        let forged = try BitcoinDescriptor(
            parsing: String(both.description.dropLast(9)).replacing(real.encoded(), with: fake.encoded()))
        #expect(failure { try forged.version(heldIn: signer) }?.message.contains("another key") == true)
    }

    @Test func `a mutated or deeply nested descriptor is read or rejected`() {
        var random = SeededRandom(seed: 380)
        let text = Array(
            "tr(\(signer.versions[0].publicKey),{pk(\(signer.versions[1].publicKey)),multi_a(1,\(both.description.dropFirst(18).dropLast(11)))})"
                .utf8)
        #expect(failure { try BitcoinDescriptor(parsing: String(decoding: text, as: UTF8.self)) } == nil)
        let deep = text.prefix(70) + [UInt8](repeating: UInt8(ascii: "{"), count: 20_000)
        for mutant in (0..<1000).map({ _ in random.mutate(text) }) + [Array(deep)] {
            let error = failure {
                try BitcoinDescriptor(parsing: String(decoding: mutant, as: UTF8.self)).address(at: 1)
            }
            #expect([nil, .badInput].contains(error?.code))
        }
    }
}
