import Coffer
import CofferSystem
import CofferTestSupport
import Testing

struct EthereumTests {
    private let wallet: Wallet
    /// The first addresses of the words that Hardhat and Anvil start with, as their manuals list them.
    private let children: [EthereumAddress]

    init() throws {
        wallet = try Wallet.inMemory()
        try wallet.importKey(named: "hot", from: secret(Bench.exampleKey))
        try wallet.importKey(named: "seed", from: secret(String(repeating: "test ", count: 11) + "junk"))
        children = try [
            "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266", "0x70997970C51812dc3A010C7d01b50e0d17dc79C8",
            "0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC",
        ].map(EthereumAddress.init(parsing:))
    }

    private static let exampleHash = "0x33469b22e9f636356c4160a87eb19df52b7412e8eac32a4a55ffe88ea8350788"

    /// The transaction of EIP-155's example.
    private func example(from: EthereumAddress? = nil, gasPrice: EthereumAmount = .gwei(20)) throws
        -> EthereumTransaction
    {
        try EthereumTransaction(
            chainID: 1, from: from, nonce: 9, to: EthereumAddress(bytes: Array(repeating: 0x35, count: 20)),
            value: .ether(1), gas: 21_000, kind: .legacy(gasPrice: gasPrice))
    }

    /// The sender as a node would find it.
    private func sender(of signed: EthereumSignedTransaction) throws -> EthereumAddress {
        try EthereumSignedTransaction(bytes: signed.bytes).sender
    }

    @Test func `the EIP-155 example is signed by name, by from and in a session, and journalled each time`() throws {
        let hot = try wallet.key("hot").ethereumAddress
        let results = [
            try wallet.sign(example(), with: "hot"), try wallet.sign(example(from: hot)),
            try wallet.sign(example(), with: .address(hot)),
            try wallet.withSigningSession(for: "hot") { try $0.sign(example()) },
        ]
        #expect(results.map(\.hash.bytes.prefixedHex) == Array(repeating: Self.exampleHash, count: 4))
        let entries = try wallet.entries().filter { $0.action == "eth.sign" }
        #expect(entries.map(\.hash) == Array(repeating: Self.exampleHash, count: 4))
        #expect(try entries[0].content.text("intent.from") == hot.description)
    }

    @Test func `every kind of request is signed from async code`() async throws {
        let account = EthereumAccount.key("seed", path: try .ethereum(index: 1))
        let message = EthereumMessage("hello")
        let data = try EthereumTypedData(
            domain: .init(name: "A"), types: ["T": ["x": "bool"]], primaryType: "T", message: ["x": true])
        let authorization = EthereumAuthorization(chainID: 1, delegate: children[2], nonce: 0)
        #expect(try await sender(of: wallet.sign(example(), with: account)) == children[1])
        #expect(try await wallet.sign([example()], with: account).map(sender) == [children[1]])
        #expect(try await wallet.sign(message, with: account).signer(of: message.digest) == children[1])
        #expect(try await wallet.sign(data, with: account).signer(of: data.digest) == children[1])
        #expect(try await wallet.sign(authorization, with: account).signer == children[1])
    }

    @Test func `opaque data is signed by its bare hash`() throws {
        let signature = try wallet.engine.perform(
            EthereumRequest(EthereumOpaqueData(example().unsignedBytes), with: "hot"), as: .operator)
        #expect(try signature == wallet.sign(example(), with: "hot").signature)
    }

    @Test func `from finds a child once its address was shown or has signed, and not before`() throws {
        #expect(failure { try wallet.sign(example(from: children[1])) }?.code == .notFound)
        #expect(try wallet.owner(of: children[1]) == nil)
        #expect(try wallet.ethereumAddress(of: "seed", at: .ethereum(index: 1)) == children[1])
        _ = try wallet.sign(EthereumMessage(""), with: .key("seed", path: .ethereum(index: 2)))
        for (index, child) in children.enumerated() {
            #expect(try sender(of: wallet.sign(example(from: child))) == child)
            #expect(try wallet.owner(of: child)?.path == .ethereum(index: index))
        }
    }

