import CofferEncoding
import CofferEthereum
import CofferSystem

/// Sums up what is odd about the transactions of a batch, which it is shown in order. Each kind of warning names its
/// first line and counts the others.
struct EthereumBatchWarnings {
    private var losses: [(kind: Int, line: Int, text: String, others: Int)] = []
    private var claims: NonceClaims

    init(count: Int) {
        claims = NonceClaims(capacity: count)
    }

    mutating func add(_ results: [EthereumSignedTransaction], lineNumbers: some Sequence<Int>) throws {
        let found = try Parallel.map(results, size: 256) { $0.transaction.losses }
        for ((signed, found), line) in zip(zip(results, found), lineNumbers) {
            for loss in found {
                if let known = losses.firstIndex(where: { $0.kind == loss.kind }) {
                    losses[known].others += 1
                } else {
                    losses.append((loss.kind, line, loss.description, 0))
                }
            }
            // A line that repeats another is the same transaction, and costs nothing.
            claims.add(signed.transaction, from: signed.sender, content: signed.signature.hashValue, line: line)
        }
    }

    mutating func texts() -> [String] {
        func warning(_ text: String, at line: Int, others: Int) -> String {
            "line \(line): \(text)\(others == 0 ? "" : " (and \(others.counted("more line")) like it)")"
        }
        let texts = losses.map { warning($0.text, at: $0.line, others: $0.others) }
        guard let (line, first, count) = claims.rivals() else { return texts }
        let text = "line \(first) has the same chain, sender and nonce, so only one can be mined"
        return texts + [warning(text, at: line, others: count - 1)]
    }
}
