import CofferCrypto
import CofferEncoding
import CofferSecrets
import CofferTestSupport
import Testing

@testable import CofferBitcoin

@Suite(.enabled(if: Vectors.areAvailable, "the public vectors are absent")) struct SighashVectorTests {
    @Test func `the 500 legacy hashes of Core come out`() throws {
        for record in try records("core/sighash", count: 501).dropFirst().compactMap(\.array) {
            let transaction = try BitcoinTransaction(bytes: record[0].hex("")[...])
            let digest = try LegacyHasher(transaction, legacyInputs: 1).digest(
                input: record[2].number(), code: Script(record[1].hex("")),
                type: BitcoinSighash(value: UInt32(bitPattern: record[3].number())))
            #expect(try digest?.bytes == record[4].hex("").reversed())
        }
    }

    @Test func `the 14 hashes of BIP-143 come out, and its transactions are written as they were read`() throws {
        var count = 0
        for record in try records("bip143", count: 7) {
            let transaction = try BitcoinTransaction(bytes: record.hex("signedTx")[...])
            #expect(try transaction.bytes == record.hex("signedTx"))
            for sighash in try record.list("sighashes") {
                let digest = try SegwitHasher(transaction, coins: []).version0Digest(
                    input: sighash.number("inputIndex"), code: Script(sighash.hex("scriptCode")),
                    amount: BitcoinAmount(satoshis: sighash.number("amount")),
                    type: BitcoinSighash(value: sighash.number("hashType")))
                #expect(try digest.bytes == sighash.hex("sigHash"))
                count += 1
            }
        }
        #expect(count == 14)
    }

    @Test func `the key-path spends of BIP-341 get their very witnesses, for every sighash type`() throws {
        let vector = try records("bip341-wallet", "keyPathSpending", count: 1)[0]
        let coins = try vector.list("given.utxosSpent").map {
            BitcoinTransaction.Output(
                amount: BitcoinAmount(satoshis: try $0.number("amountSats")), script: Script(try $0.hex("scriptPubKey"))
            )
        }
        let hasher = SegwitHasher(try BitcoinTransaction(bytes: vector.hex("given.rawUnsignedTx")[...]), coins: coins)
        #expect(try vector.list("inputSpending").count == 7)
        for record in try vector.list("inputSpending") {
            let index: Int = try record.number("given.txinIndex")
            let type = BitcoinSighash(value: try record.number("given.hashType"))
            let digest = try #require(hasher.taprootDigest(input: index, coin: coins[index], leaf: nil, type: type))
            #expect(try digest.bytes == record.hex("intermediary.sigHash"))
            let key = try PrivateKey(SecretBytes(copying: record.hex("given.internalPrivkey")))
            let root = try (try? record.hex("given.merkleRoot")).map(Digest32.init)
            let output = try TaprootOutput(internalKey: key.publicKey(), merkleRoot: root)
            let signature = SignatureSlot.keyPath.encode(
                try key.sign(digest, scheme: .schnorr(tweak: output.tweak)), type: type)
            #expect(try signature == record.list("expected.witness")[0].hex(""))
        }
    }
}
