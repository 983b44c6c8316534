import Coffer
import CofferSystem
import CofferTestSupport
import Testing

/// The library's Bitcoin API. The command's tests cover the checks themselves.
struct BitcoinTests {
    private let wallet: Wallet
    private let psbt: PSBT
    private let expected: String

    init() throws {
        let file = try File(path: Vectors.repository + "/Tests/Cases/bitcoin.json").readAll(limit: .json)
        let record = try JSON(parsing: file).list()[2]
        wallet = try Wallet.inMemory()
        try wallet.importKey(named: "hot", from: secret(record.text("key")))
        psbt = try PSBT(parsing: record.text("input"))
        expected = try record.text("expect")
    }

    @Test func `a wallet and a session give the same transaction, and the intent that was inspected`() throws {
        let options = BitcoinSigningOptions(completion: .extract)
        let signed = try wallet.sign(psbt, with: "hot", options: options)
        #expect(signed.transaction?.description == expected)
        #expect(try wallet.withSigningSession(for: "hot") { try $0.sign(psbt, options: options) }.psbt == signed.psbt)
        #expect(try wallet.inspect(psbt, for: "hot") == signed.intent)
        #expect(signed.intent.isBinding && signed.intent.outputs.map(\.isChange) == [false, true])
        #expect(signed.intent.spends(on: .mainnet) && !signed.intent.spends(on: .signet))
    }

    @Test func `async signing gives the same transaction, and a message's signature verifies`() async throws {
        let signed = try await wallet.sign(psbt, with: "hot", options: BitcoinSigningOptions(completion: .extract))
        #expect(signed.transaction?.description == expected)
        let signature = try await wallet.sign(BitcoinMessage("hello"), on: .key("hot", type: .p2tr), at: 2)
        #expect(try signature.address == wallet.bitcoinAddress(on: .key("hot", type: .p2tr), at: 2))
        try BitcoinMessage("hello").verify(signature.description, by: signature.address)
        #expect(
            failure { try BitcoinMessage("hullo").verify(signature.description, by: signature.address) }?.code
                == .failed)
    }

    @Test func `a client with no rule gets nothing signed`() throws {
        #expect(failure { try wallet.sign(psbt, with: "hot", as: .client("shop")) }?.code == .refused)
        #expect(failure { try wallet.sign(BitcoinMessage(""), on: .key("hot"), as: .client("shop")) }?.code == .refused)
        #expect(try wallet.entries().suffix(2).map(\.outcome) == [.refused, .refused])
    }

    @Test func `threads that ask for the next addresses never get the same one`() throws {
        let given = try Parallel.map(Array(0..<8), size: 1) { [wallet] _ in
            try wallet.nextBitcoinAddresses(on: .key("hot"), count: 3)
        }
        #expect(given.map(\.index).sorted() == Array(stride(from: 0, to: 24, by: 3)))
        #expect(Set(given.flatMap(\.addresses)).count == 24)
        try wallet.disableKey("hot")
        #expect(failure { try wallet.nextBitcoinAddresses(on: .key("hot")) }?.code == .refused)
    }

    @Test func `a descriptor is registered for its own key alone`() throws {
        try wallet.makeKey(named: "other", kind: .hd)
        let key = try wallet.engine.keyExpression(
            of: "hot", at: DerivationPath(parsing: "m/48h/0h/0h/2h"), network: .mainnet)
        let descriptor = try BitcoinDescriptor(parsing: "wsh(pk(\(key)/<0;1>/*))")
        #expect(failure { try wallet.register(descriptor, as: "solo", for: "other") }?.code == .badInput)
        try wallet.register(descriptor, as: "solo", for: "hot")
        #expect(try wallet.engine.descriptors(registeredFor: "hot") == ["solo": descriptor])
        #expect(try wallet.engine.descriptors(registeredFor: "other").isEmpty)
    }
}
