import CofferEncoding
import CofferEthereum
import CofferSystem

/// The transactions of a file that has one on each line.
package struct EthereumBatch: Sendable {
    package private(set) var transactions: [EthereumTransaction] = []
    package private(set) var lineNumbers: [Int] = []

    /// The text that is held at a time, to be parsed on all cores.
    private static let bytesAtOnce: Int = 1 << 20

    /// Reads JSON Lines, in which a line may also be an unsigned transaction in hex. An error names the first bad line.
    package init(reading source: some ByteSource) throws {
        var lines: [(text: [UInt8], number: Int)] = []
        var heldBytes = 0
        func parseLines() throws {
            transactions += try Parallel.map(lines, size: 128) {
                try EthereumTransaction(line: $0.text, number: $0.number)
            }
            lineNumbers += lines.map(\.number)
            (lines, heldBytes) = ([], 0)
        }
        try LineReader.read(source, limit: .json) { line, number in
            lines.append((Array(line), number))
            heldBytes += line.count
            if heldBytes >= Self.bytesAtOnce { try parseLines() }
        }
        try parseLines()
        guard !transactions.isEmpty else {
            throw CofferError(.badInput, "the batch is empty", hint: "give one transaction on each line")
        }
    }
}

extension EthereumBatch {
    /// A place in a chain that only one transaction can take.
    private struct Slot: Hashable {
        let chainID: UInt256
        let sender: EthereumAddress
        let nonce: UInt64
    }

    /// Refuses two different payments with one nonce, since one payee would go unpaid with no sign of it.
    ///
    /// The same payment at other fees passes, and so does its cancel. `intent` tells a transaction's sender.
    static func requireOnePaymentPerNonce(
        among transactions: [EthereumTransaction], lineNumbers: [Int], intent: (_ index: Int) -> EthereumIntent?
    ) throws {
        var firsts: [Slot: Int] = Dictionary(minimumCapacity: transactions.count)
        for (index, transaction) in transactions.enumerated() {
            guard let intent = intent(index), let sender = intent.from, !intent.isCancel else { continue }
            let slot = Slot(chainID: transaction.chainID, sender: sender, nonce: transaction.nonce)
            let first = firsts[slot] ?? index
            firsts[slot] = first
            let rival = transactions[first]
            guard (rival.to, rival.value, rival.data) != (transaction.to, transaction.value, transaction.data) else {
                continue
            }
            throw CofferError(
                .badInput,
                "line \(lineNumbers[index]): line \(lineNumbers[first]) is another payment with the same chain, sender "
                    + "and nonce, so only one of them could be mined",
                hint: "give each its own nonce; if one is meant to replace the other, sign them apart")
        }
    }

    /// One warning for each kind of loss among the signed lines, which names the first line and counts the others.
    package func warnings(about results: [EthereumSignedTransaction]) throws -> [String] {
        var found: [(kind: Int, first: Int, text: String, others: Int)] = []
        for (index, losses) in try Parallel.map(results, size: 256, { $0.transaction.losses }).enumerated() {
            for loss in losses {
                if let known = found.firstIndex(where: { $0.kind == loss.kind }) {
                    found[known].others += 1
                } else {
                    found.append((loss.kind, index, loss.description, 0))
                }
            }
        }
        return found.map { warning($0.text, at: $0.first, others: $0.others) } + warningOfRivals(among: results)
    }

    /// A line that repeats another is the same transaction, and costs nothing.
    private func warningOfRivals(among results: [EthereumSignedTransaction]) -> [String] {
        var firsts: [Slot: Int] = Dictionary(minimumCapacity: results.count)
        var rivals: [(index: Int, first: Int)] = []
        for (index, signed) in results.enumerated() {
            let slot = Slot(chainID: signed.transaction.chainID, sender: signed.sender, nonce: signed.transaction.nonce)
            if let first = firsts[slot] {
                if results[first].signature != signed.signature { rivals.append((index, first)) }
            } else {
                firsts[slot] = index
            }
        }
        return rivals.prefix(1).map { index, first in
            let text = "line \(lineNumbers[first]) has the same chain, sender and nonce, so only one can be mined"
            return warning(text, at: index, others: rivals.count - 1)
        }
    }

    private func warning(_ text: String, at index: Int, others: Int) -> String {
        "line \(lineNumbers[index]): \(text)\(others == 0 ? "" : " (and \(others.counted("more line")) like it)")"
    }
}
