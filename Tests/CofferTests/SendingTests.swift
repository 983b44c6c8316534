import CofferSystem
import Testing

@testable import Coffer
@testable import CofferEngine
@testable import CofferJournal

/// A node that takes every transaction, or none, and shows nothing of any until it is told that the first is mined.
private final class SilentNode: EthereumNode {
    let hasMined: Lock<Bool> = Lock(false)
    let refusal: Lock<String?> = Lock(nil)
    let nonces: Lock<[UInt64]> = Lock([])

    func post(_ request: [UInt8], mayRepeat: Bool) throws -> [UInt8] {
        let call = try JSON(parsing: request)
        var reply: JSON = ["jsonrpc": "2.0", "id": 1]
        switch call["method"]?.string {
        case "eth_sendRawTransaction":
            #expect(!mayRepeat)
            let signed = try EthereumSignedTransaction(bytes: JSONField(call["params"]?.array?.first ?? .null).hex())
            nonces.withLock { $0.append(signed.transaction.nonce) }
            reply["error"] = refusal.withLock { $0 }.map { ["code": -32000, "message": .string($0)] }
            reply["result"] = .prefixedHex(signed.hash.bytes)
        case "eth_getBlockByNumber": reply["result"] = ["number": "0x1", "hash": "0xb1", "baseFeePerGas": "0x1"]
        case "eth_getTransactionReceipt":
            reply["result"] = ["blockNumber": "0x1", "blockHash": "0xb1", "status": "0x0"]
        case "eth_getTransactionByHash": reply["result"] = .null
        case "eth_getTransactionCount": reply["result"] = .string(hasMined.withLock { $0 } ? "0x1" : "0x0")
        case "eth_estimateGas": reply["result"] = "0x5208"
        default: reply["result"] = "0x1"
        }
        return reply.bytes
    }
}

struct SendingTests {
    private let wallet: Wallet
    private let node: SilentNode = SilentNode()
    private let sender: EthereumSender
    private let draft: EthereumDraft

    init() throws {
        wallet = try .inMemory()
        draft = try EthereumDraft(
            chainID: 1, from: wallet.makeKey(named: "hot").ethereumAddress,
            to: EthereumAddress(bytes: Array(repeating: 0x35, count: 20)), value: .gwei(1))
        sender = try wallet.sender(to: node)
        sender.stop()
    }

    @Test func `the library sends once under a key, and a verdict is a CofferError that frees the key`() throws {
        node.refusal.withLock { $0 = "insufficient funds for gas * price + value" }
        #expect(throws: CofferError.self) { try sender.send(draft, idempotencyKey: "k") }
        node.refusal.withLock { $0 = nil }
        let first = try sender.send(draft, idempotencyKey: "k")
        #expect(try sender.send(draft, idempotencyKey: "k") == first)
        #expect(try wallet.request(first.id).state == .sent)
        #expect(try sender.speedUp(first.id).hashes.count == 2)
        _ = try sender.send(draft)
        #expect(node.nonces.withLock { $0 } == [0, 0, 0, 1])
    }

    @Test(.timeLimit(.minutes(1)))
    func `a new sender repeats what an earlier one left, and follows it until it is final`() async throws {
        func until(_ condition: () throws -> Bool) async throws {
            while try !condition() { try await Task.sleep(for: .milliseconds(5)) }
        }
        let sent = try await sender.send(draft)
        let later = try wallet.sender(to: node, options: .init(pollInterval: .milliseconds(5), confirmations: 1))
        defer { later.stop() }
        try await until { node.nonces.withLock { $0.count } > 1 }
        node.hasMined.withLock { $0 = true }
        try await until { try wallet.request(sent.id).state == .final }
        let record = try wallet.request(sent.id)
        #expect(record.hashes == [sent.hash] && record.succeeded == false)
        #expect(Set(node.nonces.withLock { $0 }) == [0])
    }

    @Test func `a call whose commit failed does not withdraw another call's send of the same id`() throws {
        let calls = (0..<2).map { _ in
            EthereumSend(draft, key: nil, as: .operator, through: sender, isWanted: { true }, answer: { _, _ in })
        }
        defer { for call in calls { call.close(wasDelivered: true) } }
        calls[0].prepare()
        calls[0].commit()
        let record = try #require(try wallet.engine.outbox.records().first)
        calls[1].withdraw(record, because: CofferError.givenUp)
        calls[0].deliver()
        #expect(try wallet.request(record.id).state == .sent)
    }

    @Test func `a key is forgotten after thirty days, unless its send is not final`() throws {
        let sent = try sender.send(draft, idempotencyKey: "send")
        let (one, other) = (EthereumMessage("one"), EthereumMessage("other"))
        _ = try wallet.sign(one, with: "hot", idempotencyKey: "sign")
        func pass(days: Int) {
            let time = days * 24 * 3600 * 1000
            wallet.vault.journal.clock.follow {
                let now = SystemClocks.now()
                return SystemClocks(wall: now.wall + time, uptime: now.uptime, boot: "day \(days)")
            }
        }
        pass(days: 29)
        #expect(throws: CofferError.self) { try wallet.sign(other, with: "hot", idempotencyKey: "sign") }
        pass(days: 31)
        try other.verify(wallet.sign(other, with: "hot", idempotencyKey: "sign"), by: draft.from)
        #expect(try sender.send(draft, idempotencyKey: "send") == sent)
        #expect(try wallet.engine.oldestEntryNeededByRequests() == wallet.request(sent.id).firstEntry)
    }

    @Test func `nonces that were given out or chosen under format 1 stay taken, though the node counts none`() throws {
        let prefix = [1, 1, 1] + draft.from.bytes
        func sent(_ nonce: UInt64, isHighest: Bool) -> JournalDraft {
            var entry = JournalDraft(.send, by: .operator, details: ["intent": ["nonce": .integer(nonce)]])
            entry.tags = [prefix + nonce.bigEndianBytes] + (isHighest ? [prefix, prefix + [0]] : [])
            entry.annotate("tags", .strings(entry.tags.map(\.hex)))
            return entry
        }
        try wallet.vault.journal.append([sent(4, isHighest: true), sent(6, isHighest: false)])
        for _ in 0..<3 { _ = try sender.send(draft) }
        #expect(node.nonces.withLock { $0 } == [5, 7, 8])
    }

    @Test func `an approval's payload leaves out nonce and fees, and typed data reads back from it`() throws {
        let fingerprints = try [(0, 1), (7, 1), (0, 2)].map { (nonce: UInt64, value: UInt64) in
            let transaction = try EthereumTransaction(
                chainID: 1, nonce: nonce, to: draft.from, value: .gwei(value), gas: 21_000 + nonce,
                kind: .legacy(gasPrice: .gwei(nonce)))
            return RequestPayload(transaction, from: draft.from).fingerprint
        }
        #expect(fingerprints[0] == fingerprints[1] && fingerprints[0] != fingerprints[2])
        let mail = try EthereumTypedData(
            domain: .init(name: "Mail", chainID: 1), types: ["Mail": ["to": "address", "text": "string"]],
            primaryType: "Mail", message: ["to": .address(draft.from), "text": "Hello"])
        let kept = try #require(RequestPayload(mail, from: nil).json["typedData"])
        #expect(try EthereumTypedData(json: JSONField(kept)).digest == mail.digest)
    }
}