    @Test func `from and the key must agree`() throws {
        let second = try DerivationPath.ethereum(index: 1)
        for account in ["hot", .key("seed", path: second), .address(children[1])] as [EthereumAccount] {
            #expect(failure { try wallet.sign(example(from: children[0]), with: account) }?.code == .badInput)
        }
        #expect(try wallet.owner(of: children[1]) == nil)
        #expect(
            try sender(of: wallet.sign(example(from: children[1]), with: .key("seed", path: second))) == children[1])
        #expect(failure { try wallet.sign(example()) }?.code == .badInput)
        #expect(failure { try wallet.sign(example(), with: .key("hot", path: second)) }?.code == .badInput)
    }

    @Test func `a session signs for its own key alone`() throws {
        let error = try wallet.withSigningSession(for: "hot") { session -> CofferError? in
            do { _ = try session.sign(example(from: children[0])) } catch { return CofferError(error) }
            return nil
        }
        #expect(error?.code == .badInput)
    }

    @Test func `after a rotation from reaches the older version, unless the newer is named`() throws {
        let newer = try wallet.rotateKey(named: "seed")
        let second = EthereumAccount.key("seed", path: try .ethereum(index: 1))
        #expect(try sender(of: wallet.sign(example(), with: "seed")) == newer.ethereumAddress)
        #expect(try sender(of: wallet.sign(example(from: children[0]), with: "seed")) == children[0])
        #expect(try sender(of: wallet.sign(example(from: children[1]), with: second)) == children[1])
        #expect(failure { try wallet.sign(example(from: children[0]), with: "seed@2") }?.code == .badInput)
    }

    @Test func `one refusal in a batch is named and journalled, and nothing is signed`() throws {
        let batch = [try example(), try example(gasPrice: .ether(1)), try example()]
        let error = failure { try wallet.sign(batch, with: "hot") }
        #expect(error?.code == .refused)
        #expect(error?.message.hasPrefix("transaction 1: ") == true)
        #expect(try wallet.entries().filter { $0.action == "eth.sign" }.map(\.outcome) == [.refused])
    }

    @Test func `a batch of several keys keeps its order, and its progress ends at its length`() throws {
        let senders = try [children[0], wallet.key("hot").ethereumAddress]
        let batch = try (0..<300).map { try example(from: senders[$0 % 2]) }
        let reports = Lock<[Int]>([])
        let signed = try wallet.sign(batch) { done, _ in reports.withLock { $0.append(done) } }
        #expect(try signed.map(sender) == batch.map(\.from))
        #expect(reports.withLock { $0.count > 2 && $0 == $0.sorted() && $0.last == 300 })
    }

    @Test func `a client that no rule allows gets no signature, and records no address`() throws {
        let account = EthereumAccount.key("seed", path: try .ethereum(index: 1))
        #expect(failure { try wallet.sign(example(), with: account, as: .client("stranger")) } != nil)
        #expect(try wallet.entries().allSatisfy { $0.outcome != .signed })
        #expect(try wallet.owner(of: children[1]) == nil)
    }

    @Test func `the next unused addresses follow the first, and are never given twice`() throws {
        let (index, addresses) = try wallet.nextEthereumAddresses(of: "seed", count: 2)
        #expect((index, addresses) == (1, Array(children[1...])))
        let indices = try Parallel.map(Array(0..<12), size: 1) { _ in try wallet.nextEthereumAddresses(of: "seed").index
        }
        #expect(indices.sorted() == Array(3..<15))
        #expect(failure { try wallet.nextEthereumAddresses(of: "hot") }?.code == .badInput)
    }

    @Test func `addresses need no key unwrapped, so a disabled key shows them though it gives out no new one`() throws {
        try wallet.disableKey("seed")
        #expect(try wallet.ethereumAddress(of: "seed", at: .ethereum(index: 2)) == children[2])
        #expect(failure { try wallet.nextEthereumAddresses(of: "seed") }?.code == .refused)
        #expect(failure { try wallet.sign(example(from: children[2])) }?.code == .refused)
    }
}
